"""Autonomy: how the rules that grant and withdraw it behave, by simulation.

The product's own tests of the evidence are applied, after every blind grade, to seeded streams of
referable visits. Counts of visits follow from the prevalence.
"""

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Bench
from screening.protocols import evidence
from screening.protocols.evidence import Audit

SCALES = (1,)

FLOOR, BLIND_SHARE, AUDIT_SHARE = 0.85, 0.25, 0.1
PREVALENCE = 0.07  # of referable disease
CLEARABLE = 0.6  # of the other visits
YEAR = round(10_000 * PREVALENCE)  # referable visits among 10,000
RUNS = 4000

CAUGHT = Audit(False, BLIND_SHARE, AUDIT_SHARE)
MISSED = Audit(True, AUDIT_SHARE, AUDIT_SHARE)


def run(bench: Bench) -> None:
    random = np.random.default_rng(5)
    for name, weight in (("equal chances", 1.0), ("misses sampled less often", CAUGHT.weight)):
        passed = [_cases_to_pass(random, 0.849, 3000, weight) < np.inf for _ in range(RUNS)]
        title = f"An 84.9% machine ever passes, {name}"
        note = f"{sum(passed)} of {RUNS} runs of 3,000 looks"
        bench.record(title, 100 * np.mean(passed), "%", target=5, note=note)

    cases = np.array([_cases_to_pass(random, 0.97, 1000, 1.0) for _ in range(RUNS)])
    _spread(bench, "A 97% machine earns it after: referable blind grades", cases)
    _spread(bench, "A 97% machine earns it after: visits", cases / BLIND_SHARE / PREVALENCE)

    for grave in (0.0, 0.1, 0.25):
        lost = [_until_withdrawn(random, 0.97, YEAR, grave)[0] < YEAR for _ in range(RUNS)]
        title = f"A 97% machine loses it in 10,000 visits, {grave:.0%} of misses sight-threatening"
        bench.record(title, 100 * np.mean(lost), "%", note=f"{sum(lost)} of {RUNS} runs")

    for grave in (0.0, 0.25):
        referable, wrongly = np.array(
            [_until_withdrawn(random, 0.6, 5 * YEAR, grave) for _ in range(RUNS)]
        ).T
        others = referable * (1 - PREVALENCE) / PREVALENCE * CLEARABLE * (1 - AUDIT_SHARE)
        title = f"A drop to 60%, {grave:.0%} of misses sight-threatening"
        _spread(bench, f"{title}: visits cleared", others + wrongly)
        _spread(bench, f"{title}: referable ones among them", wrongly)


def _spread(bench: Bench, name: str, values: NDArray[np.float64]) -> None:
    median, high = np.percentile(values, [50, 95])
    bench.record(name, round(median), note=f"median; 95th percentile {high:,.0f}")


def _cases_to_pass(
    random: np.random.Generator, sensitivity: float, looks: int, weight: float
) -> float:
    """`weight` is a miss's chance of being sampled, over that of a catch."""
    share_missed = (1 - sensitivity) * weight / ((1 - sensitivity) * weight + sensitivity)
    missed = random.random(looks) < share_missed
    counts = {(False, weight): np.cumsum(~missed), (True, 1.0): np.cumsum(missed)}
    passed = evidence.exceeds(counts, FLOOR)
    return float(passed.argmax() + 1) if passed.any() else np.inf


def _until_withdrawn(
    random: np.random.Generator, sensitivity: float, horizon: int, grave: float
) -> tuple[int, int]:
    """How many referable visits pass under autonomy, and how many of them it clears."""
    missed = random.random(horizon) > sensitivity
    graded = random.random(horizon) < np.where(missed, AUDIT_SHARE, BLIND_SHARE)
    excess = evidence.excess_misses((MISSED if miss else CAUGHT for miss in missed[graded]), FLOOR)
    withdrawn = missed & graded & (random.random(horizon) < grave)
    withdrawn[graded] |= np.array(excess[1:]) > evidence.EXCESS_MISSES
    end = int(withdrawn.argmax()) if withdrawn.any() else horizon
    return end, int((missed & ~graded)[:end].sum())
