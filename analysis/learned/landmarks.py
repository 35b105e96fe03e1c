"""Disc, fovea and centring, from the network's heat maps."""

import numpy as np
from numpy.typing import NDArray

_REACH = 4  # heat-map cells round the highest


def peak(heat: NDArray[np.float32]) -> tuple[float, float, float]:
    """The x and y of a heat map's peak, in units of its side, and the peak's height."""
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    height = float(heat[row, column])
    rows, columns = np.indices(heat.shape)
    near = (abs(rows - row) <= _REACH) & (abs(columns - column) <= _REACH)
    weights = np.maximum(heat[near] - height / 2, 0) + 1e-12
    x, y = (np.average(axis[near] + 0.5, weights=weights) / len(heat) for axis in (columns, rows))
    return float(x), float(y), height
