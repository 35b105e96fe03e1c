"""Notices a caption that runs over the retina: a row of thin marks in a printer's colours."""

import cv2
import numpy as np
from numpy.typing import NDArray

_SIDE = 1400  # lengths below are in pixels of a picture no larger than this
_STROKE = np.ones((11, 11), np.uint8)
_HEIGHTS = range(6, 70)
_LEAST_CONTRAST = 70
_LEAST_LETTERS = 3


def has_lettering(pixels: NDArray[np.uint8]) -> bool:
    """`pixels` is (H, W, 3) RGB."""
    shrink = min(1.0, _SIDE / max(pixels.shape[:2]))
    small = cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    _, _, boxes, _ = cv2.connectedComponentsWithStats(_ink(np.asarray(small)).astype(np.uint8))
    marks = [box[:4] for box in boxes[1:].tolist() if box[3] in _HEIGHTS]
    if not marks:
        return False
    left, top, width, height = np.array(sorted(marks, key=lambda box: box[1])[:2000]).T
    foot, size = top + height, height[:, None]
    on_one_line = (abs(foot - foot[:, None]) <= 0.15 * size) & (abs(height - size) <= 0.4 * size)
    near = abs(left - left[:, None]) <= 5 * size
    letters = np.maximum(1, width // height)  # small ones run together
    return bool((((on_one_line & near) * letters).sum(axis=1) >= _LEAST_LETTERS).any())


def _ink(pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Thin strokes that are brighter, greener or darker than anything in a retina."""
    lighter = cv2.morphologyEx(pixels, cv2.MORPH_TOPHAT, _STROKE)
    darker = cv2.morphologyEx(pixels, cv2.MORPH_BLACKHAT, _STROKE)
    bright = ((lighter > _LEAST_CONTRAST) & (pixels > 200))[..., 1:].any(axis=2)
    green = (lighter[..., 1] > _LEAST_CONTRAST) & (pixels[..., 1] > pixels[..., 0])
    black = (darker[..., 0] > _LEAST_CONTRAST) & (darker[..., 0] > pixels[..., 0])
    return np.asarray(bright | green | black)
