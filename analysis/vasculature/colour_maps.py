"""The paper's colour maps, which show where along the vessels its features come from."""

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.vasculature.features import standard_mask
from analysis.vasculature.wavelet import SIDE, Boundary, boundary_of

_TIGHT_CURVATURE = 1 / 12  # per pixel: the top of the colour scale
_STRONG_MODULUS = 0.8
_BRUSH = np.ones((3, 3), np.uint8)


def modulus_map(vessel_map: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Vessel edges as an RGBA square of the map's size: blue when fine, yellow when strong."""
    boundary = boundary_of(standard_mask(vessel_map))
    levels = boundary.modulus / _STRONG_MODULUS
    return _paint(boundary, levels, np.ones_like(levels), cv2.COLORMAP_PARULA, len(vessel_map))


def curvature_map(vessel_map: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Vessel edges as an RGBA square of the map's size: blue when straight, red in tight turns."""
    boundary = boundary_of(standard_mask(vessel_map))
    levels = 0.1 + 0.8 * np.minimum(boundary.curvature / _TIGHT_CURVATURE, 1)  # not the dark ends
    return _paint(boundary, levels, boundary.certainty, cv2.COLORMAP_TURBO, len(vessel_map))


def _paint(
    boundary: Boundary,
    levels: NDArray[np.floating],
    weights: NDArray[np.floating],
    palette: int,
    side: int,
) -> NDArray[np.uint8]:
    """Colour each edge pixel by the weighted mean of the levels round it, from 0 to 1."""
    total, weight = np.zeros((2, SIDE, SIDE), np.float32)
    total[boundary.rows, boundary.columns] = levels * weights
    weight[boundary.rows, boundary.columns] = weights
    mean = cv2.blur(total, (7, 7)) / (cv2.blur(weight, (7, 7)) + np.float32(1e-20))
    colours = cv2.applyColorMap(cv2.convertScaleAbs(mean, alpha=255), palette)
    edges = (weight > 0) * np.uint8(255)
    layer = np.dstack([colours[..., ::-1], edges])
    layer[cv2.dilate(edges, _BRUSH) == 0] = 0  # compresses well, and shrinks without a dark fringe
    return np.asarray(cv2.resize(layer, (side, side), interpolation=cv2.INTER_AREA), np.uint8)
