"""Thin lines in a grey picture, told apart from spots, patches and the edges of patches."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

_SPOT_PENALTY = 1.0
_EDGE_PENALTY = 0.35


def flatten(grey: NDArray[np.uint8], inside: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Brightness against the neighbourhood's, so that a line counts alike in light and in shade.

    The result is 0 outside the field, which keeps the rim from looking like a line.
    """
    weight = inside.astype(np.float32)
    values = grey.astype(np.float32) * weight
    window = (len(grey) // 12 | 1,) * 2
    background = cv2.blur(values, window) / (cv2.blur(weight, window) + np.float32(1e-3))
    floor = np.float32(0.3 * values.sum() / max(weight.sum(), 1) + 1)
    return np.asarray((values - background) / (background + floor) * weight, np.float32)


def line_strengths(picture: NDArray[np.float32], scale: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """How much each pixel looks like the middle of a bright line, and of a dark one.

    A line curves steeply across itself and hardly at all along. A spot curves both ways, and the
    edge of a patch has a slope that the middle of a line lacks. `scale` is about half the line's
    width, in pixels.
    """
    smooth = cv2.GaussianBlur(picture, (0, 0), scale)

    def derivative(across: int, down: int, gain: float) -> NDArray[Any]:
        return cv2.Sobel(smooth, cv2.CV_32F, across, down, scale=gain * scale ** (across + down))

    fxx, fyy, fxy = derivative(2, 0, 1 / 4), derivative(0, 2, 1 / 4), derivative(1, 1, 1 / 4)
    slope = cv2.magnitude(derivative(1, 0, 1 / 8), derivative(0, 1, 1 / 8))
    mean, spread = (fxx + fyy) / 2, cv2.magnitude((fxx - fyy) / 2, fxy)
    low, high = mean - spread, mean + spread
    bright = -low - _SPOT_PENALTY * np.abs(high) - _EDGE_PENALTY * slope
    dark = high - _SPOT_PENALTY * np.abs(low) - _EDGE_PENALTY * slope
    return np.maximum(bright, 0), np.maximum(dark, 0)


def long_pieces(mask: NDArray[np.bool_], length: float) -> NDArray[np.bool_]:
    """The connected pieces of a mask that span at least `length` pixels."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    keep = np.hypot(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT]) >= length
    keep[0] = False
    return np.asarray(keep[np.asarray(labels, np.int32)])


def shrink(inside: NDArray[np.bool_], pixels: int) -> NDArray[np.bool_]:
    """A field's mask without its outermost `pixels`, where the rim would pass for a line."""
    square = np.ones((2 * pixels + 1,) * 2, np.uint8)
    eroded = cv2.erode(inside.view(np.uint8), square, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    return eroded.view(np.bool_)
