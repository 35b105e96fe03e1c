import numpy as np
import pytest

from screening.protocols import evidence
from screening.protocols.evidence import Audit, tally

CAUGHT, MISSED = Audit(False), Audit(True)


def test_no_miss_does_not_mean_certainty():
    assert evidence.lower_bound(tally([])) == 0
    assert evidence.upper_bound(tally([])) == 1
    for cases in (5, 20, 100):
        exact_for_one_look = 0.05 ** (1 / cases)
        assert 0 < evidence.lower_bound(tally([CAUGHT] * cases)) < exact_for_one_look


def test_cases_needed_is_exactly_enough():
    so_far = [CAUGHT] * 10 + [MISSED]
    needed = evidence.cases_needed(tally(so_far), 0.85)
    assert evidence.lower_bound(tally(so_far + [CAUGHT] * needed)) >= 0.85
    assert evidence.lower_bound(tally(so_far + [CAUGHT] * (needed - 1))) < 0.85


def test_a_rarely_sampled_miss_stands_for_many():
    audits = [Audit(False, 1.0, 0.1)] * 90 + [Audit(True, 0.1, 0.1)]
    assert evidence.estimate(audits) == pytest.approx(0.9)
    assert evidence.lower_bound(tally(audits)) < 0.85 < 0.9 < evidence.upper_bound(tally(audits))


@pytest.mark.parametrize("weight", [1.0, 0.4])
def test_a_machine_just_under_the_floor_seldom_passes_at_any_look(weight):
    random = np.random.default_rng(1)
    missed = random.random((2000, 300)) > 0.849
    sampled = ~missed | (random.random(missed.shape) < weight)  # misses less often than catches
    counts = {
        (False, weight): np.cumsum(~missed & sampled, axis=1),
        (True, 1.0): np.cumsum(missed & sampled, axis=1),
    }
    assert 0.01 < evidence.exceeds(counts, 0.85).any(axis=1).mean() < 0.05


def test_old_successes_do_not_mask_a_fall():
    fall = [MISSED, CAUGHT, MISSED, CAUGHT, MISSED]
    assert evidence.has_fallen([CAUGHT] * 5000 + fall, 0.85)
    assert not evidence.has_fallen(([CAUGHT] * 20 + [MISSED]) * 50, 0.85)
