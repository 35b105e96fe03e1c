"""The statistics of Jelinek et al. (2005), and an honest estimate to set beside theirs.

`values` is always (cases, features) and `diseased` is (cases,) booleans. A discriminant's score is
the log odds of disease when both classes are equally likely, so 0 is its threshold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri
from sklearn.metrics import auc, roc_curve
from sklearn.model_selection import StratifiedGroupKFold

Floats = NDArray[np.float64]
Classes = NDArray[np.bool_]

FOLDS = 10
LEAST_PEOPLE = 3  # in each class: one to hold out, and two to give a spread

_RIDGE = 1e-9  # keeps the covariance invertible when features outnumber cases
_LEAST_GAIN = 1e-3  # in ROC area, for a feature to count as an improvement


def signal_to_noise(mean_a: float, deviation_a: float, mean_b: float, deviation_b: float) -> float:
    """The distance between two classes' means, in units of their typical deviation."""
    spread = np.sqrt((deviation_a**2 + deviation_b**2) / 2)
    if spread == 0:
        return 0.0 if mean_a == mean_b else float("inf")
    return float(abs(mean_a - mean_b) / spread)


def normalise(values: Floats, like: Floats | None = None) -> Floats:
    """Features at zero mean and unit deviation, or scaled as that would scale `like`."""
    like = values if like is None else like
    deviation = like.std(axis=0)
    return np.asarray((values - like.mean(axis=0)) / np.where(deviation > 0, deviation, 1))


def discriminant_scores(values: Floats, diseased: Classes, cases: Floats | None = None) -> Floats:
    """Fit Fisher's linear discriminant and score `cases`, or else the training set itself."""
    known = normalise(values)
    means, scatter = _moments(known, diseased)
    scored = known if cases is None else normalise(cases, values)
    return _score(scored, means[0], means[1], scatter / (len(known) - 2))


def leave_one_out_scores(values: Floats, diseased: Classes) -> Floats:
    """Each case's score by a discriminant fitted to all the others.

    Taking one case out of the means and the scatter gives the same answer as fitting again, in
    time that grows with the number of cases and not with its square.
    """
    known = normalise(values)
    means, scatter = _moments(known, diseased)
    size = np.where(diseased, diseased.sum(), (~diseased).sum())[:, None]
    offset = known - means[diseased.astype(int)]
    shift = offset / (size - 1)
    scatters = scatter - (size * shift)[:, :, None] * offset[:, None, :]
    control, disease = means[0] - shift * ~diseased[:, None], means[1] - shift * diseased[:, None]
    return _score(known, control, disease, scatters / (len(known) - 3))


@dataclass(frozen=True)
class Binormal:
    """Metz's ROC model: Φ⁻¹(sensitivity) = intercept + slope · Φ⁻¹(1 − specificity)."""

    intercept: float
    slope: float

    @property
    def area(self) -> float:
        return float(ndtr(self.intercept / np.hypot(1, self.slope)))

    def sensitivity(self, false_alarms: Floats) -> Floats:
        return np.asarray(ndtr(self.intercept + self.slope * ndtri(false_alarms)))


def fit_binormal(diseased: Classes, scores: Floats) -> Binormal | None:
    """The line through the operating points on normal-deviate axes; None if too few lie inside.

    Points count by their precision, so the few cases in the tails do not swing the line.
    """
    rates = np.array(roc_curve(diseased, scores, drop_intermediate=False)[:2])
    rates = rates[:, ((rates > 0) & (rates < 1)).all(axis=0)]
    if not rates.size or not np.ptp(rates, axis=1).all():
        return None
    deviates = ndtri(rates)
    weights = 1 / (rates * (1 - rates) * np.exp(deviates**2)).sum(axis=0)
    centre = np.average(deviates, axis=1, weights=weights)
    spread = np.average((deviates - centre[:, None]) ** 2, axis=1, weights=weights)
    slope = float(np.sqrt(spread[1] / spread[0]))
    return Binormal(float(centre[1] - slope * centre[0]), slope)


def binormal_area(diseased: Classes, scores: Floats) -> float:
    """The area under the fitted curve, or under the plain one when the classes barely overlap."""
    fitted = fit_binormal(diseased, scores)
    return fitted.area if fitted else float(auc(*roc_curve(diseased, scores)[:2]))


def forward_selection(values: Floats, diseased: Classes) -> dict[int, float]:
    """The features added one by one until none helps, each with the training ROC area so far."""
    chosen: dict[int, float] = {}
    best = -1.0
    while remaining := [column for column in range(values.shape[1]) if column not in chosen]:
        areas = [
            binormal_area(diseased, discriminant_scores(values[:, [*chosen, column]], diseased))
            for column in remaining
        ]
        if max(areas) < best + _LEAST_GAIN:
            break
        best = chosen[remaining[int(np.argmax(areas))]] = max(areas)
    return chosen


def nested_scores(
    values: Floats, diseased: Classes, people: Sequence[str]
) -> tuple[Floats, list[list[int]]]:
    """Each case's score when neither selection nor fitting saw that person; each fold's choice."""
    groups = np.asarray(people)
    fewest = min(len(set(groups[diseased])), len(set(groups[~diseased])))
    folds = StratifiedGroupKFold(min(FOLDS, fewest), shuffle=True, random_state=0)
    scores, choices = np.zeros(len(values)), []
    for train, test in folds.split(values, diseased, groups):
        columns = list(forward_selection(values[train], diseased[train]))
        subset = values[:, columns]
        scores[test] = discriminant_scores(subset[train], diseased[train], subset[test])
        choices.append(columns)
    return scores, choices


def _moments(values: Floats, diseased: Classes) -> tuple[Floats, Floats]:
    """The two classes' means, control first, and the scatter within them."""
    means = np.array([values[~diseased].mean(axis=0), values[diseased].mean(axis=0)])
    offsets = values - means[diseased.astype(int)]
    return means, offsets.T @ offsets


def _score(cases: Floats, control: Floats, disease: Floats, covariance: NDArray[Any]) -> Floats:
    """Means and covariance are either shared by the cases, or given for each."""
    steady = covariance + _RIDGE * np.eye(cases.shape[1])
    weights = np.linalg.solve(steady, (disease - control)[..., None])[..., 0]
    return np.asarray(((cases - (control + disease) / 2) * weights).sum(axis=1))
