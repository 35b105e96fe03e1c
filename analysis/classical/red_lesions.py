"""Where microaneurysms and haemorrhages may be: subtract the vessels, then match a filter."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.anatomy import Anatomy
from analysis.classical.candidates import peaks
from analysis.classical.retina import Plane, smooth

_ORIENTATIONS = 12
_MOST_DOTS, _MOST_BLOTS = 70, 30


def red_candidates(anatomy: Anatomy) -> NDArray[np.intp]:
    """(N, 2) x and y of the best matches to a small and to a large dark Gaussian."""
    darkness = -anatomy.retina.green
    dots = smooth(subtract_vessels(darkness, 11), 1)
    blots = smooth(subtract_vessels(np.maximum(darkness, 0), 37), 2.5)
    return np.vstack(
        [
            peaks(dots, anatomy.searchable & (darkness > 0), 3, _MOST_DOTS),
            peaks(blots, anatomy.searchable, 7, _MOST_BLOTS),
        ]
    )


def subtract_vessels(darkness: Plane, length: int) -> Plane:
    """What is left once everything that holds a straight line of this length is taken away.

    Subtracting the perceptron's map would also remove the lesions it mistakes for vessels.
    """
    levels = np.clip(64 + 48 * darkness, 0, 255).astype(np.uint8)
    vessels = np.zeros_like(levels)
    for line in _lines(length):
        np.maximum(vessels, cv2.morphologyEx(levels, cv2.MORPH_OPEN, line), out=vessels)
    return cv2.subtract(levels, vessels).astype(np.float32) / 48


@cache
def _lines(length: int) -> list[NDArray[Any]]:
    half = length // 2
    steps = np.linspace(-half, half, length)
    lines = []
    for angle in np.linspace(0, np.pi, _ORIENTATIONS, endpoint=False):
        line = np.zeros((length, length), np.uint8)
        rows, columns = (np.round(steps * f(angle)).astype(int) + half for f in (np.sin, np.cos))
        line[rows, columns] = 1
        lines.append(line)
    return lines
