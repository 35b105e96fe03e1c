"""The endless, seeded stream of altered photographs that the network learns from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from analysis.learned.layout import FAULTS, FINDINGS, LANDMARKS, MAPS, SIDE
from analysis.result import MAP_THRESHOLD
from analysis.training import cameras
from analysis.training.cameras import Picture
from analysis.training.fronds import grow
from analysis.training.impostors import impostor
from analysis.training.pasting import Cutting, paste
from analysis.training.samples import GRADE, LESIONS, Sample
from analysis.training.spoiling import SPOILERS

_TRACED = 0.2  # of views, from the few photographs with their lesions traced
_UPRIGHT = 0.85
_IMPOSTORS = 0.02
_SPOILED = 0.11
_HALF_SPOILED = 0.3  # of those, so that worse photographs get worse scores
_PASTED = 0.36  # of healthy eyes
_OFF_CENTRE = 0.08
_GLINTING = 0.4
_SMALLEST = 224  # pixels across the field
_SQUASHED = 0.06  # as by saving a wide picture as a square


@dataclass
class View:
    """A square picture and its labels, as `analysis.training.samples.Labels` describes them."""

    pixels: Picture
    maps: Picture
    findings: NDArray[np.float32]
    landmarks: NDArray[np.float32]
    trust: NDArray[np.float32]

    def __getitem__(self, finding: str) -> float:
        return float(self.findings[FINDINGS.index(finding)])

    def __setitem__(self, finding: str, value: float) -> None:
        self.findings[FINDINGS.index(finding)] = value

    def doubt_disease(self) -> None:
        """What made the grade may no longer show. A healthy eye stays healthy."""
        self.findings[GRADE][self.findings[GRADE] > 0.1] = np.nan


class Views:
    """View number `n` depends on the seed and on `n` alone, so a run can resume anywhere.

    `fronded` draws new vessels into every eye, and leaves its grades as they were. `roaming` is for
    learning vessels: it turns every eye at random, zooms into half and makes some glint.
    """

    def __init__(
        self,
        samples: Sequence[Sample],
        stock: Sequence[Sequence[Cutting]],
        *,
        seed: int,
        fronded: bool = False,
        roaming: bool = False,
    ) -> None:
        self.samples, self.stock, self.seed = samples, stock, seed
        self.fronded, self.roaming = fronded, roaming
        self.chances = _chances(samples)

    def __getitem__(self, number: int) -> dict[str, NDArray[Any]]:
        rng = np.random.default_rng([self.seed, number])
        view = _impostor(rng) if rng.random() < _IMPOSTORS else self._retina(rng)
        return vars(view)

    def _retina(self, rng: Generator) -> View:
        sample = self.samples[rng.choice(len(self.samples), p=self.chances)]
        labels = {name: values.copy() for name, values in vars(sample.labels).items()}
        view = View(sample.picture(), sample.maps(), **labels)
        if view["grade_1"] < 0.1 and view["unusable"] < 0.3 and rng.random() < _PASTED:
            _add_lesions(view, self.stock, rng)
        if self.fronded:
            view.pixels, view.maps = grow(view.pixels, view.maps, view.landmarks[0], rng)
        if self.roaming and rng.random() < _GLINTING:
            vessels = view.maps[MAPS.index("vessels")] >= MAP_THRESHOLD
            view.pixels = cameras.glinting(view.pixels, vessels, rng)
        detail = min(len(view.pixels), SIDE)
        if self.roaming:
            _move(view, rng, upright=False, far=rng.random() < 0.5, closest=2)
        else:
            far = rng.random() < (0.3 if sample.has_traced_lesions else _OFF_CENTRE)
            _move(view, rng, upright=rng.random() < _UPRIGHT, far=far, closest=1.5)
        inside = _aperture(rng) & (cv2.extractChannel(view.pixels, 0) > 0)
        if rng.random() < (0.4 if detail > 700 else 0.15):
            smaller = detail * (_SMALLEST / detail) ** rng.random() ** 1.5
            view.pixels = cameras.resized(view.pixels, round(smaller))
        elif detail < 700:
            view.pixels = cameras.resized(view.pixels, int(rng.integers(detail, SIDE)))
        _photograph(view, rng, spoiled=not self.fronded and rng.random() < _SPOILED)
        _frame(view, inside)
        return view


def _chances(samples: Sequence[Sample]) -> NDArray[np.float64]:
    """The few tracings get a fixed share. Otherwise a camera counts by its size's square root."""
    groups = [(sample.has_traced_lesions, sample.example.camera) for sample in samples]
    sizes = Counter(groups)
    chances = np.array([sizes[group] ** -0.5 for group in groups])
    traced = np.array([sample.has_traced_lesions for sample in samples])
    for members, share in ((traced, _TRACED), (~traced, 1 - _TRACED)):
        chances[members] = share * chances[members] / chances[members].sum()
    return np.asarray(chances / chances.sum())


