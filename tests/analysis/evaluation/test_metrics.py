"""Figures against scikit-learn's and against published intervals."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, cohen_kappa_score, roc_auc_score

from analysis.evaluation import metrics

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(400) < 0.3
SCORES = np.round(RANDOM.normal(100 + 40 * TRUTH, 30)).clip(0, 255).astype(int)


def test_wilsons_interval():
    found = metrics.proportion(81, 263)  # Newcombe 1998
    assert (found.low, found.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert metrics.proportion(0, 0) is None


def test_auc_and_its_interval_agree_with_a_bootstrap():
    found = metrics.auc(TRUTH, SCORES)
    assert found.value == pytest.approx(roc_auc_score(TRUTH, SCORES))
    draws = np.random.default_rng(1).integers(400, size=(400, 400))
    resampled = [metrics.auc(TRUTH[draw], SCORES[draw]).value for draw in draws]
    assert (found.low, found.high) == pytest.approx(np.percentile(resampled, [2.5, 97.5]), abs=0.01)
    assert metrics.auc([True, True], [1, 2]) is None


def test_kappa():
    first, second = SCORES // 52, (SCORES // 52 + TRUTH).clip(0, 4)
    found = metrics.quadratic_kappa(first, second)
    assert found.value == pytest.approx(cohen_kappa_score(first, second, weights="quadratic"))
    assert found.low < found.value < found.high


def test_pixel_aupr_pools_the_images():
    histograms = [
        [np.bincount(SCORES[half][TRUTH[half] == inside], minlength=256) for inside in (0, 1)]
        for half in (slice(200), slice(200, None))
    ]
    expected = average_precision_score(TRUTH, SCORES)
    assert metrics.pixel_aupr(histograms).value == pytest.approx(expected)
