"""The gradient wavelet of Jelinek et al. (2005), sampled on the boundary of the vessels."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 1024  # pixels across the field, as in the paper: the standard scale
SCALE = 6.0  # the Gaussian's deviation

_STEP_EDGE_GRADIENT = 1 / (SCALE * np.sqrt(2 * np.pi))
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Boundary:
    """One entry for each pixel on either side of a vessel's edge.

    Both sides are taken because a vessel one pixel wide has no gradient on its own pixels.
    """

    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    modulus: NDArray[np.float32]  # 1 at the edge of a very wide vessel
    orientation: NDArray[np.float32]  # turns, from 0 to 1
    curvature: NDArray[np.float32]  # unsigned, per pixel

    @property
    def certainty(self) -> NDArray[np.float32]:
        """The weight of each curvature: where the gradient is faint, it is mostly pixel noise."""
        return np.square(np.square(self.modulus))


def boundary_of(mask: NDArray[np.bool_]) -> Boundary:
    """The wavelet's modulus, orientation and 2D curvature round an (H, W) mask."""
    edge: NDArray[Any] = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, _CROSS)
    rows, columns = np.divmod(np.flatnonzero(edge.view(np.bool_)).astype(np.int32), mask.shape[1])
    smooth = _smooth_at_half_size(mask)
    width = smooth.shape[1]
    at = (((rows >> 1) + 1) * width + (columns >> 1) + 1).astype(np.intp)

    here, left, right, up, down = (smooth.take(at + step) for step in (0, -1, 1, -width, width))
    fxx, fyy = (right + left - 2 * here) / 4, (down + up - 2 * here) / 4
    falling = smooth.take(at + width + 1) + smooth.take(at - width - 1)
    rising = smooth.take(at + width - 1) + smooth.take(at - width + 1)
    fxy = (falling - rising) / 16
    # Each pixel lies half a pixel from the middle of its block, where the derivatives were taken.
    dx, dy = ((index & 1).astype(np.float32) - 0.5 for index in (columns, rows))
    fx, fy = (right - left) / 4 + fxx * dx + fxy * dy, (down - up) / 4 + fxy * dx + fyy * dy

    squared = fx * fx + fy * fy + np.float32(1e-12)
    gradient = np.sqrt(squared)
    return Boundary(
        rows=rows,
        columns=columns,
        modulus=gradient / np.float32(_STEP_EDGE_GRADIENT),
        orientation=np.arctan2(fy, fx) / np.float32(2 * np.pi) + np.float32(0.5),
        curvature=np.abs(fxx * fy * fy - 2 * fx * fy * fxy + fyy * fx * fx) / (squared * gradient),
    )


def pooled(mask: NDArray[np.bool_], block: int) -> NDArray[np.float32]:
    """The share of vessel in each `block`×`block` square of a mask."""
    whole = np.pad(mask.view(np.uint8), [(0, -side % block) for side in mask.shape])
    whole *= block**2
    counts = cv2.resize(whole, None, fx=1 / block, fy=1 / block, interpolation=cv2.INTER_AREA)
    return np.multiply(counts, 1 / block**2, dtype=np.float32)


def _smooth_at_half_size(mask: NDArray[np.bool_]) -> NDArray[Any]:
    """With a border of one block. So wide a Gaussian loses nothing at an eighth of the cost."""
    blocks = np.pad(pooled(mask, 2), 1)
    return cv2.GaussianBlur(blocks, (0, 0), SCALE / 2, borderType=cv2.BORDER_CONSTANT)


def histogram_bins(values: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """The bin of each value, among `count` equal bins from 0 to 1."""
    return np.minimum((values * count).astype(np.intp), count - 1)