def _add_lesions(view: View, stock: Sequence[Sequence[Cutting]], rng: Generator) -> None:
    view.pixels, view.maps = paste(view.pixels, view.maps, stock, rng)
    dots, blood, hard, soft = (
        np.count_nonzero(plane >= MAP_THRESHOLD) * (cameras.YARDSTICK / len(plane)) ** 2
        for plane in view.maps[LESIONS]
    )
    # A few pixels may be lost to the blur and noise that follow, so they prove little.
    beyond_dots = blood + hard + soft
    view["grade_1"] = 1 if dots + beyond_dots > 50 else np.nan if dots + beyond_dots else 0
    view["grade_2"] = 1 if blood + hard + soft / 2 > 150 else np.nan if beyond_dots else 0


def _move(view: View, rng: Generator, *, upright: bool, far: bool, closest: float) -> None:
    """Mirror, turn, stretch and shift into the square. A far move loses part of the retina."""
    angle = rng.normal(0, 0.15) if upright else rng.uniform(0, 2 * np.pi)
    zoom = rng.uniform(*((0.85, closest) if far else (0.97, 1.1))) * rng.normal(1, 0.02, 2)
    if rng.random() < _SQUASHED:
        zoom[0] *= rng.uniform(0.66, 0.95)
    mirror = rng.choice([-1, 1], 2)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * zoom * mirror
    shift = 0.5 + rng.normal(0, 0.13 if far else 0.01, 2) - linear @ (0.5, 0.5)
    view.landmarks = (view.landmarks @ linear.T + shift).astype(np.float32)
    in_pixels = linear * SIDE / len(view.pixels)
    matrix = np.column_stack([in_pixels, shift * SIDE + in_pixels @ (0.5, 0.5) - 0.5])
    view.pixels = cv2.warpAffine(view.pixels, matrix, (SIDE, SIDE))
    unmoved, view.maps = view.maps, np.zeros((len(MAPS), SIDE, SIDE), np.uint8)
    for plane, moved in zip(unmoved, view.maps, strict=True):
        if plane.max():
            cv2.warpAffine(plane, matrix, (SIDE, SIDE), moved)
    if mirror[0] < 0:
        view["right_eye"] = 1 - view["right_eye"]
    if not upright:
        view["right_eye"] = np.nan
    if far:
        view.doubt_disease()
        for finding in ("unusable", "shadow"):
            view[finding] = np.nan


def _aperture(rng: Generator) -> NDArray[np.bool_]:
    """A full circle, one cut off above and below, or a rectangle cropped from inside one."""
    circle = cv2.circle(np.zeros((SIDE, SIDE), np.uint8), (SIDE // 2,) * 2, SIDE // 2, 1, -1)
    shape = rng.random()
    if shape < 0.25:
        rows = round(SIDE * rng.uniform(0.02, 0.15))
        circle[:rows] = circle[-rows:] = 0
    if shape < 0.05:
        columns = round(SIDE * rng.uniform(0.02, 0.13))
        circle[:, :columns] = circle[:, -columns:] = 0
    return circle.view(np.bool_)


def _photograph(view: View, rng: Generator, *, spoiled: bool) -> None:
    """Take the picture again with another camera, and now and then take it badly."""
    sound = view["unusable"] < 0.2
    for alter, chance in ((cameras.dusty, 0.3), (cameras.recoloured, 0.8), (cameras.relit, 0.6)):
        if rng.random() < chance * (1 if sound else 0.4):
            view.pixels = alter(view.pixels, rng)
    if spoiled:
        fault = str(rng.choice(FAULTS))
        share = rng.uniform(0.5, 1) if rng.random() < _HALF_SPOILED else 1
        worst = SPOILERS[fault](view.pixels, rng)
        view.pixels = cv2.addWeighted(worst, share, view.pixels, 1 - share, 0)
        view[fault] = share**3
        view["unusable"] = 1 - (1 - view["unusable"]) * (1 - share**3)
        view.doubt_disease()
        view.trust[:] = 0
        view.trust[LESIONS] = view["grade_1"] < 0.1
        view.landmarks[:] = np.nan
    view.pixels = cameras.recorded(view.pixels, rng)


def _frame(view: View, inside: NDArray[np.bool_]) -> None:
    view.pixels = cv2.copyTo(cameras.resized(view.pixels, len(inside)), inside.view(np.uint8))
    view.maps *= inside.view(np.uint8)
    for point in view.landmarks:
        if not np.isnan(point[0]) and np.hypot(*(point - 0.5)) > 0.53:
            point[:] = -1


def _impostor(rng: Generator) -> View:
    view = View(
        pixels=cameras.recorded(impostor(rng), rng),
        maps=np.zeros((len(MAPS), SIDE, SIDE), np.uint8),
        findings=np.full(len(FINDINGS), np.nan, np.float32),
        landmarks=np.full((len(LANDMARKS), 2), -1, np.float32),
        trust=np.ones(len(MAPS), np.float32),
    )
    view["not_retina"] = view["unusable"] = 1
    inside = _aperture(rng)
    if rng.random() < 0.5:  # a rectangular picture, as it lies in the circle through its corners
        corner = rng.uniform(0.5, 1.07)
        rows, columns = (round(SIDE / 2 * (1 - part(corner))) for part in (np.sin, np.cos))
        inside = np.zeros_like(inside)
        inside[rows:-rows, columns:-columns] = True
    _frame(view, inside)
    return view
