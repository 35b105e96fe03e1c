"""Where microaneurysms and haemorrhages may be: subtract the vessels, then match a filter."""

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.anatomy import Anatomy
from analysis.classical.candidates import peaks
from analysis.classical.retina import Plane, line_steps, smooth

_FOVEA_RADIUS = 12  # pixels; the fovea is itself a dark blot
_MOST_DOTS, _MOST_BLOTS = 70, 30


def red_candidates(anatomy: Anatomy) -> NDArray[np.intp]:
    """(N, 2) x and y of the best matches to a small and to a large dark Gaussian."""
    darkness = -anatomy.retina.green
    dots = smooth(subtract_vessels(darkness, 11), 1)
    blots = smooth(subtract_vessels(np.maximum(darkness, 0), 37), 2.5)
    off_fovea = anatomy.searchable.astype(np.uint8)
    if fovea := anatomy.fovea:
        cv2.circle(off_fovea, (round(fovea.x), round(fovea.y)), _FOVEA_RADIUS, 0, cv2.FILLED)
    return np.vstack(
        [
            peaks(dots, anatomy.searchable & (darkness > 0), 3, _MOST_DOTS),
            peaks(blots, off_fovea > 0, 7, _MOST_BLOTS),
        ]
    )


def subtract_vessels(darkness: Plane, length: int) -> Plane:
    """What is left once everything that holds a straight line of this length is taken away.

    Subtracting the perceptron's map would also remove the lesions it mistakes for vessels.
    """
    levels = np.clip(64 + 48 * darkness, 0, 255).astype(np.uint8)
    vessels = np.zeros_like(levels)
    for rows, columns in line_steps(length // 2):
        line = np.zeros((length, length), np.uint8)
        line[rows, columns] = 1
        np.maximum(vessels, cv2.morphologyEx(levels, cv2.MORPH_OPEN, line), out=vessels)
    return cv2.subtract(levels, vessels).astype(np.float32) / 48
