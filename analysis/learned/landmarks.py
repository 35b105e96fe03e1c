"""Disc, fovea and centring, from the network's heat maps. Lengths are pixels of its maps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from analysis.learned.layout import MAPS, Outputs
from analysis.result import MAP_THRESHOLD, Centring, Circle, Point

SURE = 0.3
"""The height of a peak from which a landmark counts as seen."""

_REACH = 4  # heat-map cells round the highest
_CORROBORATED = 6.0  # how much more a peak counts when it lies where the other says it should
_DISC_TO_FOVEA = 5.0  # disc radii, in most eyes
_CENTRED = 0.25  # of the side


@dataclass(frozen=True)
class Landmarks:
    disc: Circle | None
    fovea: Point | None
    certainty: tuple[float, float]
    """Of the disc and of the fovea, on the scale of `SURE`."""
    side: int

    @classmethod
    def of(cls, outputs: Outputs) -> Self:
        side = outputs.maps.shape[1]
        peaks = np.array([peak(heat) for heat in outputs.landmarks])
        if lie_as_in_an_eye(peaks):
            peaks[:, 2] *= _CORROBORATED
        disc, fovea = (
            Point(x * side - 0.5, y * side - 0.5) if height >= SURE else None
            for x, y, height in peaks.tolist()
        )
        circle = None
        if disc:
            radius = _disc_radius(outputs.maps[MAPS.index("optic_disc")], disc, fovea)
            circle = Circle(disc.x, disc.y, radius)
        return cls(circle, fovea, (float(peaks[0, 2]), float(peaks[1, 2])), side)

    @property
    def centring(self) -> Centring:
        """Whichever landmark is nearer the middle of the field, if either is near it."""
        marks: dict[Centring, Point | Circle | None] = {"macula": self.fovea, "disc": self.disc}
        gaps = {name: _from_middle(mark, self.side) for name, mark in marks.items() if mark}
        gaps["other"] = _CENTRED
        return min(gaps, key=gaps.__getitem__)


def peak(heat: NDArray[np.float32]) -> tuple[float, float, float]:
    """The x and y of a heat map's peak, in units of its side, and the peak's height."""
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    height = float(heat[row, column])
    rows, columns = np.mgrid[: len(heat), : len(heat)]
    near = (abs(rows - row) <= _REACH) & (abs(columns - column) <= _REACH)
    weights = np.maximum(heat[near] - height / 2, 0) + 1e-12
    x, y = (np.average(axis[near] + 0.5, weights=weights) / len(heat) for axis in (columns, rows))
    return float(x), float(y), height


def lie_as_in_an_eye(peaks: NDArray[np.floating]) -> bool:
    """Whether the disc's and the fovea's `peak` are side by side, and one of them is sure.

    On a new camera, or at the rim, a peak is often low but in the right place.
    """
    across, down = np.abs(peaks[0, :2] - peaks[1, :2])
    return bool(0.24 < np.hypot(across, down) < 0.45 and down < 0.13 and peaks[:, 2].max() > SURE)


def _disc_radius(plane: NDArray[np.uint8], disc: Point, fovea: Point | None) -> float:
    """From the disc's area, kept near what its distance from the fovea suggests.

    The rim may cut the disc off, and atrophy round it may be taken for disc.
    """
    side = len(plane)
    left, top = (max(0, round(middle) - side // 6) for middle in (disc.x, disc.y))
    window = plane[top : top + side // 3, left : left + side // 3]
    radius = np.sqrt(np.count_nonzero(window >= MAP_THRESHOLD) / np.pi)
    if fovea is None:
        return float(max(radius, side / 20))
    expected = max(np.hypot(disc.x - fovea.x, disc.y - fovea.y) / _DISC_TO_FOVEA, side / 25)
    return float(np.clip(radius, 0.8 * expected, 1.25 * expected))


def _from_middle(mark: Point | Circle, side: int) -> float:
    return float(np.hypot(mark.x / side - 0.5, mark.y / side - 0.5))
