"""Drawn stand-ins for new vessels, since no public photograph has its own outlined."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from analysis.learned.layout import MAPS
from analysis.result import MAP_THRESHOLD
from analysis.training.cameras import YARDSTICK, Picture

_ON_DISC = 0.45
_FINE = 3  # drawn this many times larger, since many strands are under a pixel wide


def draw_frond(canvas: NDArray[np.uint8], x: int, y: int, rng: Generator) -> None:
    """Fine vessels that wander and loop round a point of a 1024 px mask, in place."""
    reach = rng.uniform(25, 55)
    for path in _loops(reach, int(rng.integers(3, 8)), rng):
        points = np.add(path, (x, y)).astype(np.int32)
        cv2.polylines(canvas, [points], False, 1, int(rng.integers(2, 4)))


def grow(
    picture: Picture, maps: Picture, disc: NDArray[np.float32], rng: Generator
) -> tuple[Picture, Picture]:
    """Copies of a square picture and its maps with new vessels on the disc or beside a vessel."""
    picture, maps, side = picture.copy(), maps.copy(), len(picture)
    vessels, marked = maps[MAPS.index("vessels")], maps[MAPS.index("new_vessels")]
    roots = np.argwhere(vessels[::8, ::8] >= MAP_THRESHOLD)[:, ::-1] * 8 / side
    places = [rng.normal(disc, 0.025)] if rng.random() < _ON_DISC and disc[0] > 0 else []
    for _ in range(rng.integers(1 - len(places), 3)):
        places.append(rng.choice(roots) if len(roots) else rng.uniform(0.22, 0.78, 2))
    for place in places:
        blood = _frond(side / YARDSTICK, rng)
        left, top = np.clip(place * side - len(blood) / 2, 0, side - len(blood)).astype(int)
        window = np.s_[top : top + len(blood), left : left + len(blood)]
        blood *= picture[window][..., 1] > 20
        strands = (blood > 0.2).view(np.uint8) * 255
        region = cv2.GaussianBlur(strands, (0, 0), side / 200) > 20
        picture[window] = _stained(picture[window], blood, region, rng)
        vessels[window] = np.maximum(vessels[window], strands)
        marked[window][region] = 255
    return picture, maps


def _frond(scale: float, rng: Generator) -> NDArray[Any]:
    """A square of how much blood lies over each pixel, from 0 to 1."""
    reach = 18 * 4.5 ** rng.random()
    half = round(1.5 * reach * scale)
    canvas = np.zeros((2 * half * _FINE,) * 2, np.uint8)
    count = 2 + round(reach * rng.uniform(0.06, 0.3))
    calibre = rng.uniform(1.1, 2.0 + reach / 50)
    for path in (_loops if rng.random() < 0.4 else _fan)(reach, count, rng):
        width = max(1, round(calibre * rng.lognormal(0, 0.3) * scale * _FINE))
        points = ((path * scale + half) * _FINE).astype(np.int32)
        cv2.polylines(canvas, [points], False, int(rng.integers(150, 256)), width)
    blood = cv2.resize(canvas, (2 * half,) * 2, interpolation=cv2.INTER_AREA) / np.float32(255)
    return cv2.GaussianBlur(blood, (0, 0), rng.uniform(0.7, 1.7) * scale**0.5)


def _loops(reach: float, count: int, rng: Generator) -> Iterator[NDArray[Any]]:
    for _ in range(count):
        path = _wander(reach * rng.uniform(1, 2.8), rng.uniform(0, 2 * np.pi), 0.55, rng)
        yield path + rng.normal(0, reach / 3, 2) - path.mean(axis=0)


def _fan(reach: float, count: int, rng: Generator) -> Iterator[NDArray[Any]]:
    """Spokes from one stalk, which branch and curl as they spread."""
    towards, spread, curl = rng.uniform(0, 2 * np.pi), rng.uniform(0.5, 2), rng.uniform(0.1, 0.3)
    for _ in range(count):
        spoke = _wander(reach * rng.uniform(0.6, 1.3), rng.normal(towards, spread), curl, rng)
        yield spoke
        for fork in spoke[rng.integers(len(spoke) // 2, len(spoke), 2)]:
            yield fork + _wander(reach * rng.uniform(0.3, 0.8), rng.uniform(0, 7), 0.45, rng)


def _wander(length: float, heading: float, curl: float, rng: Generator) -> NDArray[Any]:
    turning = np.convolve(rng.normal(0, curl, max(4, int(length / 2))), np.ones(4) / 3, "same")
    headings = heading + turning.cumsum()
    return np.asarray(2 * np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(axis=0))


def _stained(
    pixels: Picture, blood: NDArray[Any], region: NDArray[np.bool_], rng: Generator
) -> Picture:
    """Blood absorbs green most. It may lie on a pale film of fibrous tissue or a red blush."""
    film = cv2.GaussianBlur(region.astype(np.float32), (0, 0), len(blood) / 16)[..., None]
    tint = rng.normal(0, 0.09) * np.array([0.4, 1, 1.2])
    absorbed = rng.uniform(0.16, 0.5) * np.array([rng.uniform(0, 0.25), 1, rng.uniform(0.5, 1.1)])
    return np.clip(pixels * np.exp(film * tint - blood[..., None] * absorbed) + 0.5, 0, 255)
