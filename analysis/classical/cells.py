"""The coarse grid on which the disc and the side of the eye are judged."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.retina import Plane, Retina, shrunk, smooth

CELL = 8  # pixels

Cells = NDArray[Any]


def trunk_directions(retina: Retina, vessels: Plane) -> list[Cells]:
    """How much thick vessel each cell has, how upright that is, and how slanted."""
    trunks = smooth(shrunk(vessels * np.clip(-retina.green, 0, 2), 2), 1.2)
    dx, dy = cv2.Sobel(trunks, -1, 1, 0), cv2.Sobel(trunks, -1, 0, 1)
    tensor = [shrunk(part, CELL // 2) for part in (dx**2 + dy**2, dx**2 - dy**2, 2 * dx * dy)]
    return [part / (tensor[0].mean() + 1e-6) for part in tensor]


def blurred(cells: Cells, across: float, down: float) -> Cells:
    return cv2.GaussianBlur(cells, (0, 0), across, sigmaY=down, borderType=cv2.BORDER_REPLICATE)
