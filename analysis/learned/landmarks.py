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
_DISC_TO_FOVEA = 5.0  # disc radii, in most eyes
_CENTRED = 0.25  # of the side


@dataclass(frozen=True)
class Landmarks:
    disc: Circle | None
    fovea: Point | None
    certainty: tuple[float, float]
    """The heights of the disc's and the fovea's peaks."""
    side: int

    @classmethod
    def of(cls, outputs: Outputs) -> Self:
        side = outputs.maps.shape[1]
        (disc, disc_height), (fovea, fovea_height) = (
            _mark(heat, side) for heat in outputs.landmarks
        )
        circle = None
        if disc:
            radius = _disc_radius(outputs.maps[MAPS.index("optic_disc")], disc, fovea)
            circle = Circle(disc.x, disc.y, radius)
        return cls(circle, fovea, (disc_height, fovea_height), side)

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
    rows, columns = np.indices(heat.shape)
    near = (abs(rows - row) <= _REACH) & (abs(columns - column) <= _REACH)
    weights = np.maximum(heat[near] - height / 2, 0) + 1e-12
    x, y = (np.average(axis[near] + 0.5, weights=weights) / len(heat) for axis in (columns, rows))
    return float(x), float(y), height


def _mark(heat: NDArray[np.float32], side: int) -> tuple[Point | None, float]:
    x, y, height = peak(heat)
    return Point(x * side - 0.5, y * side - 0.5) if height >= SURE else None, height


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
