"""The two classifiers of candidates.

Traced photographs teach what a lesion is, and healthy ones from every camera what it is not. That
alone would also teach that only the tracing camera shows lesions, so a second round adds the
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
from analysis.classical.lesions import FAMILIES, Candidates, find_candidates
from analysis.classical.network import Network
from analysis.classical.quality import LEAST_QUALITY, Measures
from analysis.classical.retina import disk
from analysis.evaluation.folders import Example
from analysis.result import LESION_KINDS
from analysis.training.classical.fitting import TrainingError, fit_perceptron
from analysis.training.classical.views import Seen, View

_TRACED_COPIES = 4
_UNSURE = -1
_TAKEN_ON_TRUST = {"red": (0, 1, 3, 6, 4), "bright": (0, 0, 2, 3, 3)}  # candidates, by grade
_LEAST_TRUSTED = {"red": 0.15, "bright": 0.5}  # a diseased eye need have no exudate


@dataclass(frozen=True, eq=False)
class Eye:
    """One view's candidates and, if it is traced, each one's class."""

    example: Example
    readable: bool
    candidates: dict[str, Candidates]
    classes: dict[str, NDArray[Any]] | None


def survey(
    examples: Sequence[Example], vessels: Network, disc: Network, jobs: int | None
) -> list[Eye]:
    """Find the candidates of every traced or graded photograph."""
    traced = [View(e, copy) for e in examples if _is_traced(e) for copy in range(_TRACED_COPIES)]
    graded = [View(e) for e in examples if e.dr_grade is not None and not _is_traced(e)]
    look = partial(look_at, vessels, disc)
    return list(filter(None, batch.run(look, traced + graded, jobs=jobs, description="Lesions")))


def look_at(vessels: Network, disc: Network, view: View) -> Eye | None:
    if (seen := Seen.of(view)) is None:
        return None
    anatomy = Anatomy.of(seen.retina, vessels, disc)
    candidates = find_candidates(anatomy)
    classes = None
    if _is_traced(view.example):
        classes = {name: _classes(seen, name, candidates[name]) for name in FAMILIES}
    clear = min(Measures.of(anatomy).scores.values()) >= LEAST_QUALITY
    return Eye(view.example, clear and anatomy.disc is not None, candidates, classes)


def train_classifier(eyes: Sequence[Eye], family: str) -> Network:
    parts = [_known(eye, family) for eye in eyes]
    first = _fit(parts, family, rounds=6)
    return _fit(parts + [_trusted(eye, family, first) for eye in eyes], family, rounds=12)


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


def _known(eye: Eye, family: str) -> tuple[NDArray[Any], NDArray[Any]]:
    rows = eye.candidates[family].descriptions
    if eye.classes is not None:
        classes = eye.classes[family]
    else:
        has_none = eye.example.dr_grade in ((0,) if family == "red" else (0, 1))
        classes = np.full(len(rows), 0 if has_none else _UNSURE)
    return rows[classes != _UNSURE], classes[classes != _UNSURE]


def _trusted(eye: Eye, family: str, first: Network) -> tuple[NDArray[Any], NDArray[Any]]:
    rows = eye.candidates[family].descriptions
    probabilities = first.probabilities(rows)
    best = np.argsort(probabilities[:, 0])[: _TAKEN_ON_TRUST[family][eye.example.dr_grade or 0]]
    best = best[1 - probabilities[best, 0] >= _LEAST_TRUSTED[family]]
    return rows[best], 1 + probabilities[best, 1:].argmax(axis=1)


def _fit(parts: list[tuple[NDArray[Any], NDArray[Any]]], family: str, rounds: int) -> Network:
    rows, classes = (np.concatenate(column) for column in zip(*parts, strict=True))
    for number, kind in enumerate(FAMILIES[family], 1):
        if number not in classes:
            raise TrainingError(f"too few training photographs have a mask in masks/{kind}/")
    return fit_perceptron(rows, classes, [64, 24], alpha=0.03, max_iter=rounds)
