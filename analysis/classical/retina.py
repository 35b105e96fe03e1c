"""The field of view resampled to one size, with the views of it that the steps share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.enhancement import background, enhance_local_contrast, extend_beyond
from analysis.field_of_view import FieldOfView
from analysis.reading import Photograph

Plane = NDArray[Any]  # (SIDE, SIDE), float32 unless said otherwise

SIDE = 640
DISC_RADIUS = 0.075 * SIDE  # typical of a 45° field
DARK_OFFSET = 8  # grey levels, so that dividing by a dark background does not amplify noise

_ORIENTATIONS = 12
_PAPER_SIDE = 570
_RIM = 3
_BACKGROUND_WINDOW = 68


def paper_pixels(length: float) -> int:
    """A length given for the paper's photographs, at this size."""
    return round(length * SIDE / _PAPER_SIDE)


def shrunk(plane: Plane, factor: int) -> NDArray[Any]:
    return cv2.resize(plane, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def smooth(plane: Plane, sigma: float) -> Plane:
    """Gaussian blur; a wide one is done at reduced size."""
    if sigma < 4:
        return cv2.GaussianBlur(plane, (2 * round(2.5 * sigma) + 1,) * 2, sigma)
    return cv2.resize(cv2.GaussianBlur(shrunk(plane, 4), (0, 0), sigma / 4), plane.shape[1::-1])


def disk(radius: int) -> NDArray[Any]:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def line_steps(reach: int) -> NDArray[Any]:
    """(orientations, 2, steps): the rows and columns of lines through a square's centre."""
    angles = np.linspace(0, np.pi, _ORIENTATIONS, endpoint=False)
    directions = np.column_stack([np.sin(angles), np.cos(angles)])
    return np.round(directions[..., None] * np.arange(-reach, reach + 1)).astype(int) + reach


@dataclass(frozen=True, eq=False)
class Retina:
    """`colour` is (SIDE, SIDE, 3) uint8 RGB, continued smoothly outside the boolean `mask`.

    `cover` is the share of the pictured field that is not black.
    """

    colour: NDArray[np.uint8]
    mask: NDArray[np.bool_]
    cover: float

    @classmethod
    def of(cls, photograph: Photograph, field: FieldOfView) -> "Retina":
        square = field.crop(photograph.pixels, SIDE, scale=photograph.scale)
        shown = field.mask(photograph.width, photograph.height, SIDE)
        mask = _without_rim(shown & ~_blacked_out(square, shown))
        cover = int(np.count_nonzero(mask)) / max(1, int(np.count_nonzero(shown)))
        if not mask[::4, ::4].any():
            mask = np.ones_like(shown)
        return cls(extend_beyond(square, mask), mask, float(cover))

    def sample(self, plane: Plane) -> NDArray[Any]:
        """An even sample of the pixels inside the field, for statistics."""
        return np.asarray(plane[::4, ::4][self.mask[::4, ::4]])

    @cached_property
    def background(self) -> NDArray[np.float32]:
        return background(self.colour, _BACKGROUND_WINDOW)

    @cached_property
    def enhanced(self) -> NDArray[np.float32]:
        return enhance_local_contrast(self.colour.astype(np.float32), paper_pixels(49))

    @cached_property
    def contrast(self) -> tuple[Plane, ...]:
        """Red, green and blue as shares above (+) or below (−) their own local background."""
        relative = (self.colour - self.background) / (self.background + DARK_OFFSET)
        return tuple(cv2.split(smooth(relative, 0.7)))

    @cached_property
    def vessel_contrast(self) -> float:
        """How much darker than their background the main vessels are, in green."""
        return max(0.02, -float(np.percentile(self.sample(self.contrast[1]), 3)))

    @cached_property
    def green(self) -> Plane:
        """Green contrast in units of `vessel_contrast`, so haze and camera matter little."""
        return self.contrast[1] / np.float32(self.vessel_contrast)

    @cached_property
    def depth(self) -> Plane:
        """Distance from the rim, in pixels."""
        padded = np.pad(self.mask.view(np.uint8), 1)
        return cv2.distanceTransform(padded, cv2.DIST_L2, 3)[1:-1, 1:-1]


def _blacked_out(square: NDArray[Any], shown: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where the camera's own mask cuts the circle short, as at the top and bottom of many."""
    brightest = cv2.max(square[..., 0], square[..., 1])
    typical = np.median(brightest[::4, ::4][shown[::4, ::4]]) if shown[::4, ::4].any() else 0
    return np.asarray(brightest < min(14, 0.2 * typical))


def _without_rim(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    return cv2.erode(closed, disk(_RIM), borderValue=(0,)).view(np.bool_)
