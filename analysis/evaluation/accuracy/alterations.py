"""Copies of a photograph that must keep its verdict, and spoiled ones that must not be normal.

Nothing here is shared with training, so no engine has been taught these very pictures.
"""

from collections.abc import Callable
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageOps

from analysis.field_of_view import FieldOfView

Pixels = NDArray[np.uint8]

_LARGE = 900  # pixels on the shorter side
_GAMMA = 2.2


def encoded(picture: Image.Image, quality: int | None = None) -> bytes:
    """A file's bytes: JPEG at that quality, or else lossless."""
    file = BytesIO()
    picture.save(file, "JPEG" if quality else "BMP", quality=quality)
    return file.getvalue()


def _halved(picture: Image.Image) -> bytes | None:
    if min(picture.size) < _LARGE:
        return None
    size = picture.width // 2, picture.height // 2
    return encoded(picture.resize(size, Image.Resampling.LANCZOS), 95)


def _cropped(picture: Image.Image) -> bytes:
    """To the rows and columns that hold retina, leaving no margin."""
    red = np.asarray(picture.getchannel("R"))
    lit = red > 0.2 * np.percentile(red[::8, ::8], 80)
    rows, columns = (np.flatnonzero(lit.mean(axis) > 0.02).tolist() for axis in (1, 0))
    if rows and columns:
        picture = picture.crop((columns[0], rows[0], columns[-1] + 1, rows[-1] + 1))
    return encoded(picture)


COPIES: dict[str, Callable[[Image.Image], bytes | None]] = {
    "resaved": lambda picture: encoded(picture, 85),
    "halved": _halved,
    "mirrored": lambda picture: encoded(ImageOps.mirror(picture)),
    "cropped": _cropped,
}


def _blurred(pixels: Pixels, field: FieldOfView, random: Generator) -> NDArray[Any]:
    """A defocused lens spreads each point over a disc, here two to five main vessels wide."""
    width = 2 * round(field.radius * random.uniform(0.02, 0.05)) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width)).astype(np.float32)
    return cv2.filter2D(pixels, -1, disc / disc.sum())


def _darkened(pixels: Pixels, field: FieldOfView, random: Generator) -> NDArray[Any]:
    """Five to seven stops too little light, with the sensor's noise."""
    gain = 2 ** (-random.uniform(5, 7) / _GAMMA)
    return pixels * np.float32(gain) + random.standard_normal(pixels.shape, np.float32)


def _glared(pixels: Pixels, field: FieldOfView, random: Generator) -> NDArray[Any]:
    """A flare with a white core and a long tail."""
    places = _places(pixels, field)
    centre = random.uniform(0, 0.5) * np.exp(2j * np.pi * random.random())
    flare = 1.1 / (1 + (np.abs(places - centre) / random.uniform(0.4, 0.7)) ** 3)
    return pixels + (255 - pixels) * (flare.clip(0, 1) * (np.abs(places) < 1))[..., None]


def _half_shadowed(pixels: Pixels, field: FieldOfView, random: Generator) -> NDArray[Any]:
    along = (_places(pixels, field) * np.exp(2j * np.pi * random.random())).real
    shade = (1 + np.tanh(along / random.uniform(0.04, 0.2))) / 2
    return pixels * (1 - random.uniform(0.85, 0.97) * shade)[..., None]


def _places(pixels: Pixels, field: FieldOfView) -> NDArray[Any]:
    """Each pixel as a complex number, with the field as the unit circle."""
    rows, columns = np.ogrid[: pixels.shape[0], : pixels.shape[1]]
    return np.asarray((columns - field.x + 1j * (rows - field.y)) / field.radius)


SPOILERS: dict[str, Callable[[Pixels, FieldOfView, Generator], NDArray[Any]]] = {
    "blurred": _blurred,
    "darkened": _darkened,
    "glared": _glared,
    "half_shadowed": _half_shadowed,
}
