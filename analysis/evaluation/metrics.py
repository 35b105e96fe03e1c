"""Figures with their 95% confidence intervals. `None` means the cases at hand cannot give one."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Z = 1.959964
_RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """`count` of `total` cases; for an AUC, `count` is the number of positives."""

    value: float
    low: float
    high: float
    count: int | None
    total: int


def proportion(count: int, total: int) -> Estimate | None:
    """Wilson's interval, which stays honest at 0% and 100%."""
    if not total:
        return None
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(count / total, max(0, centre - half), min(1, centre + half), count, total)


def share(outcomes: Sequence[bool]) -> Estimate | None:
    return proportion(int(sum(outcomes)), len(outcomes))


def mean(values: Sequence[float]) -> Estimate | None:
    """The mean of values between 0 and 1, with a normal interval."""
    if not len(values):
        return None
    value = float(np.mean(values))
    half = _Z * float(np.std(values, ddof=1)) / sqrt(len(values)) if len(values) > 1 else 1
    return Estimate(value, max(0, value - half), min(1, value + half), None, len(values))


def auc(truth: ArrayLike, scores: ArrayLike) -> Estimate | None:
    """Area under the ROC curve, ties counting half, with DeLong's interval on the logit scale."""
    is_positive, values = np.asarray(truth, bool), np.asarray(scores, float)
    positives, negatives = values[is_positive], values[~is_positive]
    if not (len(positives) and len(negatives)):
        return None
    placements = _placements(positives, negatives), 1 - _placements(negatives, positives)
    area = float(placements[0].mean())
    fewest = min(len(positives), len(negatives))
    if fewest < 2:
        return Estimate(area, 0, 1, len(positives), len(values))
    if area in (0, 1):  # DeLong's variance vanishes: bound it as a share of the smaller class
        slack = _Z**2 / (fewest + _Z**2)
        return Estimate(area, area * (1 - slack), max(area, slack), len(positives), len(values))
    error = sqrt(sum(group.var(ddof=1) / len(group) for group in placements))
    odds = area / (1 - area) * np.exp(np.array([-_Z, _Z]) * error / (area * (1 - area)))
    low, high = (odds / (1 + odds)).tolist()
    return Estimate(area, low, high, len(positives), len(values))


def _placements(values: NDArray[Any], others: NDArray[Any]) -> NDArray[Any]:
    """For each value, the share of `others` below it."""
    others = np.sort(others)
    ranks = np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")
    return np.asarray(ranks / (2 * len(others)))


def quadratic_kappa(first: ArrayLike, second: ArrayLike, grades: int = 5) -> Estimate | None:
    """Agreement of two gradings from 0 to `grades` − 1."""
    table = np.zeros((grades, grades))
    np.add.at(table, (np.asarray(first, int), np.asarray(second, int)), 1)
    return kappa_of_table(table)


def kappa_of_table(table: ArrayLike, *, quadratic: bool = True) -> Estimate | None:
    """Cohen's kappa of a square table of counts, with a seeded bootstrap interval."""
    counts = np.asarray(table, float)
    total = int(counts.sum())
    steps = np.subtract.outer(*[np.arange(len(counts))] * 2)
    weights = steps**2 if quadratic else steps != 0
    value = float(_kappas(counts[None], weights)[0])
    if np.isnan(value):
        return None
    draws = np.random.default_rng(0).multinomial(total, counts.ravel() / total, _RESAMPLES)
    resampled = _kappas(draws.reshape(-1, *counts.shape), weights)
    low, high = np.nanpercentile(resampled, [2.5, 97.5]).tolist()
    return Estimate(value, low, high, None, total)


def _kappas(tables: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    chance = np.einsum("ni,nj,ij->n", tables.sum(2), tables.sum(1), weights)
    with np.errstate(invalid="ignore"):
        return np.asarray(1 - (tables * weights).sum((1, 2)) * tables.sum((1, 2)) / chance)


def pixel_aupr(histograms: Sequence[NDArray[Any]]) -> Estimate | None:
    """Average precision over the pooled pixels of several images, resampled by image.

    Each histogram is (2, 256): how many pixels outside, then inside, the mask have each map value.
    """
    counts = np.array(histograms, float).reshape(-1, 2, 256)
    if not counts[:, 1].any():
        return None
    evenly = np.full(len(counts), 1 / len(counts))
    draws = np.random.default_rng(0).multinomial(len(counts), evenly, _RESAMPLES)
    pooled = np.tensordot(np.vstack([np.ones(len(counts)), draws]), counts, 1)[..., ::-1]
    false, true = pooled[:, 0].cumsum(1), pooled[:, 1].cumsum(1)
    with np.errstate(invalid="ignore"):
        areas = (pooled[:, 1] * true / np.maximum(true + false, 1)).sum(1) / true[:, -1]
    low, high = np.nanpercentile(areas[1:], [2.5, 97.5]).tolist()
    return Estimate(float(areas[0]), low, high, None, len(counts))
