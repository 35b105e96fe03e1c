"""The gradient wavelet of Jelinek et al. (2005), sampled on the boundary of the vessels."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

SCALE = 6.0  # the Gaussian's deviation, in pixels of a 1024 px field

_STEP_EDGE_GRADIENT = 1 / (SCALE * np.sqrt(2 * np.pi))
_MARGIN = 24  # four deviations: the picture's edge behaves like any other background
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Boundary:
    """One entry for each pixel on either side of a vessel's edge.

    Both sides are taken because a vessel one pixel wide has no gradient on its own pixels.
    """

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    modulus: NDArray[np.float32]  # 1 at the edge of a very wide vessel
    orientation: NDArray[np.float32]  # turns, from 0 to 1
    curvature: NDArray[np.float32]  # unsigned, per pixel


def boundary_of(mask: NDArray[np.bool_]) -> Boundary:
    """The wavelet's modulus, orientation and 2D curvature round an (H, W) mask."""
    padded = np.pad(mask.view(np.uint8), _MARGIN)
    edge: NDArray[Any] = cv2.morphologyEx(padded, cv2.MORPH_GRADIENT, _CROSS)
    width = padded.shape[1]
    at = np.flatnonzero(edge.view(np.bool_))
    taps = 2 * _MARGIN + 1
    smooth = cv2.GaussianBlur(padded.astype(np.float32), (taps, taps), SCALE).ravel()

    here, left, right, up, down = (smooth.take(at + step) for step in (0, -1, 1, -width, width))
    fx, fy = (right - left) / 2, (down - up) / 2
    fxx, fyy = right + left - 2 * here, down + up - 2 * here
    falling = smooth.take(at + width + 1) + smooth.take(at - width - 1)
    rising = smooth.take(at + width - 1) + smooth.take(at - width + 1)
    fxy = (falling - rising) / 4

    squared = fx * fx + fy * fy + np.float32(1e-12)
    gradient = np.sqrt(squared)
    curvature = np.abs(fxx * fy * fy - 2 * fx * fy * fxy + fyy * fx * fx) / (squared * gradient)
    rows = at // width
    return Boundary(
        rows=(rows - _MARGIN).clip(0, mask.shape[0] - 1),
        columns=(at - rows * width - _MARGIN).clip(0, mask.shape[1] - 1),
        modulus=gradient / np.float32(_STEP_EDGE_GRADIENT),
        orientation=np.arctan2(fy, fx) / np.float32(2 * np.pi) + np.float32(0.5),
        curvature=curvature,
    )


def histogram_bins(values: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """The bin of each value, among `count` equal bins from 0 to 1."""
    return np.minimum((values * count).astype(np.intp), count - 1)
