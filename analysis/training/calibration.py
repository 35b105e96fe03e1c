"""Choose a network's scores and thresholds on the validation people.

Each photograph is judged as it is and again as if from other cameras, so that the thresholds do
not lean on the few cameras that there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from analysis import batch
from analysis.evaluation.folders import FolderError
from analysis.learned.evidence import Evidence
from analysis.learned.grading import scores_of
from analysis.learned.layout import MAPS, SIDE
from analysis.learned.model import Calibration, Runner
from analysis.result import MAP_THRESHOLD
from analysis.training.cameras import resized, retaken
from analysis.training.samples import Sample

_OTHER_CAMERAS = 1
_SENSITIVITY = 0.99  # of referable eyes, not called normal; fewer are on other people and cameras
_SPECIFICITY = 0.88  # of healthy eyes, called normal
_RETAKES = 0.04  # of photographs, too poor to call normal
_LEAST_DICE_GAIN = 0.01  # to move a map's level: there are too few tracings to show less
_FEWEST = 5  # photographs on each side of a question

# For each grade, the weights of `Evidence.clues`. They are not fitted: on cameras it knows, the
# network's own logit looks sufficient, and it is on new ones that the lesions are needed.
_BLENDS = ((1, 4, 4, 1.5, 3), (1, 4, 4, 1.5, 3), (1, 0, 0.5, 0, 0.3), (1, 0, 0, 0, 0))


@dataclass(frozen=True)
class Reading:
    """The network's view of one validation photograph."""

    sample: Sample
    evidence: Evidence
    histograms: NDArray[np.int64]
    """(len(MAPS), 2, 256): map levels outside and inside the tracing, if there is one."""


def read_all(network: Path, samples: Sequence[Sample], *, jobs: int) -> list[Reading]:
    """`network` is an ONNX file."""
    takes = [(sample, take) for sample in samples for take in range(1 + _OTHER_CAMERAS)]
    return list(batch.run(partial(_read, network), takes, jobs=jobs, description="Calibrating"))


def require_enough(samples: Sequence[Sample]) -> None:
    """Refuse, before hours are spent, a validation part on which no threshold can be chosen."""
    for name, count in (
        ("healthy", sum(sample.example.retinopathy is False for sample in samples)),
        ("referable", sum(bool(sample.example.referable) for sample in samples)),
    ):
        if count < _FEWEST:
            raise FolderError(
                f"The people kept for validation have {count} {name} photographs, and {_FEWEST} "
                "are needed. Add folders with a dr_grade column."
            )


def calibrate(readings: Sequence[Reading]) -> Calibration:
    graded = [each for each in readings if each.sample.example.dr_grade is not None]
    grades = np.array([each.sample.example.dr_grade for each in graded])
    clues = np.array([each.evidence.clues for each in graded])
    weights = [fit_score(clues[:, n], blend, grades > n) for n, blend in enumerate(_BLENDS)]
    scores = np.array([scores_of(each.evidence, weights)[0] for each in graded])
    unusable = np.array([each.evidence.chance("unusable") for each in graded])
    most_unusable = float(np.clip(np.quantile(unusable, 1 - _RETAKES), 0.3, 0.7))
    scores[unusable > most_unusable] = 1  # never called normal
    histograms = np.sum([each.histograms for each in readings], axis=0)
    return Calibration(
        weights=weights,
        grade_cuts=[normal_cut(scores[grades == 0], scores[grades >= 2]), 0.5, 0.5, 0.5],
        most_unusable=round(most_unusable, 4),
        map_levels=[best_level(each) for each in histograms],
    )


def fit_score(
    clues: NDArray[np.float64], blend: Sequence[float], truth: NDArray[np.bool_]
) -> list[float]:
    """The blend of clues scaled to a calibrated logit: a weight for each, then the intercept."""
    if min(truth.sum(), (~truth).sum()) < _FEWEST:
        return [1.0] + [0.0] * len(blend)
    fitted = LogisticRegression().fit((clues @ blend)[:, None], truth)
    slope = max(fitted.coef_.item(), 0.0)
    return np.round([*np.multiply(slope, blend), fitted.intercept_.item()], 4).tolist()


def normal_cut(healthy: NDArray[np.float64], referable: NDArray[np.float64]) -> float:
    """Midway between the cuts that just meet each aim, or the safer when both cannot be met."""
    highest = np.quantile(referable, 1 - _SENSITIVITY)
    lowest = np.quantile(healthy, _SPECIFICITY)
    odds = logit(np.clip([lowest, highest], 1e-4, 0.5))
    return round(float(expit(min(odds.mean(), odds[1]))), 5)


def best_level(histogram: NDArray[np.int64]) -> int:
    """The map level with the best Dice, from (2, 256) counts outside and inside the tracings."""
    wrong, found = np.cumsum(histogram[:, ::-1], axis=1)[:, ::-1]
    if not found[0]:
        return MAP_THRESHOLD
    dice = 2 * found / (found + wrong + found[0])
    if dice.max() < dice[MAP_THRESHOLD] + _LEAST_DICE_GAIN:
        return MAP_THRESHOLD
    return int(np.clip(dice.argmax(), 64, 192))


def _read(network: Path, take: tuple[Sample, int]) -> Reading:
    sample, number = take
    picture = sample.picture()
    if number:
        seed = int.from_bytes(sample.picture_file.stem.encode())
        picture = retaken(picture, np.random.default_rng([seed, number]))
    outputs = _runner(network)(resized(picture, SIDE))
    histograms = np.zeros((len(MAPS), 2, 256), np.int64)
    for index, name in enumerate(MAPS):
        if name in sample.example.masks:
            traced = resized(sample.maps()[index], SIDE) >= MAP_THRESHOLD
            levels = outputs.maps[index] + 256 * traced
            histograms[index] = np.bincount(levels.ravel(), minlength=512).reshape(2, 256)
    return Reading(sample, Evidence.of(outputs), histograms)


@cache
def _runner(network: Path) -> Runner:
    return Runner(network.read_bytes())
