"""Make a photograph look as if another camera took it. It stays gradable.

Pictures here are (H, W, 3) uint8 RGB squares, and lengths are fractions of their side.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Picture = NDArray[Any]

YARDSTICK = 1024
"""A length in pixels is meant for a field so many pixels across."""


def resized(picture: Picture, side: int) -> Picture:
    """Enlarged as the engine enlarges a small photograph, or reduced without aliasing."""
    method = cv2.INTER_AREA if side < len(picture) else cv2.INTER_LINEAR
    return cv2.resize(picture, (side, side), interpolation=method)


def blurred(picture: Picture, sigma: float) -> Picture:
    pixels = sigma * len(picture)
    if pixels < 3:
        return cv2.GaussianBlur(picture, (0, 0), pixels)
    small = resized(picture, round(len(picture) * 2 / pixels))
    return resized(cv2.GaussianBlur(small, (0, 0), 1.9), len(picture))


def grid(side: int = 64) -> tuple[NDArray[Any], NDArray[Any]]:
    """Coordinates x and y from -1 to 1, for drawing smooth fields of light."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, side, dtype=np.float32)] * 2)
    return x, y


def shaded(picture: Picture, gain: NDArray[Any]) -> Picture:
    """Multiplied by a coarse (h, w) field of gains from 0 to 2."""
    levels = np.clip(gain * 128, 0, 255).astype(np.uint8)
    field = cv2.resize(cv2.merge([levels] * 3), picture.shape[:2], interpolation=cv2.INTER_LINEAR)
    return cv2.multiply(picture, field, scale=1 / 128)


def veiled(picture: Picture, cover: NDArray[Any], colour: NDArray[Any]) -> Picture:
    """Blended towards `colour` by a coarse (h, w) field from 0 to 1."""
    veil = np.clip(cover[..., None] * colour, 0, 255).astype(np.uint8)
    return cv2.add(shaded(picture, 1 - cover), resized(veil, len(picture)))


