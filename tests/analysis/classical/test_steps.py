"""Each step of the method on drawn pictures whose answer is known."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from analysis.classical.anatomy import Anatomy
from analysis.classical.disc import averaged_variance
from analysis.classical.exudates import bright_regions, grow_regions, light_pointer, remove_sheen
from analysis.classical.red_lesions import subtract_vessels
from analysis.classical.retina import SIDE, Retina
from analysis.classical.vessels import remove_islands
from analysis.classical.weights import load_weights
from analysis.enhancement import enhance_local_contrast


@cache
def plain():
    colour = np.full((SIDE, SIDE, 3), (170, 90, 40), np.uint8)
    return Retina(colour, np.ones((SIDE, SIDE), bool), cover=1)


def test_enhancement_is_the_papers_formula_and_keeps_the_hue():
    colour = np.random.default_rng(0).uniform(40, 160, (60, 60, 3)).astype(np.float32)
    intensity = colour.mean(axis=2)
    window = intensity[6:55, 6:55]
    here, least, most = (
        1 / (1 + np.exp((window.mean() - level) / window.std()))
        for level in (intensity[30, 30], intensity.min(), intensity.max())
    )
    pixel = enhance_local_contrast(colour, 49)[30, 30]
    assert pixel.mean() == pytest.approx(255 * (here - least) / (most - least), abs=0.1)
    assert pixel / pixel.sum() == pytest.approx(colour[30, 30] / colour[30, 30].sum(), abs=1e-4)


def test_variance_peaks_where_vessels_cross_a_bright_disc_not_on_a_brighter_patch():
    intensity = np.full((SIDE, SIDE), 80, np.float32)
    cv2.circle(intensity, (200, 400), 45, 170, cv2.FILLED)
    intensity[355:445, 190:215] = 50
    cv2.circle(intensity, (480, 120), 10, 220, cv2.FILLED)
    assert cv2.minMaxLoc(averaged_variance(intensity))[3] == pytest.approx((25, 50), abs=1)


def test_the_perceptron_is_6_30_2():
    assert [layer[:-1].shape for layer in load_weights().vessels.layers] == [(6, 30), (30, 2)]


def test_islands_are_removed():
    probability = np.zeros((50, 100), np.float32)
    probability[10] = probability[30:34, 30:34] = 0.9
    assert np.unique(np.nonzero(remove_islands(probability) >= 0.5)[0]).tolist() == [10]


def test_regions_grow_over_steps_of_ten_and_no_more():
    regions = grow_regions(np.array([[0, 10, 20, 31], [0, 50, 41, 200]], np.uint8))
    assert regions.tolist() == [[1, 1, 1, 2], [1, 3, 3, 4]]


def test_only_regions_brighter_than_the_background_are_exudates():
    grey = np.full((40, 40), 100, np.uint8)
    grey[5:9, 5:9], grey[20:24, 20:24] = 140, 60
    assert np.array_equal(bright_regions(grey), grey == 140)


def test_sheen_along_a_vessel_goes_and_an_exudate_touching_it_stays():
    vessels, bright = np.zeros((SIDE, SIDE), np.float32), np.zeros((SIDE, SIDE), bool)
    vessels[100:104] = 1
    bright[104:107, 50:150] = bright[104:125, 300:320] = True
    kept = remove_sheen(bright, Anatomy(plain(), vessels, None))
    assert np.unique(np.nonzero(kept)[1]).tolist() == list(range(300, 320))


def test_the_light_pointer_is_told_from_an_exudate():
    colour = plain().colour.copy()
    colour[100:110, 100:110], colour[300:310, 300:310] = (230, 210, 220), (240, 190, 60)
    lights = light_pointer(replace(plain(), colour=colour))
    assert (lights[105, 105], lights[305, 305]) == (True, False)


def test_subtracting_vessels_leaves_the_dot():
    darkness = cv2.line(np.zeros((80, 80), np.float32), (0, 10), (79, 40), 1, 3)
    darkness[60:64, 20:24] = 1
    left = subtract_vessels(darkness, 11)[8:-8, 8:-8] > 0.5
    assert left[52:56, 12:16].all()
    assert left.sum() == 16
