"""Separate lesions in a probability map."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Spots:
    """Connected regions, most certain first, in the map's pixels."""

    centres: NDArray[np.float64]
    """(N, 2) x and y."""
    areas: NDArray[np.int64]
    peaks: NDArray[np.float64]
    """Each region's highest probability, from 0 to 1."""

    def __len__(self) -> int:
        return len(self.areas)


def find_spots(plane: NDArray[np.uint8], level: int) -> Spots:
    """The regions of an (H, W) map that reach `level`. Cost follows their area, not the map's."""
    marked = plane >= level
    where = np.flatnonzero(marked)
    if not len(where):
        return Spots(np.empty((0, 2)), np.empty(0, np.int64), np.empty(0))
    count, regions = cv2.connectedComponents(marked.view(np.uint8))
    region = regions.ravel()[where].astype(np.intp) - 1
    areas = np.bincount(region)
    peaks = np.zeros(count - 1, np.uint8)
    np.maximum.at(peaks, region, plane.ravel()[where])
    rows, columns = np.divmod(where, plane.shape[1])
    centres = np.column_stack([np.bincount(region, axis) / areas for axis in (columns, rows)])
    order = np.lexsort((areas, peaks))[::-1]
    return Spots(centres[order], areas[order], peaks[order] / 255)
