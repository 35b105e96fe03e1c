"""Spoil a photograph past grading, in a known way, to teach the causes of poor quality."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from analysis.training.cameras import Picture, blurred, grid, shaded, veiled


def _blur(picture: Picture, rng: Generator) -> Picture:
    """Defocus, movement, or the veil of a cataract."""
    kind = rng.random()
    if kind < 0.6:
        return blurred(picture, np.exp(rng.uniform(np.log(0.0042), np.log(0.025))))
    if kind < 0.75:
        length = round(len(picture) * rng.uniform(0.025, 0.06))
        return cv2.blur(picture, (length, 3) if rng.random() < 0.5 else (3, length))
    colour = np.median(picture[::16, ::16].reshape(-1, 3), axis=0) + rng.uniform(0, 70)
    cover = np.full((8, 8), rng.uniform(0.65, 0.9))
    return veiled(blurred(picture, rng.uniform(0.002, 0.007)), cover, colour)


def _darken(picture: Picture, rng: Generator) -> Picture:
    green = max(float(np.median(picture[::16, ::16, 1])), 1)
    return cv2.convertScaleAbs(picture, alpha=min(0.33, rng.uniform(2, 19) / green))


def _glare(picture: Picture, rng: Generator) -> Picture:
    """Overexposure of everything, a fog from one side, or a flare over much of the field."""
    if rng.random() < 0.2:
        green = max(float(np.median(picture[::16, ::16, 1])), 1)
        lift = rng.uniform(0, 150)
        return cv2.convertScaleAbs(picture, alpha=(rng.uniform(245, 330) - lift) / green, beta=lift)
    x, y = grid(128)
    if rng.random() < 0.3:
        along, across = _turned(x, y, rng)
        depth = along + rng.uniform(-0.1, 0.35) + rng.uniform(-0.5, 0.4) * across**2
        fog = np.clip(0.5 + depth / rng.uniform(0.3, 1), 0, 1) * rng.uniform(0.88, 1)
        return veiled(picture, fog, rng.uniform(110, 240) * rng.uniform((0.75, 0.8, 0.6), 1.05))
    centre = rng.normal(0, 0.28, 2)
    away = np.hypot(x - centre[0], (y - centre[1]) * rng.uniform(0.75, 1.3))
    flare = np.exp(-((away / rng.uniform(0.3, 0.95)) ** rng.choice([2, 2, 4, 20])))
    colour = rng.uniform((235, 220, 190), 255)
    if rng.random() < 0.5:
        return veiled(picture, np.clip(flare * rng.uniform(0.8, 1.4), 0, 1), colour)
    light = np.clip(flare[..., None] * colour * rng.uniform(0.7, 1.4), 0, 255).astype(np.uint8)
    return cv2.add(picture, cv2.resize(light, picture.shape[:2]))


def _shadow(picture: Picture, rng: Generator) -> Picture:
    """A lid hides a third of the field or more, or a small pupil hides its middle."""
    x, y = grid(256)
    along, across = _turned(x, y, rng)
    if rng.random() < 0.35:
        away = np.hypot(along - rng.uniform(0, 0.25), across * rng.uniform(0.7, 1))
        blot = np.exp(-((away / rng.uniform(0.4, 0.7)) ** rng.uniform(3, 8))) * rng.uniform(0.88, 1)
        return veiled(picture, blot, rng.uniform(5, 55) * rng.uniform((0.9, 0.7, 0.5), 1.1))
    depth = along + rng.uniform(-0.22, 0.3) + rng.integers(2) * rng.uniform(-0.2, 0.5) * across**2
    hidden = np.clip(0.5 + depth / np.exp(rng.uniform(np.log(0.005), np.log(0.6))), 0, 1)
    return shaded(picture, 1 - hidden * min(1, rng.uniform(0.74, 1.05)))


def _turned(x: Picture, y: Picture, rng: Generator) -> tuple[Picture, Picture]:
    """Coordinates along and across a direction, which is often that of an edge of the picture."""
    angle = rng.integers(4) * np.pi / 2 if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
    return x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)


SPOILERS: dict[str, Callable[[Picture, Generator], Picture]] = {
    "blurred": _blur,
    "dark": _darken,
    "glare": _glare,
    "shadow": _shadow,
}
