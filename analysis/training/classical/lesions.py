"""The two classifiers of candidates.

Traced photographs teach what a lesion is, and healthy ones from every camera what it is not. That
alone would also teach that only the tracing camera shows lesions, so later rounds add the
likeliest candidates of eyes that are graded as diseased but not traced.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis import batch
from analysis.classical.anatomy import Anatomy
from analysis.classical.lesions import FAMILIES, TRUSTED_WEIGHT, Candidates, find_candidates
from analysis.classical.network import Network
from analysis.classical.quality import Measures
from analysis.classical.retina import disk
from analysis.classical.weights import AnatomyWeights
from analysis.evaluation.folders import Example
from analysis.result import LESION_KINDS
from analysis.training.classical.fitting import Labelled, TrainingError, fit_perceptron
from analysis.training.classical.views import Seen, View, thinned

_TRACED_COPIES = 3
_MOST_GRADED = 830
_UNSURE = -1
_TAKEN_ON_TRUST = {"red": (0, 2, 4, 8, 6), "bright": (0, 0, 2, 3, 3)}  # candidates, by grade
_LEAST_TRUSTED = {"red": 0, "bright": 0.2}  # a diseased eye need have no exudate
_HARDEST_HEALTHY = 40  # candidates of each healthy eye that later rounds learn from
_PASSES = (6, 6, 14)  # through the examples, in each later round


@dataclass(frozen=True, eq=False)
class Eye:
    """One view's candidates and, if it is traced, each one's class."""

    example: Example
    measures: Measures
    candidates: dict[str, Candidates]
    classes: dict[str, NDArray[Any]] | None

    @property
    def quality(self) -> float:
        return min(self.measures.scores.values())


def survey(examples: Sequence[Example], judges: AnatomyWeights, jobs: int | None) -> list[Eye]:
    """Find the candidates of every traced or graded photograph."""
    traced = [View(e, copy) for e in examples if _is_traced(e) for copy in range(_TRACED_COPIES)]
    graded = [e for e in examples if e.dr_grade is not None and not _is_traced(e)]
    views = traced + [View(example) for example in thinned(graded, _MOST_GRADED)]
    look = partial(look_at, judges)
    return list(filter(None, batch.run(look, views, jobs=jobs, description="Lesions")))


def look_at(judges: AnatomyWeights, view: View) -> Eye | None:
    if (seen := Seen.of(view)) is None:
        return None
    anatomy = Anatomy.of(seen.retina, judges)
    candidates = find_candidates(anatomy)
    classes = None
    if _is_traced(view.example):
        classes = {name: _classes(seen, name, candidates[name]) for name in FAMILIES}
    return Eye(view.example, Measures.of(anatomy), candidates, classes)


def train_classifier(eyes: Sequence[Eye], family: str) -> Network:
    network = _fit([_known(eye, family) for eye in eyes], family, passes=3)
    for passes in _PASSES:
        known = [_known(eye, family, network) for eye in eyes]
        trusted = [_trusted(eye, family, network) for eye in eyes]
        network = _fit(known + TRUSTED_WEIGHT * trusted, family, passes)
    return network


def _is_traced(example: Example) -> bool:
    return any(kind in example.masks for kind in LESION_KINDS)


def _classes(seen: Seen, family: str, candidates: Candidates) -> NDArray[Any]:
    """A candidate on a tracing is that lesion; one just beside it teaches nothing."""
    xs, ys = candidates.places.T
    classes = np.zeros(len(xs), int)
    for number, kind in enumerate(FAMILIES[family], 1):
        traced = (seen.traced(kind) > 0.2).view(np.uint8)
        classes[(classes == 0) & (cv2.dilate(traced, disk(4))[ys, xs] > 0)] = _UNSURE
        classes[cv2.dilate(traced, disk(1))[ys, xs] > 0] = number
    return classes


def _known(eye: Eye, family: str, so_far: Network | None = None) -> Labelled:
    """A traced eye's candidates, or a healthy eye's: those most like lesions, if that is known."""
    rows = eye.candidates[family].descriptions
    if eye.classes is not None:
        sure = eye.classes[family] != _UNSURE
        return rows[sure], eye.classes[family][sure]
    if eye.example.dr_grade not in ((0,) if family == "red" else (0, 1)):
        rows = rows[:0]
    elif so_far:
        rows = rows[np.argsort(so_far.probabilities(rows)[:, 0])[:_HARDEST_HEALTHY]]
    return rows, np.zeros(len(rows), int)


def _trusted(eye: Eye, family: str, so_far: Network) -> Labelled:
    rows = eye.candidates[family].descriptions
    probabilities = so_far.probabilities(rows)
    best = np.argsort(probabilities[:, 0])[: _TAKEN_ON_TRUST[family][eye.example.dr_grade or 0]]
    best = best[1 - probabilities[best, 0] >= _LEAST_TRUSTED[family]]
    return rows[best], 1 + probabilities[best, 1:].argmax(axis=1)


def _fit(parts: list[Labelled], family: str, passes: int) -> Network:
    rows, classes = (np.concatenate(column) for column in zip(*parts, strict=True))
    for number, kind in enumerate(FAMILIES[family], 1):
        if number not in classes:
            raise TrainingError(f"too few training photographs have a mask in masks/{kind}/")
    return fit_perceptron(rows, classes, [64, 24], alpha=0.3, max_iter=passes)
