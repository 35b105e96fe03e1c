"""Thresholds and score models, on numbers whose answers are known."""

import numpy as np
import pytest
from scipy.special import expit

from analysis.training.calibration import best_level, fit_score, normal_cut


def test_an_overconfident_blend_is_scaled_back():
    random = np.random.default_rng(0)
    clues = random.normal(0, 3, (6000, 2))
    truth = random.random(6000) < expit(clues @ (0.25, 0.5) - 1)
    assert fit_score(clues, (1, 2), truth) == pytest.approx((0.25, 0.5, -1), abs=0.06)


def test_with_too_few_cases_the_network_speaks_for_itself():
    assert fit_score(np.ones((50, 2)), (1, 2), np.arange(50) < 2) == [1, 0, 0]


def test_the_cut_lies_between_well_separated_eyes():
    cut = normal_cut(np.linspace(0.001, 0.05, 200), np.linspace(0.4, 1, 200))
    assert 0.1 < cut < 0.25


def test_when_both_aims_cannot_be_met_sensitivity_wins():
    referable = np.linspace(0.05, 1, 400)
    cut = normal_cut(np.linspace(0, 0.45, 400), referable)
    assert (referable >= cut).mean() == pytest.approx(0.99, abs=0.003)


def test_the_map_level_separates_traced_pixels_from_the_rest():
    histogram = np.zeros((2, 256), np.int64)
    histogram[0, :90], histogram[1, 90:] = 1000, 10
    assert best_level(histogram) == 90


def test_a_slight_gain_does_not_move_the_map_level():
    histogram = np.zeros((2, 256), np.int64)
    histogram[0, 0], histogram[1, 100], histogram[1, 200] = 10_000, 10, 1000
    histogram[0, 99] = 500
    assert best_level(histogram) == 128
