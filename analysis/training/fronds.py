"""Drawn stand-ins for new vessels, since no public photograph has its own outlined."""

import cv2
import numpy as np
from numpy.typing import NDArray


def draw_frond(canvas: NDArray[np.uint8], x: int, y: int, random: np.random.Generator) -> None:
    """Fine vessels that wander and loop round a point of a 1024 px mask, in place."""
    reach = random.uniform(25, 55)
    for _ in range(random.integers(3, 8)):
        steps = int(reach * random.uniform(0.5, 1.4))
        turning = np.convolve(random.normal(0, 0.55, steps), np.ones(4) / 3, "same")
        headings = random.uniform(0, 2 * np.pi) + turning.cumsum()
        path = 2 * np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(axis=0)
        path += random.normal((x, y), reach / 3) - path.mean(axis=0)
        cv2.polylines(canvas, [path.astype(np.int32)], False, 1, int(random.integers(2, 4)))
