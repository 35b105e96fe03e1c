"""The eight features again, in overlapping windows across the field.

Everything is summed in cells and then over each block of cells, so that all the windows together
cost less than the whole field's features.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.vasculature.features import MODULUS_BINS, entropy
from analysis.vasculature.wavelet import SIDE, Boundary, histogram_bins, pooled

CELL = 16
GRID = SIDE // CELL
CELLS_ACROSS = 5  # a window is 80 px wide: half a disc diameter

_ORIENTATION_BINS = 12
_POOLING = 4
_BOXES = (3, 5, 9, 17)  # sides of the neighbourhoods for the dimension, in pooled pixels
_EDGE_PER_PIXEL = 0.556  # the length of edge, over all directions, for each boundary pixel
_TINY = 1e-6


def window_features(mask: NDArray[np.bool_], boundary: Boundary) -> NDArray[np.float32]:
    """(`GRID`, `GRID`, 8) features of the window round each cell of a standard mask.

    They are in the catalogue's order, and all 0 in a window without vessels.
    """
    cells = (boundary.rows // CELL * GRID + boundary.columns // CELL).astype(np.intp)

    def boundary_sum(values: NDArray[Any] | None) -> NDArray[np.float32]:
        return _windows(np.bincount(cells, values, GRID**2).reshape(GRID, GRID))

    mass = pooled(mask, _POOLING) * _POOLING**2
    area = _pooled_sum(mass)
    count, energy = boundary_sum(None), boundary_sum(boundary.modulus**2)
    perimeter = count * _EDGE_PER_PIXEL
    certainty = boundary.certainty
    bending = boundary_sum(boundary.curvature**2 * certainty)
    directions = cells * _ORIENTATION_BINS + histogram_bins(boundary.orientation, _ORIENTATION_BINS)
    histograms = np.bincount(directions, minlength=GRID**2 * _ORIENTATION_BINS)
    features = np.dstack(
        [
            area,
            perimeter,
            perimeter**2 / (area + _TINY),
            MODULUS_BINS**2 * energy / (count + _TINY),
            entropy(_windows(histograms.reshape(GRID, GRID, -1))),
            np.sqrt(np.maximum(bending, 0) / (boundary_sum(certainty) + _TINY)),
            *_dimensions(mass),
        ]
    )
    features[(area < 1) | (count < 1)] = 0
    return features.astype(np.float32)


def _dimensions(mass: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Median and end-to-end slopes. A window spans too few scales to look for a linear part."""
    pairs = [_pooled_sum(mass * cv2.boxFilter(mass, -1, (n, n), normalize=False)) for n in _BOXES]
    log_pairs, log_sides = np.log(np.maximum(pairs, _TINY)), np.log(_BOXES)
    slopes = np.diff(log_pairs, axis=0) / np.diff(log_sides)[:, None, None]
    overall = (log_pairs[-1] - log_pairs[0]) / (log_sides[-1] - log_sides[0])
    return np.median(slopes, axis=0), overall


def _pooled_sum(blocks: NDArray[Any]) -> NDArray[np.float32]:
    means = cv2.resize(blocks, (GRID, GRID), interpolation=cv2.INTER_AREA)
    return _windows(means * (CELL // _POOLING) ** 2)


def _windows(cells: NDArray[Any]) -> NDArray[Any]:
    block = (CELLS_ACROSS, CELLS_ACROSS)
    return cv2.boxFilter(
        cells.astype(np.float32), -1, block, normalize=False, borderType=cv2.BORDER_CONSTANT
    )
