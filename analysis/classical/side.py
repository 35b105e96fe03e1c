"""Left or right eye, from how the vessels leave the disc: they arch towards the fovea."""

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.cells import CELL, Cells, blurred, trunk_directions
from analysis.classical.network import Network
from analysis.classical.retina import Plane, Retina, shrunk
from analysis.result import Circle, Eye

_SURE = 0.9  # a wrong side would hold a photograph that was filed correctly


def find_side(retina: Retina, vessels: Plane, disc: Circle, judge: Network) -> Eye | None:
    left, right = judge.probabilities(side_signs(retina, vessels, disc)[None])[0]
    return "L" if left > _SURE else "R" if right > _SURE else None


def side_signs(retina: Retina, vessels: Plane, disc: Circle) -> NDArray[np.float32]:
    """Differences between the two sides of the disc. Mirroring the photograph negates them."""
    amount, upright, slanted = trunk_directions(retina, vessels)
    light = np.log(shrunk(retina.colour[..., 1].astype(np.float32) + 8, CELL))
    shading = blurred(light, 1, 1) - blurred(light, 4, 4)
    signs = []
    for step in (2.5, 7):
        for cells, mirrored in ((amount, 1), (upright, 1), (slanted, -1), (10 * shading, 1)):
            grid = np.arcsinh(_grid_round(disc, blurred(cells, step / 2, step / 2), step))
            signs.append((grid[:, 4:] - mirrored * grid[:, 4::-1]).ravel())
    return np.concatenate(signs).astype(np.float32)


def _grid_round(disc: Circle, cells: Cells, step: float) -> Cells:
    """Seven rows of nine samples, `step` cells apart."""
    x, y = (disc.x + 0.5) / CELL - 0.5, (disc.y + 0.5) / CELL - 0.5
    matrix = np.array([[step, 0, x - 4 * step], [0, step, y - 3 * step]])
    return cv2.warpAffine(cells, matrix, (9, 7), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
