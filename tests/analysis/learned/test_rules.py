"""The rules that read the network's outputs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

from analysis.learned import grading, looks, quality
from analysis.learned.evidence import Evidence
from analysis.learned.landmarks import Landmarks, peak
from analysis.learned.layout import FINDINGS, MAPS, Outputs
from analysis.learned.model import Calibration
from analysis.result import LESION_KINDS, MAP_THRESHOLD, Circle, Point, QualityProblem

PLAIN = [[1, 0, 0, 0, 0, 0]] * 4


def evidence(certainty=(0.9, 0.9), vessel_share=0.08, **chances):
    findings = logit([chances.get(name, 0.001) for name in FINDINGS])
    landmarks = Landmarks(Circle(800, 500, 70), Point(500, 500), certainty, 1024)
    return Evidence(findings, np.zeros(4), landmarks, vessel_share)


@given(st.lists(st.floats(0.001, 0.999), min_size=4, max_size=4))
def test_a_worse_grade_is_never_likelier_than_a_milder_one(chances):
    scores = grading.scores_of(evidence(**dict(zip(FINDINGS, chances, strict=False))), PLAIN)
    assert (np.diff(scores) <= 0).all()
    assert scores[0] == pytest.approx(max(chances))


@pytest.mark.parametrize(
    ("scores", "grade"),
    [([0.1, 0, 0, 0], 0), ([0.2, 0.1, 0, 0], 1), ([0.9, 0.6, 0.4, 0], 2), ([1, 1, 0.7, 0.7], 4)],
)
def test_the_grade_is_the_highest_that_reaches_its_cut(scores, grade):
    assert grading.grade_of(np.array(scores), [0.2, 0.5, 0.5, 0.5]) == grade


def look(**chances):
    maps, heat = np.zeros((len(MAPS), 64, 64), np.uint8), np.zeros((2, 4, 4), np.float32)
    return Outputs(maps, heat, evidence(**chances).findings)


@pytest.mark.parametrize(
    ("finding", "first", "later", "used", "mean"),
    [
        ("grade_1", -3, [9, 9, 9], 0, -3),
        ("grade_1", -0.1, [2.1, 9, 9], 1, 1),
        ("grade_1", 0.1, [-0.1, 0.1, -0.5], 3, -0.1),
        ("unusable", 0.1, [-2.1, 9, 9], 1, -1),
    ],
)
def test_only_a_close_call_is_looked_at_again(finding, first, later, used, mean):
    others = iter([look(**{finding: expit(each)}, right_eye=0.1) for each in later])
    seen = evidence(**{finding: expit(first)}, right_eye=0.9)
    settled = looks.settled(seen, others, Calibration(PLAIN, [0.5], 0.5, []))
    assert 3 - len(list(others)) == used
    assert logit(settled.chance(finding)) == pytest.approx(mean)
    assert (settled.chance("right_eye"), settled.landmarks) == (pytest.approx(0.9), seen.landmarks)


@settings(max_examples=150)
@given(
    st.lists(st.integers(0, 255), min_size=4, max_size=4),
    st.lists(st.integers(64, 192), min_size=len(MAPS), max_size=len(MAPS)),
    st.integers(0, 4),
)
def test_the_maps_never_contradict_the_grade(peaks, levels, grade):
    maps = np.zeros((len(MAPS), 1, 256), np.uint8)
    for plane, highest in zip(maps, peaks, strict=False):
        plane[0] = np.minimum(np.arange(256), highest)
    agreed = grading.agreeing_maps(maps, grade, Calibration(PLAIN, [], 0.5, levels))
    marked = {kind for kind in LESION_KINDS if agreed[kind].max() >= MAP_THRESHOLD}
    if grade == 0:
        assert not marked
    elif grade == 1:
        assert marked == ({"microaneurysms"} if peaks[0] >= 12 else set())
    else:
        assert marked or min(peaks) < 12
    assert all((np.diff(agreed[kind].astype(int)) >= 0).all() for kind in LESION_KINDS)


@pytest.mark.parametrize(
    ("seen", "diameter", "problems"),
    [
        (evidence(), 2000, []),
        (evidence(unusable=0.39, glare=0.3), 2000, []),
        (evidence(unusable=0.41, glare=0.3), 2000, ["glare"]),
        (evidence((0.1, 0.1), unusable=0.9, dark=0.9, blurred=0.6), 2000, ["dark", "blurred"]),
        (evidence(vessel_share=0.002, blurred=0.1), 2000, ["blurred"]),
        (evidence((0.9, 0.1)), 2000, ["no_macula"]),
        (evidence((0.1, 0.9)), 2000, ["no_disc"]),
        (evidence(not_retina=0.5), 2000, ["not_retina"]),
        (evidence(), 150, ["too_small"]),
    ],
)
def test_quality_names_the_cause_and_the_score_agrees(seen, diameter, problems):
    judged = quality.judge(seen, diameter, shadow=0.05, most_unusable=0.4)
    assert judged.problems == tuple(map(QualityProblem, problems))
    assert (judged.score < quality.USABLE) == bool(problems)


def test_half_a_field_in_shadow_fails_even_if_the_network_reads_through_it():
    square = np.full((512, 512, 3), (180, 90, 40), np.uint8)
    assert quality.shadow_share(square) == 0
    square[:256] //= 7
    shadow = quality.shadow_share(square)
    assert shadow == pytest.approx(0.5)
    assert quality.judge(evidence(), 2000, shadow, 0.4).problems == (QualityProblem.SHADOW,)


def test_a_peak_is_found_between_cells():
    rows, columns = np.indices((64, 64)) + 0.5
    heat = 0.8 * np.exp(-((columns - 20.3) ** 2 + (rows - 41.8) ** 2) / 8)
    assert peak(heat) == pytest.approx((20.3 / 64, 41.8 / 64, 0.8), abs=0.015)
    assert peak(heat)[:2] == pytest.approx((20.3 / 64, 41.8 / 64), abs=0.002)


@pytest.mark.parametrize(
    ("disc_x", "fovea_x", "centring"),
    [(850, 500, "macula"), (520, 170, "disc"), (950, 880, "other")],
)
def test_the_field_is_named_after_what_is_in_its_middle(disc_x, fovea_x, centring):
    assert (
        Landmarks(Circle(disc_x, 512, 70), Point(fovea_x, 512), (1, 1), 1024).centring == centring
    )
