"""One labelled photograph beside what the engine made of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis import overlays, pipeline
from analysis.evaluation.folders import Example, FolderError
from analysis.field_of_view import find_field_of_view
from analysis.reading import Photograph, Source, UnreadableError
from analysis.result import LESION_KINDS, Analysis, Circle, Verdict

_RADII_TO_FOVEA = 5  # the fovea lies 2.5 disc diameters from the disc's centre
_DISC_SHARE = 0.15  # of a 45° field's radius


@dataclass(frozen=True)
class Engine:
    name: str
    model: Path | None = None

    def load(self, source: Source) -> Photograph:
        return pipeline.load(source, engine=self.name)

    def analyse(self, source: Source | Photograph) -> Analysis:
        return pipeline.analyse(source, engine=self.name, model=self.model)


@dataclass(frozen=True)
class Case:
    """`analysis` has no maps, and is None if the file could not be read.

    `pixels` holds, for each traced kind, the (2, 256) histogram that `pixel_aupr` takes.
    """

    example: Example
    analysis: Analysis | None
    error: str | None = None
    true_disc: Circle | None = None
    pixels: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def verdict(self) -> Verdict:
        return self.analysis.verdict if self.analysis else Verdict.UNKNOWN

    def answer(self, name: str) -> Any:
        """A field of the analysis."""
        return getattr(self.analysis, name) if self.analysis else None

    @property
    def has_exudates(self) -> bool | None:
        """By the tracing, or else by the oedema risk, which is 0 only without hard exudates."""
        if "hard_exudates" in self.pixels:
            return bool(self.pixels["hard_exudates"][1].any())
        return None if self.example.dme_grade is None else self.example.dme_grade > 0


def examine(engine: Engine, example: Example) -> Case:
    try:
        photograph = engine.load(example.path)
    except UnreadableError as error:
        return Case(example, None, str(error))
    analysis = engine.analyse(photograph)
    pixels = {}
    if any(kind in example.masks for kind in LESION_KINDS):  # then a missing mask is an empty one
        pixels = {kind: _histogram(example, analysis, kind) for kind in LESION_KINDS}
    if "vessels" in example.masks:
        pixels["vessels"] = _histogram(example, analysis, "vessels", _inside(photograph))
    return Case(example, replace(analysis, maps={}), None, _true_disc(example, photograph), pixels)


def by_eye(cases: Sequence[Case]) -> list[Case]:
    """One case for each eye: the photograph that would decide what happens to it."""
    eyes = defaultdict(list)
    for case in cases:
        eyes[case.example.person, case.example.eye or case.example.path].append(case)
    return [_deciding(photographs) for photographs in eyes.values()]


def _deciding(photographs: list[Case]) -> Case:
    """The worst label, the worst verdict and the highest of each score."""
    order = [Verdict.NORMAL, Verdict.UNKNOWN, Verdict.ABNORMAL]
    worst = max(photographs, key=lambda case: order.index(case.verdict))
    example = max((case.example for case in photographs), key=lambda e: e.dr_grade or 0)
    highest: dict[str, Any] = {
        name: max((v for case in photographs if (v := case.answer(name)) is not None), default=None)
        for name in ("dr_grade", "retinopathy_score", "referable_score", "proliferative_score")
    }
    return Case(example, worst.analysis and replace(worst.analysis, **highest))


def _histogram(
    example: Example, analysis: Analysis, kind: str, inside: NDArray[np.uint8] | None = None
) -> NDArray[Any]:
    levels, mask = overlays.probability_map(analysis, kind), example.mask(kind)
    if mask is None:
        mask = np.zeros(levels.shape, bool)
    if mask.shape != levels.shape:
        raise FolderError(f"{example.masks[kind]} is not the size of its photograph")
    counts = cv2.calcHist([mask.view(np.uint8), levels], [0, 1], inside, [2, 256], [0, 2, 0, 256])
    return counts.astype(np.int64)


def _inside(photograph: Photograph) -> NDArray[np.uint8] | None:
    """The field of view, since counting the black surround would flatter specificity."""
    circle = find_field_of_view(photograph.pixels, scale=photograph.scale)
    if circle is None:
        return None
    inside = np.zeros((photograph.height, photograph.width), np.uint8)
    cv2.circle(inside, (round(circle.x), round(circle.y)), round(circle.radius), 1, cv2.FILLED)
    return inside


def _true_disc(example: Example, photograph: Photograph) -> Circle | None:
    """From the labels, never the engine, which could widen its own margin of error."""
    mask = example.mask("optic_disc")
    if mask is not None and mask.any():
        moments = cv2.moments(mask.view(np.uint8))
        area = moments["m00"]
        return Circle(moments["m10"] / area, moments["m01"] / area, np.sqrt(area / np.pi))
    disc, fovea = example.disc, example.fovea
    if disc and fovea:
        distance = np.hypot(disc.x - fovea.x, disc.y - fovea.y)
        return Circle(disc.x, disc.y, distance / _RADII_TO_FOVEA)
    if disc and (circle := find_field_of_view(photograph.pixels, scale=photograph.scale)):
        return Circle(disc.x, disc.y, _DISC_SHARE * circle.radius)
    return None
