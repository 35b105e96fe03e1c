"""Find the vessels in a fluorescein angiogram, leaving out leakage and the capillary background."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.vasculature.ridges import flatten, line_strengths, long_pieces, shrink

SIDE = 1024

_SCALES = (2.0, 3.0, 4.5)  # half-widths, from small arterioles to the main veins
_SURE, _POSSIBLE = 2.5, 1.0  # line strength, in units of the background's texture
_LEAST_TEXTURE = 0.004
_LEAST_LENGTH = 50
_WIDEST_VESSEL = 25
_LEAK_RISE = 0.5  # above its surround, as a share of the picture's range of brightness
_LEAST_SPAN = 60  # grey levels
_LEAST_RISE = 1.08  # a vessel is at least this much brighter than what it lies on


def segment_angiogram(grey: NDArray[np.uint8], inside: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """The vessel probability map of a (`SIDE`, `SIDE`) field."""
    picture = flatten(grey, shrink(inside, 6))
    inside = shrink(inside, 10)
    strength = np.maximum.reduce([line_strengths(picture, scale)[0] for scale in _SCALES])
    contrast = strength / _texture(picture, inside) * (inside & ~_leakage(grey))
    vessels = _grow(long_pieces(contrast > _SURE, _LEAST_LENGTH / 2), contrast > _POSSIBLE)
    vessels = long_pieces(vessels, _LEAST_LENGTH)
    soft = cv2.GaussianBlur(vessels * np.uint8(255), (0, 0), 0.8)
    return np.asarray(soft, np.uint8)


def pooled_dye(grey: NDArray[np.uint8], inside: NDArray[np.bool_], side: int) -> NDArray[Any]:
    """(side, side) log odds that a (`SIDE`, `SIDE`) field leaks there.

    New vessels soon vanish under their own leakage, so a very bright patch is the sign of them.
    """
    dark, typical, bright = np.percentile(grey[inside], [5, 50, 99.5])
    small = cv2.resize(grey, None, fx=1 / 4, fy=1 / 4, interpolation=cv2.INTER_AREA)
    probe = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_WIDEST_VESSEL // 4 + 1,) * 2)
    patches = cv2.morphologyEx(small, cv2.MORPH_OPEN, probe).astype(np.float32)
    surround = np.maximum(cv2.medianBlur(small, 51), typical)
    rise = (patches - surround) / max(bright - dark, _LEAST_SPAN)
    block = len(small) // side
    return np.asarray(12 * (rise.reshape(side, block, side, block).max(axis=(1, 3)) - _LEAK_RISE))


def _leakage(grey: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Pixels on a bright patch wider than any vessel; its shoulder curves as a line does."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.5)
    probe = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_WIDEST_VESSEL,) * 2)
    patches = cv2.morphologyEx(smooth, cv2.MORPH_OPEN, probe)
    return np.asarray(smooth < _LEAST_RISE * patches)


def _texture(picture: NDArray[np.float32], inside: NDArray[np.bool_]) -> NDArray[np.float32]:
    """The local depth of the mottling that capillaries, leakage and noise make."""
    detail = np.abs(cv2.GaussianBlur(picture, (0, 0), 2) - cv2.GaussianBlur(picture, (0, 0), 4))
    small = cv2.resize(detail, None, fx=1 / 4, fy=1 / 4, interpolation=cv2.INTER_NEAREST)
    typical = np.median(small[inside[::4, ::4]]) + _LEAST_TEXTURE
    small[~inside[::4, ::4]] = typical
    local = cv2.medianBlur(np.minimum(small / typical * 32, 255).astype(np.uint8), 31)
    return np.asarray(
        cv2.resize((local / np.float32(64) + 0.5) * typical, picture.shape), np.float32
    )


def _grow(seeds: NDArray[np.bool_], allowed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The pieces of `allowed` that hold a seed."""
    count, labels = cv2.connectedComponents(allowed.view(np.uint8))
    pieces = np.asarray(labels, np.int32)
    seeded = np.bincount(pieces[seeds], minlength=count) > 0
    return np.asarray(seeded[pieces] & allowed)
