"""Keeps the retina of a photograph and nothing else: no tags, and no text beside the field."""

from io import BytesIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from analysis import reading
from analysis.field_of_view import find_field_of_view
from screening.integrations.research.lettering import has_lettering

_SIDE = 512
_REACH = 0.99  # of the field's radius
_STROKE = 0.06  # of the radius; anything thinner that sticks out of the retina is lettering
_LEAST_SURROUND = 0.02  # of the picture
_LEAST_RETINA = 0.25  # of the field's circle


class NoField(ValueError):
    """Retina cannot be told from surround, so there is no knowing where text might be."""


class Lettered(ValueError):
    """Text is printed on the retina itself, where blanking it would forge the picture."""


def retina_only(original: bytes) -> bytes:
    """An upright JPEG of the same size, black outside the field."""
    pixels = reading.read(original).pixels
    kept = np.asarray(cv2.bitwise_and(pixels, pixels, mask=_retina(pixels)), np.uint8)
    if has_lettering(kept):
        raise Lettered
    buffer = BytesIO()
    Image.fromarray(kept).save(buffer, "JPEG", quality=95, subsampling=0)
    return buffer.getvalue()


def _retina(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """(H, W), non-zero on the retina.

    The circle alone is not enough: cameras cut it flat and write in the bars that this leaves.
    """
    scale = max(1.0, max(pixels.shape[:2]) / _SIDE)
    small = np.asarray(cv2.resize(pixels, None, fx=1 / scale, fy=1 / scale), np.uint8)
    field = find_field_of_view(small)
    if field is None:
        raise NoField
    rows, columns = np.ogrid[: small.shape[0], : small.shape[1]]
    inside = np.hypot(columns - field.x, rows - field.y) < _REACH * field.radius
    outline = _outline(small, inside, max(3, round(_STROKE * field.radius) | 1))
    area = cv2.contourArea(outline)
    if not _LEAST_RETINA * np.pi * field.radius**2 < area < (1 - _LEAST_SURROUND) * inside.size:
        raise NoField
    mask = np.zeros(pixels.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, np.rint((outline + 0.5) * scale - 0.5).astype(np.int32), 255)
    return mask


def _outline(small: NDArray[np.uint8], inside: NDArray[np.bool_], stroke: int) -> NDArray[np.int32]:
    """The hull of the largest coloured region. Surrounds and banners are black, grey or white."""
    red, green, blue = cv2.split(small.astype(np.int16))
    warm = np.maximum(red, green) - np.minimum(np.minimum(red, green), blue)
    level = np.clip(0.08 * np.median(warm[inside]), 2, 8)
    disk = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (stroke, stroke))
    coloured = cv2.morphologyEx(((warm > level) & inside).astype(np.uint8), cv2.MORPH_OPEN, disk)
    regions, _ = cv2.findContours(coloured, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not regions:
        raise NoField
    return np.asarray(cv2.convexHull(max(regions, key=cv2.contourArea)), np.int32)
