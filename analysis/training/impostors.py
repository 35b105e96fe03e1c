"""Pictures that are not of a retina, many of them dressed up to look like one."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from skimage import data

from analysis.training.cameras import Picture, blurred, recoloured, resized

_SIDE = 512
_EVERYDAY = ("astronaut", "brick", "camera", "grass", "gravel", "moon", "page", "rocket", "text")


def impostor(rng: Generator) -> Picture:
    """A square RGB picture: an everyday photograph, a drawn outer eye, or a texture."""
    picture = (_everyday, _outer_eye, _texture)[rng.choice(3, p=[0.4, 0.35, 0.25])](rng)
    return recoloured(picture, rng) if rng.random() < 0.5 else picture


@cache
def _sample(name: str) -> Picture:
    picture = getattr(data, name)()
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB) if picture.ndim == 2 else picture


def _everyday(rng: Generator) -> Picture:
    picture = _sample(str(rng.choice(_EVERYDAY)))
    side = round(min(picture.shape[:2]) * rng.uniform(0.3, 1))
    top, left = (rng.integers(0, extent - side + 1) for extent in picture.shape[:2])
    part = np.rot90(picture[top : top + side, left : left + side], int(rng.integers(4)))
    return resized(np.ascontiguousarray(part[..., rng.permutation(3)]), _SIDE)


def _texture(rng: Generator) -> Picture:
    cells = int(np.exp(rng.uniform(np.log(8), np.log(_SIDE))))
    noise = rng.normal(0, rng.uniform(15, 80), (cells, cells, rng.choice([1, 3])))
    return resized(np.clip(rng.uniform(40, 220, 3) + noise, 0, 255).astype(np.uint8), _SIDE)


def _outer_eye(rng: Generator) -> Picture:
    """Skin, white of the eye with small vessels, iris, a pupil that may glow red, and lashes."""
    skin = rng.uniform(60, 240) * np.array([1, rng.uniform(0.55, 0.85), rng.uniform(0.4, 0.7)])
    white = np.full((_SIDE, _SIDE, 3), rng.uniform(150, 240) * rng.uniform(0.8, 1, 3), np.uint8)
    for _ in range(rng.integers(25)):
        path = rng.uniform(0, _SIDE, 2) + rng.normal(rng.normal(0, 6, 2), 5, (20, 2)).cumsum(0)
        cv2.polylines(white, [path.astype(np.int32)], False, (190, 70, 70), 1, cv2.LINE_AA)
    centre = rng.normal(_SIDE / 2, 25, 2)
    x, y, iris = round(centre[0]), round(centre[1]), int(rng.integers(70, 230))
    tint = rng.uniform(20, 150, 3)
    cv2.circle(white, (x, y), iris, tint.tolist(), cv2.FILLED)
    for angle in rng.uniform(0, 2 * np.pi, 150):
        end = centre + iris * rng.uniform(0.6, 1) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(white, (x, y), end.astype(int).tolist(), (tint * rng.uniform(0.6, 1.5)).tolist())
    pupil = rng.uniform(0, 1) ** 2 * np.array([255, rng.uniform(60, 150), 40])
    cv2.circle(white, (x, y), round(iris * rng.uniform(0.3, 0.8)), pupil.tolist(), cv2.FILLED)
    glint = rng.normal(centre, iris / 5).astype(int).tolist()
    cv2.circle(white, glint, int(rng.integers(3, 18)), (255, 255, 255), cv2.FILLED)
    opening = np.zeros((_SIDE, _SIDE), np.uint8)
    axes = (round(iris * rng.uniform(1.8, 2.8)), round(iris * rng.uniform(0.8, 1.3)))
    cv2.ellipse(opening, (x, y), axes, 0, 0, 360, 1, cv2.FILLED)
    picture = np.where(opening[..., None], white, skin.astype(np.uint8))
    for angle in rng.uniform(np.pi, 2 * np.pi, rng.integers(80)):
        root = centre + np.array(axes) * (np.cos(angle), np.sin(angle))
        lash = root + rng.normal((6 * np.cos(angle), -9), 2, (7, 2)).cumsum(0)
        cv2.polylines(picture, [lash.astype(np.int32)], False, (25, 15, 10), 2, cv2.LINE_AA)
    return blurred(cv2.addWeighted(picture, 0.88, _everyday(rng), 0.12, 0), rng.uniform(1, 8) / 1e3)