def recoloured(picture: Picture, rng: Generator) -> Picture:
    """Another white balance, exposure, tone curve and crosstalk between channels."""
    mixing = np.eye(3) + rng.normal(0, 0.05, (3, 3))
    mixing[2, 1] += rng.uniform(0, 0.5)
    mixing[0, 1] += rng.uniform(-0.1, 0.4)
    picture = cv2.transform(picture, mixing / mixing.sum(axis=1, keepdims=True))
    middle = picture[len(picture) // 5 : -len(picture) // 5 : 16, ::16].reshape(-1, 3)
    now = np.maximum(np.median(middle, axis=0), 8)
    red = rng.uniform(65, 235)
    green = red * rng.uniform(0.36, 0.9)
    wanted = np.array([red, green, green * rng.uniform(0.1, 1.05)])
    wanted = now * (wanted / now) ** rng.uniform(0.3, 1)
    gamma = np.exp(rng.normal(0, 0.22) + rng.normal(0, 0.08, 3))
    curve = wanted * (np.arange(256)[:, None] / now) ** gamma
    bright_green = curve[int(np.percentile(middle[:, 1], 96)), 1]
    curve *= min(1, 210 / max(bright_green, 1))  # burnt-out retina would not be gradable
    return cv2.LUT(picture, np.clip(curve, 0, 255).round().astype(np.uint8)[None])


def relit(picture: Picture, rng: Generator) -> Picture:
    """Vignetting, uneven light, mild haze and a bright crescent at the rim."""
    x, y = grid()
    away = np.hypot(x - rng.normal(0, 0.15), y - rng.normal(0, 0.15))
    patches = cv2.resize(rng.normal(0, 0.1, (4, 4)), x.shape, interpolation=cv2.INTER_CUBIC)
    picture = shaded(picture, np.exp(patches - rng.uniform(-0.2, 0.8) * (away**2 - 0.3)))
    if rng.random() < 0.4:
        crescent = np.clip((away - rng.uniform(0.8, 1.1)) * rng.uniform(1, 4), 0, 0.7)
        haze = rng.uniform(0, 0.28) * np.exp(3 * patches)
        colour = rng.uniform(90, 220) * rng.uniform((0.9, 0.75, 0.6), 1.1)
        picture = veiled(picture, np.clip(haze + crescent * rng.integers(2), 0, 0.85), colour)
    return picture


def dusty(picture: Picture, rng: Generator) -> Picture:
    """Dust, which darkens every channel alike, and lens reflections, which are bluish white.

    Blood darkens green far more than red and exudate is yellow, so both can be told from these.
    """
    picture, side = picture.copy(), len(picture)
    for _ in range(rng.integers(1, 7)):
        radius = max(2, round(side * np.exp(rng.uniform(np.log(0.004), np.log(0.03)))))
        reflection = rng.random() < 0.4
        # Most reflections lie near the lens's axis. Further out, a pale patch may be cotton wool.
        place = rng.normal(0.5, 0.08, 2) if reflection and rng.random() < 0.7 else rng.random(2)
        left, top = (place.clip(0, 1) * (side - 4 * radius)).astype(int)
        window = picture[top : top + 4 * radius, left : left + 4 * radius]
        away = 2 * np.hypot(*grid(4 * radius))[..., None]
        spot = np.exp(-(away ** rng.uniform(2, 6)))
        if rng.random() < 0.25:
            spot = np.exp(-(((away - 1) / 0.3) ** 2))
        if not reflection:
            window[:] = window * (1 - rng.uniform(0.04, 0.22) * spot)
        else:
            light = rng.uniform(10, 70) * np.array([rng.uniform(0.4, 0.9), 1, rng.uniform(1, 1.5)])
            window[:] = np.minimum(window + light * spot, 255)
    return picture


def glinting(picture: Picture, vessels: NDArray[np.bool_], rng: Generator) -> Picture:
    """A streak of light along the middle of the wider vessels, as in a young eye."""
    depth = cv2.distanceTransform(vessels.view(np.uint8), cv2.DIST_L2, 5)
    middle = cv2.dilate(depth, np.ones((7, 7))) + 1e-3
    streak = np.clip(1 - (1 - depth / middle) / rng.uniform(0.25, 0.6), 0, 1) * (middle > 2.6)
    patches = resized(rng.uniform(0.1, 1.2, (24, 24)).astype(np.float32), len(picture))
    cover = cv2.GaussianBlur(streak * patches, (0, 0), 0.7) * rng.uniform(0.5, 1)
    background = cv2.morphologyEx(picture, cv2.MORPH_CLOSE, np.ones((19, 19)))
    return cv2.blendLinear(picture, background, 1 - cover, cover)


def recorded(picture: Picture, rng: Generator) -> Picture:
    """Another lens, sensor, sharpening and JPEG quality."""
    optics = rng.random()
    if optics < 0.3:
        picture = blurred(picture, rng.uniform(0.4, 1.7) / YARDSTICK)
    elif optics < 0.5:
        amount = rng.uniform(0.3, 1.5)
        soft = blurred(picture, rng.uniform(1, 2.8) / YARDSTICK)
        picture = cv2.addWeighted(picture, 1 + amount, soft, -amount, 0)
    if rng.random() < 0.5:
        top, left = rng.integers(0, 256, 2)
        noise = _noise(rng.random() < 0.4)[top : top + len(picture), left : left + len(picture)]
        strength = rng.uniform(0.5, 4) / 32
        picture = cv2.addWeighted(picture, 1, noise, strength, -128 * strength)
    if rng.random() < 0.6:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 96))]
        _, data = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), quality)
        picture = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR_RGB))
    return picture


def retaken(picture: Picture, rng: Generator) -> Picture:
    """Every change at once, within the same field."""
    inside = picture.any(axis=2, keepdims=True)
    side = round(len(picture) * rng.uniform(0.55, 1))
    altered = recorded(relit(recoloured(dusty(resized(picture, side), rng), rng), rng), rng)
    return resized(altered, len(picture)) * inside


@cache
def _noise(coarse: bool) -> Picture:
    """Mean 128 and deviation 32, made once because drawing it is slower than all the rest."""
    noise = np.random.default_rng(0).standard_normal(
        (YARDSTICK + 256, YARDSTICK + 256, 3), np.float32
    )
    if coarse:
        noise = np.asarray(cv2.GaussianBlur(noise, (0, 0), 0.9))
    return np.clip(128 + 32 * noise / noise.std(), 0, 255).astype(np.uint8)
