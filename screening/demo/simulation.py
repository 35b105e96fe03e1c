"""Simulated photographs: one healthy retina, with lesions painted on it.

The retina is scikit-image's, a left eye by Mikael Häggström (CC0). Nothing here is real disease.
"""

from collections.abc import Iterator
from functools import cache
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from screening.demo.history.pool import Look

Pixels = NDArray[np.float32]
Point = NDArray[Any]

_SIDE, _RADIUS = 1411, 672
_CENTRE, _FOVEA, _DISC = np.array([705, 705]), np.array([706, 700]), np.array([222, 648])
_SPECKS = ((1196, 1086, 10), (261, 1076, 20), (886, 986, 8))
_PIGMENT = ((283, 735, 24), (316, 655, 17), (311, 600, 15), (333, 652, 11), (309, 695, 12))
# What each lets through of the red, green and blue behind it.
_BLOOD, _NEW_VESSEL = (0.78, 0.44, 0.56), (0.84, 0.42, 0.55)
_EXUDATE, _COTTON_WOOL = (255, 205, 105), (250, 190, 150)
# Microaneurysms, haemorrhages, groups of exudates and cotton wool spots.
_LESIONS = {
    Look.MILD: (5, 0, 0, 0),
    Look.MACULOPATHY: (6, 0, 0, 0),
    Look.MODERATE: (22, 9, 2, 1),
    Look.SEVERE: (60, 95, 3, 5),
    Look.PROLIFERATIVE: (50, 45, 3, 3),
}


def simulate(look: Look, eye: str, seed: int) -> bytes:
    """A macula-centred JPEG, marked as simulated in its corner and in its comment."""
    random, pixels = np.random.default_rng(seed), _retina().copy()
    _paint(pixels, look, random)
    turn = cv2.getRotationMatrix2D((705, 705), random.uniform(-4, 4), random.uniform(1, 1.04))
    pixels = np.asarray(cv2.warpAffine(pixels, turn, (_SIDE, _SIDE), flags=cv2.INTER_CUBIC))
    tint = random.uniform((1.1, 1, 1.15), (1.7, 1.08, 1.35)).astype(np.float32)
    pixels = 245 * (pixels.clip(0) / 255) ** tint
    if look is Look.POOR:
        pixels = cv2.GaussianBlur(pixels, (0, 0), 16) * (0.22 if seed % 2 else 0.8)
    pixels += random.standard_normal((_SIDE, _SIDE, 1), np.float32) * 1.2
    aperture = cv2.circle(np.zeros((_SIDE, _SIDE), np.uint8), (705, 705), _RADIUS, 255, -1, 16)
    pixels *= aperture[..., None] / np.float32(255)
    picture = Image.fromarray(pixels[:, :: 1 if eye == "L" else -1].clip(0, 255).astype(np.uint8))
    ImageDraw.Draw(picture).text((56, _SIDE - 92), "SIMULATED", "#999", ImageFont.load_default(34))
    buffer = BytesIO()
    picture.save(buffer, "JPEG", quality=92, comment="Simulated. Not a real patient.")
    return buffer.getvalue()


@cache
def _retina() -> Pixels:
    """Without its harmless pigment and specks, which look like lesions."""
    from skimage.data import retina

    spots = np.zeros((_SIDE, _SIDE), np.uint8)
    for x, y, radius in (*_PIGMENT, *_SPECKS):
        cv2.circle(spots, (x, y), radius, 255, -1)
    return cv2.inpaint(retina(), spots, 7, cv2.INPAINT_TELEA).astype(np.float32)


