from dataclasses import replace

import cv2
import numpy as np
import pytest

from analysis.field_of_view import FieldOfView
from analysis.vasculature.alignment import Likeness, VesselPattern, align, compare_eyes
from tests.factories.files import shared
from tests.factories.vessels import FIELD, INSIDE, analysis_of, tree


def pattern(vessels, field=FIELD, **more):
    return VesselPattern.from_map(vessels, field, **more)


def moved(vessels, degrees=0, zoom=1, shift=(0, 0)):
    matrix = cv2.getRotationMatrix2D((512, 512), degrees, zoom)
    matrix[:, 2] += shift
    return cv2.warpAffine(vessels, matrix, (1024, 1024)) * INSIDE, matrix


@pytest.mark.parametrize(
    ("degrees", "zoom", "shift"),
    [(0, 1, (0, 0)), (9, 1, (-340, 40)), (-14, 1.05, (60, 90)), (3, 1.5, (50, 0))],
    ids=["same view", "other field", "tilted head", "other camera"],
)
def test_alignment_recovers_the_move_in_each_photographs_own_pixels(degrees, zoom, shift):
    later, truth = moved(tree(), degrees, zoom, shift)
    larger = FieldOfView(1999.5, 1499.5, 1024)  # twice the pixels, off centre
    matrix = np.array(align(pattern(tree()), pattern(later, larger)).matrix)
    for point in ([520, 400, 1], [700, 620, 1]):
        expected = larger.to_original(*truth @ point, 1024)
        assert (matrix @ point)[:2] == pytest.approx(expected, abs=4)


def test_another_eye_does_not_align_and_is_different():
    assert align(pattern(tree(1)), pattern(tree())) is None
    assert compare_eyes(pattern(tree(1)), [pattern(tree())]) is Likeness.DIFFERENT


def test_one_matching_photograph_is_enough():
    new = pattern(moved(tree(), 5, shift=(200, 0))[0])
    assert compare_eyes(new, [None, pattern(tree(1)), pattern(tree())]) is Likeness.SAME


def test_a_mismatch_that_the_photograph_may_explain_cannot_tell():
    glimpse = np.pad(tree(1)[362:-362, 362:-362], 362)
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(1024, 1024)), (0, 0), 3)
    mottled = (noise > 0.02) * np.uint8(255)
    unclear = pattern(tree(1), shows_disc=False), pattern(glimpse), pattern(mottled), None
    for other in unclear:
        assert compare_eyes(other, [pattern(tree())]) is Likeness.CANNOT_TELL
        assert compare_eyes(pattern(tree()), [other]) is Likeness.CANNOT_TELL


def test_no_vessels_make_no_pattern():
    assert VesselPattern.of(analysis_of(np.zeros((512, 512), np.uint8))) is None
    assert VesselPattern.of(replace(analysis_of(tree()), maps={})) is None
    assert align(None, pattern(tree())) is None


def test_a_pattern_survives_storage():
    original = pattern(tree())
    restored = VesselPattern.from_bytes(memoryview(original.to_bytes()))
    assert np.array_equal(restored.points, original.points)
    assert np.array_equal(restored.angles, original.angles)
    assert (restored.field, restored.clear) == (FIELD, True)


def test_real_photographs_match_their_own_eye_and_no_other():
    from analysis import pipeline

    first, second, stranger = (
        VesselPattern.of(pipeline.analyse(shared("deepdrid/images") / name))
        for name in ("1_r1.jpg", "1_r2.jpg", "12_r1.jpg")
    )
    assert compare_eyes(second, [first]) is Likeness.SAME
    assert compare_eyes(stranger, [first, second]) is Likeness.DIFFERENT
