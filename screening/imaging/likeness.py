"""A 256-bit hash of a picture that survives re-encoding and resizing, but not a retake.

It keeps the signs of the middle frequencies of the picture's centre. Lower ones are the field's
round outline, which every photograph shares; higher ones are what compression changes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SIDE = 96
_BAND = slice(12, 28)
_FAINTEST = 0.25  # grey levels; below this the signs are noise
_MOST_DIFFERENT_BITS = 16


def likeness(pixels: NDArray[Any]) -> str:
    """Hexadecimal, from (H, W, 3) RGB pixels; empty for a picture with no detail to go by."""
    import cv2
    import numpy as np
    from PIL import Image

    height, width = pixels.shape[:2]
    reach = 0.3 * min(height, width)
    if 2 * reach < _SIDE:
        return ""
    # Rounding the box to whole pixels would shift the phases of a small copy.
    box = (width / 2 - reach, height / 2 - reach, width / 2 + reach, height / 2 + reach)
    grey = Image.fromarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)).convert("F")
    centre = grey.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, box)
    band = cv2.dct(np.asarray(centre))[_BAND, _BAND]
    if np.median(np.abs(band)) < _FAINTEST:
        return ""
    return np.packbits(band > 0).tobytes().hex()


def same_picture(one: str, other: str) -> bool:
    if not (one and other):
        return False
    return (int(one, 16) ^ int(other, 16)).bit_count() <= _MOST_DIFFERENT_BITS
