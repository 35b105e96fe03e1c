from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage import data

from analysis.reading import Photograph, read
from analysis.reading.photograph import Tags
from analysis.result import Modality, Verdict
from analysis.vasculature.catalogue import FEATURE_NAMES
from analysis.vasculature.step import analyse_with_vessels
from tests.factories.files import shared
from tests.factories.vessels import analysis_of, grey_picture, tree


def never():
    pytest.fail("a colour model was asked to grade it")


def ungraded(pixels, **tags):
    return analyse_with_vessels(replace(Photograph.from_pixels(pixels), tags=Tags(**tags)), never)


def test_an_angiogram_is_measured_and_left_to_a_person():
    found = ungraded(grey_picture(tree(), bright=True))
    assert (found.modality, found.verdict) == (Modality.ANGIOGRAM, Verdict.UNKNOWN)
    assert tuple(found.features) == FEATURE_NAMES
    assert found.dr_grade is found.proliferative_score is None


def test_leakage_is_marked_and_neither_it_nor_microaneurysms_count_as_vessel():
    vessels = tree().copy()
    vessels[:330] = 0
    bright = vessels.copy()
    cv2.circle(bright, (512, 200), 45, 255, cv2.FILLED)
    for x in range(300, 420, 25):
        cv2.circle(bright, (x, 220), 4, 255, cv2.FILLED)
    result = ungraded(grey_picture(bright, bright=True))
    found = result.field_of_view.restore(result.maps["vessels"], 1024, 1024) >= 128
    assert 2 * (found & (vessels > 0)).sum() / (found.sum() + (vessels > 0).sum()) > 0.8
    assert not found[:310].any()
    leak = result.new_vessel_regions[0]
    assert (leak.x, leak.y) == pytest.approx((512, 200), abs=16)


@pytest.mark.parametrize("tint", [(1, 1, 1), (0, 1, 0)], ids=["grey", "green"])
def test_a_red_free_photograph_is_neither_an_angiogram_nor_graded(tint):
    found = ungraded(data.retina()[..., 1:2] * np.uint8(tint))
    assert (found.modality, found.verdict) == (Modality.OTHER, Verdict.UNKNOWN)


@pytest.mark.parametrize("name", ["camera", "moon", "text", "checkerboard"])
def test_other_grey_pictures_are_not_angiograms(name):
    assert ungraded(np.dstack([getattr(data, name)()] * 3)).modality is Modality.OTHER


@pytest.mark.parametrize("level", [0, 90])
def test_the_dicom_header_makes_an_angiogram_even_before_the_dye_arrives(level):
    found = ungraded(np.full((400, 400, 3), level, np.uint8), fluorescein=True)
    assert (found.modality, found.features) == (Modality.ANGIOGRAM, None)


def test_a_colour_photograph_goes_to_the_engine():
    found = analyse_with_vessels(Photograph.from_pixels(data.retina()), lambda: analysis_of(tree()))
    assert found.model_version == "test" and found.features


def test_real_angiograms_are_recognised_and_lie_in_the_papers_ranges():
    files = sorted(shared("angiograms/images").iterdir())[::10]
    found = [ungraded(read(path).pixels) for path in files]
    assert {result.modality for result in found} == {Modality.ANGIOGRAM}
    for name, mean, deviation in (
        ("area", 85000, 16000),
        ("perimeter", 33200, 6200),
        ("orientation_entropy", 5.57, 0.01),
        ("correlation_dimension_median", 1.63, 0.08),
        ("correlation_dimension_global", 1.56, 0.04),
    ):
        ours = np.mean([result.features[name] for result in found])
        assert ours == pytest.approx(mean, abs=2 * deviation)
