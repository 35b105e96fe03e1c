"""Where to look for new vessels: windows whose features are those of a fine, looping tangle."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.field_of_view import FieldOfView
from analysis.odds import log_odds, probability
from analysis.result import Circle, NewVesselRegion
from analysis.vasculature.wavelet import SIDE
from analysis.vasculature.windows import CELL, CELLS_ACROSS, GRID

MAP_SIDE = 256
MOST_REGIONS = 5

_LEAST_PERIMETER = 250  # pixels in a window: one vessel that crosses it gives 160
_NO_TANGLE = -30.0
_SHAPE_ODDS = 1.0
_SIGHTING_LEVEL = 0.7
_DISC_REACH = 3  # radii: new vessels within a diameter of the disc's edge count as on the disc


@dataclass(frozen=True)
class TangleModel:
    """A linear model of a window's log features, and the level few healthy eyes pass anywhere."""

    weights: list[float]
    bias: float
    level: float

    def tangle(self, windows: NDArray[np.float32]) -> NDArray[np.float32]:
        """(`GRID`, `GRID`) log odds of a tangle; above 0 is past the level."""
        odds = model_inputs(windows) @ np.array(self.weights, np.float32) + self.bias - self.level
        odds = np.where(has_vessels(windows), odds, _NO_TANGLE)
        return np.asarray(odds, np.float32)


def with_sighting(
    tangle: NDArray[np.float32], sighting: NDArray[np.uint8], proliferative_score: float
) -> NDArray[np.float32]:
    """Log odds from an engine's own square map of new vessels, which then counts for most.

    A tangled shape adds to them, since haemorrhage makes one too and it cannot stand alone. In an
    eye that looks proliferative as a whole, a fainter sighting is enough.
    """
    cells = cv2.resize(sighting, (GRID, GRID), interpolation=cv2.INTER_AREA) / 255
    seen = log_odds(cells, 1 / 255) + log_odds(proliferative_score, 0.01) / 2
    return np.asarray(seen + _SHAPE_ODDS * probability(tangle) - _SIGHTING_LEVEL, np.float32)


def model_inputs(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """Features as the linear models take them."""
    return np.log(np.maximum(features, np.float32(1e-3)))


def has_vessels(windows: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Which windows hold enough vessel to have a shape."""
    return windows[..., 1] >= _LEAST_PERIMETER


def probability_map(tangle: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Log odds for each window as a smooth square map, in which marked windows show whole."""
    spread = cv2.dilate(tangle, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3)))
    smooth = cv2.resize(probability(spread), (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_LINEAR)
    return np.asarray(np.rint(255 * smooth), np.uint8)


def regions(
    tangle: NDArray[np.float32], field: FieldOfView, disc: Circle | None
) -> tuple[NewVesselRegion, ...]:
    """A circle round each group of windows past the level, the most tangled first."""
    count, labels = cv2.connectedComponents(
        cv2.dilate((tangle > 0).view(np.uint8), np.ones((3, 3)))
    )
    found = []
    for label in range(1, count):
        rows, columns = np.nonzero((labels == label) & (tangle > 0))
        (column, row), reach = cv2.minEnclosingCircle(
            np.column_stack([columns, rows]).astype(np.float32)
        )
        x, y = field.to_original(column, row, GRID)
        near = disc is not None and np.hypot(x - disc.x, y - disc.y) <= _DISC_REACH * disc.radius
        found.append(
            NewVesselRegion(
                x=round(x, 1),
                y=round(y, 1),
                radius=round((reach + CELLS_ACROSS / 2) * CELL * field.pixel_size(SIDE), 1),
                score=round(float(probability(tangle[rows, columns].max())), 3),
                on_disc=bool(near),
            )
        )
    return tuple(sorted(found, key=lambda region: -region.score)[:MOST_REGIONS])
