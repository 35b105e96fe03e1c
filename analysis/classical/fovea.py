"""The fovea, by correlation. Pixels are the retina's."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.retina import DISC_RADIUS, SIDE, Plane, Retina, paper_pixels, shrunk, smooth
from analysis.result import Circle, Eye, Point

_SHRINK = 4
_FOVEA_DISTANCE = 5 * DISC_RADIUS  # 2.5 disc diameters
_LEAST_CORRELATION = 0.5


def find_fovea(retina: Retina, vessels: Plane, disc: Circle, eye: Eye) -> Point | None:
    """The best match to an inverted Gaussian about 2.5 disc diameters from the disc.

    In an upright photograph of a right eye, the fovea lies left of the disc.
    """
    intensity = cv2.transform(retina.colour, np.array([[0.4, 0.6, 0]]))
    unveined = cv2.morphologyEx(intensity, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    level = np.minimum(unveined, retina.background[..., :2].mean(axis=2, dtype=np.float32) * 1.05)
    small = smooth(shrunk(level, _SHRINK), 1)
    correlation = _correlation(small)
    rows, columns = (np.mgrid[: SIDE // _SHRINK, : SIDE // _SHRINK] + 0.5) * _SHRINK
    across, down = columns - disc.x, rows - disc.y
    expected = np.exp(
        -(((np.hypot(across, down) - _FOVEA_DISTANCE) / (1.3 * DISC_RADIUS)) ** 2) / 2
        - (((down - 0.5 * DISC_RADIUS) / (1.5 * DISC_RADIUS)) ** 2) / 2
    )
    hollow = np.clip(1 - smooth(small, 3) / (smooth(small, 14) + 1), 0, 0.15)
    avascular = np.exp(-8 * smooth(shrunk(vessels, _SHRINK), 7))
    possible = (
        (correlation > _LEAST_CORRELATION) & (shrunk(retina.depth, _SHRINK) > 8) & (expected > 0.05)
    )
    score = (
        possible
        * (across < 0 if eye == "R" else across > 0)
        * correlation
        * expected
        * avascular
        * (hollow + 0.02)
    )
    _, peak, _, (x, y) = cv2.minMaxLoc(score)
    return Point((x + 0.5) * _SHRINK - 0.5, (y + 0.5) * _SHRINK - 0.5) if peak > 0 else None


def _correlation(small: NDArray[Any]) -> NDArray[Any]:
    """The template has the paper's σ but twice its width, to take in the macula's bright ring."""
    half = paper_pixels(40) // _SHRINK
    bell = cv2.getGaussianKernel(2 * half + 1, paper_pixels(22) / _SHRINK, cv2.CV_32F)
    padded = np.pad(small, half, mode="edge")
    return cv2.matchTemplate(padded, -(bell @ bell.T) / bell.max() ** 2, cv2.TM_CCOEFF_NORMED)
