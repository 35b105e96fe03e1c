"""A labelled photograph as the engine sees it, as taken or as a poorer camera would have."""

from dataclasses import dataclass
from typing import Any, Self
from zlib import crc32

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.retina import SIDE, Plane, Retina
from analysis.evaluation.folders import Example, FolderError
from analysis.field_of_view import FieldOfView, find_field_of_view
from analysis.reading import Photograph, UnreadableError, read


@dataclass(frozen=True)
class View:
    """Copy 0 is the photograph itself."""

    example: Example
    copy: int = 0

    def random(self) -> np.random.Generator:
        return np.random.default_rng([crc32(self.example.path.name.encode()), self.copy])


@dataclass(frozen=True)
class Seen:
    example: Example
    width: int
    field: FieldOfView
    retina: Retina

    @classmethod
    def of(cls, view: View) -> Self | None:
        """None if the photograph has no field of view."""
        try:
            photograph = read(view.example.path, min_side=SIDE)
        except UnreadableError as error:
            raise FolderError(f"{view.example.path}: {error}") from error
        field = find_field_of_view(photograph.pixels, scale=photograph.scale)
        if field is None:
            return None
        if view.copy:
            photograph = _by_another_camera(photograph, field, view.random())
        return cls(view.example, photograph.width, field, Retina.of(photograph, field))

    def traced(self, kind: str) -> Plane:
        """The share of each of the retina's pixels that the mask covers; zero without a mask."""
        mask = self.example.mask(kind)
        if mask is None:
            return np.zeros((SIDE, SIDE), np.float32)
        levels = mask.view(np.uint8) * np.uint8(255)
        return self.field.crop(levels, SIDE, scale=self.width / mask.shape[1]) / np.float32(255)


def thinned(examples: list[Example], most: int) -> list[Example]:
    """A scattered sample, the same every time."""
    return [examples[index] for index in np.random.default_rng(0).permutation(len(examples))[:most]]


def _by_another_camera(
    photograph: Photograph, field: FieldOfView, random: np.random.Generator
) -> Photograph:
    """Fewer pixels, other colours, haze, uneven light, noise and compression. Nothing moves."""
    shrink = min(1.0, random.uniform(440, 800) * photograph.scale / (2 * field.radius))
    method = random.choice([cv2.INTER_AREA, cv2.INTER_LINEAR])
    small = cv2.resize(photograph.pixels, None, fx=shrink, fy=shrink, interpolation=method)
    light: NDArray[Any] = cv2.GaussianBlur(small, (0, 0), random.uniform(0.2, 0.8)) / 255
    light = light ** random.uniform(0.75, 1.25) * random.uniform((0.7, 0.7, 0.5), (1.2, 1.3, 1.5))
    haze = cv2.blur(light[..., :2].mean(axis=2), (15, 15))[..., None]
    light += haze * _unevenly(light, random) * random.uniform(0, 0.5) * random.uniform(0.6, 1, 3)
    light *= _unevenly(light, random) ** random.uniform(0, 0.7) / 1.15
    light += random.normal(0, random.uniform(0, 0.008), light.shape[:2])[..., None]
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(70, 98))]
    bgr = (255 * light[..., ::-1]).clip(0, 255).astype(np.uint8)
    pixels = cv2.imdecode(cv2.imencode(".jpg", bgr, quality)[1], cv2.IMREAD_COLOR_RGB)
    scale = photograph.scale / shrink
    return Photograph(np.asarray(pixels), photograph.width, photograph.height, scale)


def _unevenly(picture: NDArray[np.float32], random: np.random.Generator) -> NDArray[np.float32]:
    """A smooth (H, W, 1) gain round 1."""
    coarse = random.normal(0, 0.5, (4, 5)).astype(np.float32)
    return np.exp(cv2.resize(coarse, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC))[
        ..., None
    ]
