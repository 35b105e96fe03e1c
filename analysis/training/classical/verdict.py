"""From lesion evidence to scores, and the threshold between normal and abnormal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from analysis.classical.lesions import FAMILIES, classify, evidence
from analysis.classical.network import Network
from analysis.classical.quality import LEAST_QUALITY, score_needed
from analysis.training.classical.fitting import TrainingError, fit_logistic
from analysis.training.classical.lesions import Eye, train_classifier

PAPER_SENSITIVITY, PAPER_SPECIFICITY = 0.802, 0.707

_FOLDS = 3
_GRADES = {"retinopathy": 1, "referable": 2, "proliferative": 4}


@dataclass(frozen=True, eq=False)
class Scoring:
    """The two rates are out of fold, with `unknown` counted wrong."""

    networks: dict[str, Network]
    threshold: float
    sensitivity: float
    specificity: float


def train_scores(eyes: Sequence[Eye]) -> Scoring:
    graded = [eye for eye in eyes if eye.example.dr_grade is not None]
    grades = np.array([eye.example.dr_grade for eye in graded], int)
    if not {0, 4} <= set(grades.tolist()):
        raise TrainingError(
            "the training photographs need a dr_grade, with both 0 and 4 among them"
        )
    clues = out_of_fold_evidence(eyes, graded)
    networks = {name: fit_logistic(clues, grades >= least, 30) for name, least in _GRADES.items()}
    scores = networks["retinopathy"].probabilities(clues)[:, 1]
    quality = np.array([eye.quality for eye in graded])
    folders = np.array([eye.example.folder for eye in graded])
    return Scoring(networks, *_operating_point(scores, grades > 0, quality, folders))


def out_of_fold_evidence(eyes: Sequence[Eye], graded: Sequence[Eye]) -> NDArray[np.float32]:
    """Each graded eye's evidence, from classifiers that never saw that person."""
    classifiers = [
        [train_classifier([e for e in eyes if _fold(e) != fold], family) for family in FAMILIES]
        for fold in range(_FOLDS)
    ]
    return np.array([evidence(classify(e.candidates, *classifiers[_fold(e)])) for e in graded])


def _fold(eye: Eye) -> int:
    return crc32(eye.example.person.encode()) % _FOLDS


def _operating_point(
    scores: NDArray[Any], diseased: NDArray[Any], quality: NDArray[Any], folders: NDArray[Any]
) -> tuple[float, float, float]:
    """The threshold whose narrowest margin over the paper's figures, in any folder, is widest."""
    thresholds = np.linspace(0.02, 0.98, 193)[:, None]
    abnormal = scores >= score_needed(thresholds, quality)
    right = np.where(diseased, abnormal, ~abnormal & (quality >= LEAST_QUALITY))
    margins = [
        right[:, members].mean(axis=1) - figure
        for wanted, figure in ((diseased, PAPER_SENSITIVITY), (~diseased, PAPER_SPECIFICITY))
        for folder in np.unique(folders)
        if (members := wanted & (folders == folder)).any()
    ]
    best = np.min(margins, axis=0).argmax()
    rates = (float(right[best, members].mean()) for members in (diseased, ~diseased))
    return float(thresholds[best, 0]), next(rates), next(rates)