def _paint(pixels: Pixels, look: Look, random: np.random.Generator) -> None:
    dots, blots, groups, wool = _LESIONS.get(look, (0, 0, 0, 0))
    for place in _places(random, dots, 460):
        _stain(pixels, place, _blob(random, random.uniform(3, 4.6), 0.06), _BLOOD, 0.8)
    for place in _places(random, blots, 630):
        shape = _blob(random, 6 + random.gamma(2, 2.6), 0.25)
        _stain(pixels, place, shape, _BLOOD, random.uniform(0.65, 0.95))
    for place in _places(random, wool, 520):
        _cover(pixels, place, _blob(random, random.uniform(17, 26), 0.2, blur=7), _COTTON_WOOL, 0.7)
    centres = [_FOVEA + _around(random, 110, 130)] if look is Look.MACULOPATHY else []
    for centre in [*centres, *(_FOVEA + _around(random, 290, 350, 1.9) for _ in range(groups))]:
        for _ in range(26):
            shape = _blob(random, 2 + random.gamma(1.6, 1.4), 0.3)
            _cover(
                pixels, centre + _around(random, 12, 62), shape, _EXUDATE, random.uniform(0.5, 1)
            )
    if look is Look.FAINT:
        _stain(
            pixels, _FOVEA + _around(random, 480, 560, 1.5), _blob(random, 13, 0.2, 5), _BLOOD, 0.16
        )
    if look is Look.PROLIFERATIVE:
        _stain(pixels, _DISC + np.array([30, 0]), _frond(random), _NEW_VESSEL, 0.9)
        pool = _blob(random, 95, 0.06, blur=2.5)
        pool[: len(pool) // 2] = 0  # blood in front of the retina settles with a level top
        _stain(pixels, _FOVEA + np.array([random.uniform(-120, 60), 300]), pool, _BLOOD, 1.15)


def _places(random: np.random.Generator, count: int, reach: float) -> Iterator[Point]:
    while count:
        place = _CENTRE + _around(random, 90, reach)
        if np.hypot(*(place - _DISC)) > 140:
            count -= 1
            yield place


def _around(random: np.random.Generator, near: float, far: float, arc: float = np.pi) -> Point:
    """An offset within `arc` radians of the direction away from the disc."""
    angle, distance = random.uniform(-arc, arc), np.sqrt(random.uniform(near**2, far**2))
    return distance * np.array([np.cos(angle), np.sin(angle)])


def _blob(random: np.random.Generator, radius: float, ragged: float, blur: float = 0) -> Pixels:
    """A soft, uneven spot from 0 to 1, in the middle of a square."""
    blur = blur or 0.7 + radius / 8
    reach = int(1.9 * radius + 3 * blur)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    waves = sum(np.sin(n * np.arctan2(y, x) + random.uniform(0, 7)) / n for n in range(2, 7))
    inside = np.hypot(x, y) < radius * (1 + ragged * waves)
    return np.asarray(cv2.GaussianBlur(inside.astype(np.float32), (0, 0), blur), np.float32)


def _frond(random: np.random.Generator) -> Pixels:
    """Fine vessels that wander and loop."""
    canvas = np.zeros((340, 340), np.uint8)
    for _ in range(30):
        turning = np.convolve(random.normal(0, 0.5, 75), np.ones(5) / 3, "same")
        heading = random.uniform(0, 7) + turning.cumsum()
        path = 170 + _around(random, 0, 60) + 2 * np.c_[np.cos(heading), np.sin(heading)].cumsum(0)
        cv2.polylines(canvas, [path.astype(np.int32)], False, 255, 2, cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(canvas / np.float32(255), (0, 0), 1), np.float32)


def _patch(pixels: Pixels, place: Point, shape: Pixels) -> tuple[Pixels, Pixels]:
    """The pixels under a shape put at this place, and the part of it that is in the picture."""
    left, top = np.clip(place - len(shape) // 2, 0, _SIDE).astype(int)
    under = pixels[top : top + len(shape), left : left + len(shape)]
    return under, shape[: under.shape[0], : under.shape[1], None]


def _stain(pixels: Pixels, place: Point, shape: Pixels, passes: Any, strength: float) -> None:
    under, amount = _patch(pixels, place, shape)
    under *= np.float32(passes) ** (strength * amount)


def _cover(pixels: Pixels, place: Point, shape: Pixels, colour: Any, strength: float) -> None:
    under, amount = _patch(pixels, place, shape)
    under += (np.float32(colour) - under) * strength * amount
