"""The optic disc, by local variance and the signs that tell it from a patch of exudate."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.cells import CELL, Cells, blurred, trunk_directions
from analysis.classical.network import Network
from analysis.classical.retina import (
    DISC_RADIUS,
    SIDE,
    Plane,
    Retina,
    disk,
    paper_pixels,
    shrunk,
    smooth,
)
from analysis.enhancement import local_moments
from analysis.result import Circle

_LEAST_ODDS = -4


def find_disc(retina: Retina, vessels: Plane, judge: Network) -> Circle | None:
    """The disc in the retina's pixels, or None if no place looks like one."""
    _, peak, _, (x, y) = cv2.minMaxLoc(disc_odds(retina, disc_signs(retina, vessels), judge))
    if peak < _LEAST_ODDS:
        return None
    return _fit_outline(retina, (x + 0.5) * CELL - 0.5, (y + 0.5) * CELL - 0.5)


def disc_odds(retina: Retina, signs: NDArray[np.float32], judge: Network) -> Cells:
    """The log odds that each cell is the disc's centre."""
    chances = np.log(judge.probabilities(signs.reshape(-1, signs.shape[2])) + 1e-8)
    odds = (chances[:, 1] - chances[:, 0]).reshape(signs.shape[:2])
    return np.where(shrunk(retina.depth, CELL) > CELL, smooth(odds, 1), -20)


def disc_signs(retina: Retina, vessels: Plane) -> NDArray[np.float32]:
    """(rows, columns, signs) for each cell: variance, brightness, and vessels that meet there."""
    colour = retina.colour.astype(np.float32) + 8
    intensity = cv2.transform(colour, np.array([[0.4, 0.4, 0.2]], np.float32))
    variance = averaged_variance(intensity / smooth(intensity, 40))
    signs = [np.log(variance + 1e-4), variance / (variance.max() + 1e-6)]
    for channel in cv2.split(np.log(shrunk(colour, CELL))):
        inner, middle, outer = (blurred(channel, sigma, sigma) for sigma in (2, 4, 9))
        spread = np.std(inner - outer) + 0.01
        signs += [np.arcsinh((inner - middle) / spread), np.arcsinh((middle - outer) / spread)]
    return np.dstack(signs + _vessel_signs(retina, vessels)).astype(np.float32)


def averaged_variance(intensity: Plane) -> NDArray[Any]:
    """Each cell's variance in the paper's 80-pixel window, averaged over the same window."""
    window = paper_pixels(80)
    return shrunk(cv2.blur(local_moments(intensity, window)[1], (window, window)), CELL)


def _vessel_signs(retina: Retina, vessels: Plane) -> list[NDArray[Any]]:
    """How much thick vessel is near, how upright it is, and how much of it points this way."""
    amount, upright, slanted = trunk_directions(retina, vessels)
    inside = shrunk(retina.mask.astype(np.float32), CELL)
    signs = []
    for across, down in ((2, 2), (3, 8), (7, 7)):
        shown = blurred(inside, across, down) + 0.05
        signs += [blurred(part, across, down) / shown for part in (amount, upright)]
    for reach in (5, 12):
        cosine, sine = _radial_kernels(reach)
        signs.append(_filtered(upright, cosine) + _filtered(slanted, sine))
    return [np.arcsinh(sign) for sign in signs]


@cache
def _radial_kernels(reach: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Weights that favour a vessel's edges where they run straight away from the centre."""
    rows, columns = np.mgrid[-2 * reach : 2 * reach + 1, -2 * reach : 2 * reach + 1]
    distance = np.hypot(rows, columns)
    weight = np.exp(-((distance / reach) ** 2) / 2) * (distance > 1)
    kernel = -np.exp(2j * np.arctan2(rows, columns)) * 3 * weight / weight.sum()
    return kernel.real.astype(np.float32), kernel.imag.astype(np.float32)


def _fit_outline(retina: Retina, x: float, y: float) -> Circle:
    """Among circles near (x, y), the one with the steadiest step down from inside to outside."""
    level = cv2.transform(retina.colour, np.array([[0.5, 0.5, 0]]))
    level = smooth(cv2.morphologyEx(level, cv2.MORPH_CLOSE, disk(7)).astype(np.float32), 2)
    offsets = np.arange(-0.75, 0.76, 0.075) * DISC_RADIUS
    xs, ys = (grid.ravel() for grid in np.meshgrid(x + offsets, y + offsets))
    radii = np.arange(0.6, 1.36, 0.075) * DISC_RADIUS
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    columns = xs[:, None, None] + radii[:, None] * np.cos(angles)
    rows = ys[:, None, None] + radii[:, None] * np.sin(angles)
    rings = level[tuple(axis.round().astype(int).clip(0, SIDE - 1) for axis in (rows, columns))]
    steps = rings[:, :-2] - rings[:, 2:]
    strength = (np.sign(steps) * np.sqrt(np.abs(steps))).mean(axis=2)
    centre, ring = np.unravel_index(strength.argmax(), strength.shape)
    return Circle(float(xs[centre]), float(ys[centre]), float(radii[ring + 1]))


def _filtered(cells: NDArray[Any], kernel: NDArray[Any]) -> NDArray[Any]:
    return cv2.filter2D(cells, -1, kernel, borderType=cv2.BORDER_CONSTANT)
