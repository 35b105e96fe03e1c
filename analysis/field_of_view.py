"""Find the circle of retina in a photograph, and move between the photograph and that circle.

Engines work on the square that just contains the circle, so that sizes are relative to the field's
diameter whatever the camera's resolution, border or crop.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

_SEARCH_SIDE = 320
_RIM_TOLERANCE = 1.5  # pixels at the search size
_CIRCLE_TRIALS = 96


@dataclass(frozen=True)
class FieldOfView:
    """A circle in the original's pixels. It may reach past the picture's edges."""

    x: float
    y: float
    radius: float

    def to_original(self, x: float, y: float, side: int) -> tuple[float, float]:
        """Where pixel (x, y) of a `side`-pixel square lies in the original."""
        step = self.pixel_size(side)
        left, top = self.x - self.radius, self.y - self.radius
        return left + (x + 0.5) * step, top + (y + 0.5) * step

    def to_square(self, x: float, y: float, side: int) -> tuple[float, float]:
        """Where the original's pixel (x, y) lies in a `side`-pixel square."""
        step = self.pixel_size(side)
        left, top = self.x - self.radius, self.y - self.radius
        return (x - left) / step - 0.5, (y - top) / step - 0.5

    def pixel_size(self, side: int) -> float:
        """Original pixels per pixel of a `side`-pixel square."""
        return 2 * self.radius / side

    def crop(self, pixels: NDArray[Any], side: int, *, scale: float = 1.0) -> NDArray[Any]:
        """The (side, side[, channels]) square round the field; zero beyond the picture.

        `scale` is original pixels per pixel of `pixels`, for a picture decoded at reduced size.
        """
        x, y, radius = (
            (self.x + 0.5) / scale - 0.5,
            (self.y + 0.5) / scale - 0.5,
            self.radius / scale,
        )
        while 2 * radius / side >= 2:  # halve first, or fine detail would alias
            height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
            even = pixels[: 2 * height, : 2 * width]
            pixels = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
            x, y, radius = (x - 0.5) / 2, (y - 0.5) / 2, radius / 2
        step = 2 * radius / side
        matrix = np.array([[step, 0, x - radius + step / 2], [0, step, y - radius + step / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, matrix, (side, side), flags=flags)

    def restore(
        self, square: NDArray[Any], width: int, height: int, *, scale: float = 1.0
    ) -> NDArray[Any]:
        """A square map laid back on a (height, width) picture; the inverse of `crop`."""
        step = self.pixel_size(square.shape[0]) / scale
        left, top = ((value + 0.5) / scale - 0.5 for value in self.to_original(0, 0, len(square)))
        matrix = np.array([[step, 0, left], [0, step, top]])
        return cv2.warpAffine(square, matrix, (width, height), flags=cv2.INTER_LINEAR)

    def mask(self, width: int, height: int, side: int, *, reach: float = 1.0) -> NDArray[np.bool_]:
        """Which pixels of the square lie inside both the circle and a (height, width) original.

        `reach` is the share of the radius that counts.
        """
        circle = np.zeros((side, side), np.uint8)
        centre = round((side - 1) * 8)
        cv2.circle(circle, (centre, centre), round(side * 8 * reach), 1, cv2.FILLED, shift=4)
        left, top = self.to_square(0, 0, side)
        right, bottom = self.to_square(width - 1, height - 1, side)
        circle[: max(0, int(np.ceil(top)))] = circle[max(0, int(bottom) + 1) :] = 0
        circle[:, : max(0, int(np.ceil(left)))] = circle[:, max(0, int(right) + 1) :] = 0
        return circle.view(np.bool_)


def find_field_of_view(pixels: NDArray[np.uint8], *, scale: float = 1.0) -> FieldOfView | None:
    """The field in an (H, W, 3) RGB picture, or None when the picture is blank.

    A picture cropped so tightly that no rim shows gets the circle through its corners. `scale` is
    original pixels per pixel of `pixels`.
    """
    if min(pixels.shape[:2]) < 16:
        return None
    stride = max(1, max(pixels.shape[:2]) // (2 * _SEARCH_SIDE))
    shrink = min(1.0, _SEARCH_SIDE / max(pixels.shape[:2]))
    size = (max(1, round(pixels.shape[1] * shrink)), max(1, round(pixels.shape[0] * shrink)))
    coarse = cv2.resize(pixels, None, fx=1 / stride, fy=1 / stride, interpolation=cv2.INTER_NEAREST)
    small = cv2.resize(coarse, size, interpolation=cv2.INTER_AREA)
    outline = _outline(small)
    if outline is None:
        return None
    x, y, radius = _fit_rim(outline, *size)
    step_x, step_y = scale * pixels.shape[1] / size[0], scale * pixels.shape[0] / size[1]
    return FieldOfView(
        x=round((x + 0.5) * step_x - 0.5, 1),
        y=round((y + 0.5) * step_y - 0.5, 1),
        radius=round((radius + 0.5) * max(step_x, step_y), 1),
    )


def _outline(small: NDArray[Any]) -> NDArray[np.float64] | None:
    """(N, 2) points round the largest region that differs from the border's colour."""
    brightest = cv2.max(cv2.max(small[..., 0], small[..., 1]), small[..., 2])
    darkest = cv2.min(cv2.min(small[..., 0], small[..., 1]), small[..., 2])
    if np.ptp(brightest) < 4:
        return None
    corners = small[[0, 0, -1, -1], [0, -1, 0, -1]].astype(int)
    border = np.median(corners, axis=0)
    black = float(np.percentile(brightest, 1))
    if (
        border.max() > 60 and np.ptp(border) < 12
    ):  # a white or grey surround, perhaps round a black one
        surround = (cv2.absdiff(brightest, np.full_like(brightest, border.max())) < 16) & (
            brightest - darkest < 16
        )
        _, regions = cv2.connectedComponents(surround.astype(np.uint8))
        outer = np.isin(regions, regions[[0, 0, -1, -1], [0, -1, 0, -1]]) & surround
        brightest = np.where(outer, 0, brightest)
    elif border.max() > 60 or (np.ptp(border) > 20 and black > 20):  # retina to the very corners
        black = 0
    black = min(black, 40)
    level = black + np.clip(0.1 * (np.percentile(brightest, 80) - black), 2, 24)
    lit = cv2.morphologyEx((brightest > level).astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5)))
    contours, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return None
    largest = max(contours, key=cv2.contourArea)
    if cv2.contourArea(largest) < 0.02 * lit.size:
        return None
    return largest[:, 0].astype(np.float64)


def _fit_rim(outline: NDArray[np.float64], width: int, height: int) -> tuple[float, float, float]:
    """The circle that most of the rim follows and that leaves little of the region outside.

    Shadows bite into the outline and tabs stick out of it, so circles through three rim points
    vote. With no rim to follow, the answer is the smallest circle round the region.
    """
    (x, y), enclosing = cv2.minEnclosingCircle(outline.astype(np.float32))
    on_edge = (outline <= 0).any(axis=1) | (outline >= (width - 1, height - 1)).any(axis=1)
    rim = outline[~on_edge]
    if len(rim) < 40:
        return x, y, enclosing
    terms = np.column_stack([2 * rim, np.ones(len(rim))])
    squares = (rim**2).sum(axis=1)
    trios = np.random.default_rng(0).integers(len(rim), size=(_CIRCLE_TRIALS, 3))
    solved = (np.linalg.pinv(terms[trios]) @ squares[trios][..., None])[..., 0]
    centres = solved[:, :2]
    radii = np.sqrt(np.maximum(solved[:, 2] + (centres**2).sum(axis=1), 0))
    beyond = np.linalg.norm(outline - centres[:, None], axis=2) - radii[:, None]
    follows = np.abs(beyond[:, ~on_edge]) < _RIM_TOLERANCE
    votes = follows.sum(axis=1) - 2 * (beyond > 0.06 * radii[:, None]).sum(axis=1)
    votes[radii > 1.02 * enclosing] = 0  # the flat side of a stretched field
    best = int(votes.argmax())
    if votes[best] < max(30, 0.25 * len(rim)):
        return x, y, enclosing
    x, y, rest = np.linalg.lstsq(terms[follows[best]], squares[follows[best]])[0]
    return float(x), float(y), float(np.sqrt(rest + x * x + y * y))
