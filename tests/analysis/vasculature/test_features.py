import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from analysis.vasculature import colour_maps
from analysis.vasculature.catalogue import FEATURE_NAMES
from analysis.vasculature.dimension import RADII, correlation_integral, linear_part
from analysis.vasculature.features import ORIENTATION_BINS, measure_features
from analysis.vasculature.wavelet import boundary_of
from analysis.vasculature.windows import CELL, window_features
from tests.factories.files import shared
from tests.factories.vessels import tree

ROWS, COLUMNS = np.ogrid[:1024, :1024]
RADIUS = np.hypot(ROWS - 511.3, COLUMNS - 511.6)


def line(width=1):
    return np.broadcast_to(abs(ROWS - 512) <= width // 2, (1024, 1024))


def turned(mask, degrees):
    side = round(1.2 * max(mask.shape))
    middle = np.array(mask.shape[::-1]) / 2
    matrix = cv2.getRotationMatrix2D(middle, degrees, 1)
    matrix[:, 2] += side / 2 - middle
    return cv2.warpAffine(mask, matrix, (side, side))


def halved(mask):
    return cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize(
    ("mask", "dimension"),
    [
        (line(), 1),
        (np.eye(724), 1),
        (np.ones((600, 600)), 2),
        (ROWS & COLUMNS == 0, np.log2(3)),
    ],
    ids=["line", "diagonal", "square", "sierpinski"],
)
def test_dimension_of_known_shapes(mask, dimension):
    features = measure_features(mask)
    assert features["correlation_dimension_median"] == pytest.approx(dimension, abs=0.05)
    assert features["correlation_dimension_global"] == pytest.approx(dimension, abs=0.05)


@pytest.mark.parametrize("radius", [25, 50, 100, 200])
def test_a_disc_has_the_curvature_area_and_perimeter_of_its_circle(radius):
    features = measure_features(radius >= RADIUS)
    assert features["curvature"] == pytest.approx(1 / radius, rel=0.05)
    assert features["area"] == pytest.approx(np.pi * radius**2, rel=0.01)
    assert features["perimeter"] == pytest.approx(2 * np.pi * radius, rel=0.01)
    assert features["circularity"] == pytest.approx(4 * np.pi, rel=0.02)


def test_entropy_is_near_its_maximum_for_a_circle_and_low_for_a_bar():
    circle = measure_features(RADIUS <= 100)["orientation_entropy"]
    assert circle == pytest.approx(np.log(ORIENTATION_BINS), rel=0.01)
    assert measure_features(line(9))["orientation_entropy"] < 1.5


def test_lengths_are_in_pixels_of_a_1024_px_field():
    assert measure_features(RADIUS <= 25, diameter=512)["curvature"] == pytest.approx(1 / 50, 0.05)
    assert measure_features(RADIUS <= 400)["perimeter"] == pytest.approx(1024 * np.pi, rel=0.02)


def test_second_moment_is_that_of_a_step_edge_for_wide_shapes_and_falls_for_fine_ones():
    assert measure_features(RADIUS <= 400)["wavelet_second_moment"] == pytest.approx(1e4, rel=0.08)
    fine, wide = (measure_features(line(width))["wavelet_second_moment"] for width in (3, 11))
    assert fine < wide / 10


def test_correlation_integral_agrees_with_counting_every_pair():
    mask = np.zeros((1024, 1024), bool)
    mask[400:560, 400:560] = tree()[400:560, 400:560]
    distances = pdist(np.argwhere(mask))
    counted = [np.mean(distances < radius) for radius in RADII[4:13]]
    assert correlation_integral(mask)[4:13] == pytest.approx(counted, rel=0.05)


def test_the_linear_part_lies_between_the_bends_of_a_plot():
    steps = np.arange(len(RADII), dtype=float)
    assert linear_part(0.3 * steps) == pytest.approx((0, 24), abs=0.01)
    assert linear_part(0.3 * steps.clip(4, 20)) == pytest.approx((4, 20), abs=1)


@pytest.mark.parametrize(
    "change",
    [halved, lambda mask: turned(mask, 30), lambda mask: turned(mask, 45), np.rot90],
    ids=["half size", "30°", "45°", "90°"],
)
@pytest.mark.parametrize("source", ["drawn", "hrf", "fives"])
def test_features_survive_halving_and_turning(source, change):
    if source == "drawn":
        mask = tree()
    else:
        mask = cv2.imread(str(min(shared("vessels/masks/vessels").glob(f"{source}*"))), 0)
    assert measure_features(change(mask)) == pytest.approx(measure_features(mask), rel=0.05)


def test_any_kind_of_binary_mask_gives_the_same_features():
    mask = tree() > 0
    kinds = (mask.astype(np.uint8), mask.astype(float), mask * 1000, np.asfortranarray(tree()))
    assert all(measure_features(kind) == measure_features(mask) for kind in kinds)


@pytest.mark.parametrize(
    "mask", [np.zeros((0, 0)), np.zeros((1024, 1024)), np.ones((8, 8)), RADIUS < 5, RADIUS < 20]
)
def test_an_empty_or_tiny_mask_is_not_measurable(mask):
    assert measure_features(mask) is None


def test_a_colour_picture_is_refused_by_its_shape():
    with pytest.raises(ValueError, match="two dimensions"):
        measure_features(np.ones((100, 100, 3)))


@settings(max_examples=15)
@given(st.integers(1, 400), st.integers(1, 400), st.sampled_from([0.002, 0.05, 0.5, 1]))
def test_features_are_finite_and_positive_or_absent(height, width, density):
    features = measure_features(np.random.default_rng(0).random((height, width)) < density)
    if features is not None:
        assert tuple(features) == FEATURE_NAMES
        assert all(0 < value < np.inf for value in features.values())


def test_a_window_measures_what_lies_in_it_and_nothing_else():
    mask = np.hypot(ROWS - 200, COLUMNS - 600) <= 25
    windows = window_features(mask, boundary_of(mask))
    found = dict(zip(FEATURE_NAMES, windows[200 // CELL, 600 // CELL], strict=True))
    whole = measure_features(mask, diameter=1024)
    for name in ("area", "perimeter", "circularity", "wavelet_second_moment", "curvature"):
        assert found[name] == pytest.approx(whole[name], rel=0.05)
    assert not windows[30:].any()


def test_colour_maps_paint_edges_only_and_tell_tight_turns_from_straight_vessels():
    vessels = (line(15) | (np.hypot(ROWS - 200, COLUMNS - 200) <= 8)) * np.uint8(255)
    vessels[800:803] = 255
    curvature, modulus = colour_maps.curvature_map(vessels), colour_maps.modulus_map(vessels)
    (tight_red, _, tight_blue, _), (red, _, blue, alpha) = curvature[192, 200], curvature[505, 500]
    assert tight_red > tight_blue and blue > red and alpha == 255
    assert curvature[512, 500, 3] == curvature[300, 500, 3] == 0
    assert modulus[505, 500, 0] > modulus[800, 500, 0] + 100
