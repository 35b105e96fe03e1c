"""Vessels, pixel by pixel, from the paper's 6–30–2 perceptron."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.network import Network
from analysis.classical.retina import (
    DARK_OFFSET,
    SIDE,
    Plane,
    Retina,
    line_steps,
    paper_pixels,
    smooth,
)
from analysis.enhancement import local_moments

_REACH = 7  # pixels each way along a line
SURE = 0.6  # later steps ask more of a vessel than the map does
_SMALLEST_ISLAND = 40  # pixels


def find_vessels(retina: Retina, perceptron: Network) -> Plane:
    """Each pixel's probability of being vessel, with small islands removed."""
    inputs = perceptron_inputs(retina)
    probability = np.zeros(retina.mask.shape, np.float32)
    rows = np.stack([plane[retina.mask] for plane in inputs], axis=1)
    probability[retina.mask] = perceptron.probabilities(rows)[:, 1]
    return remove_islands(probability)


def perceptron_inputs(retina: Retina) -> list[Plane]:
    """Value, local mean and local deviation of the first principal component and of the edges."""
    inputs = []
    for plane in (first_principal_component(retina), line_strength(retina)):
        mean, variance = local_moments(plane, paper_pixels(10))
        inputs += [plane, mean, np.sqrt(variance)]
    return inputs


def first_principal_component(retina: Retina) -> Plane:
    """The enhanced colours along their main axis, in deviations from their mean."""
    colours = retina.sample(retina.enhanced)
    centred = colours - colours.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(colours))
    axis: NDArray[Any] = axes[:, -1] * np.sign(axes[:, -1].sum()) / np.sqrt(variances[-1] + 1)
    affine = np.append(axis, -axis @ colours.mean(axis=0)).astype(np.float32)
    return cv2.transform(retina.enhanced, affine[None])


def remove_islands(probability: Plane) -> Plane:
    found = (probability >= 0.5).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(found)
    is_island = stats[:, cv2.CC_STAT_AREA] < _SMALLEST_ISLAND
    is_island[0] = False
    return np.where(is_island[np.asarray(labels)], 0.4 * probability, probability)


def line_strength(retina: Retina) -> Plane:
    """How much darker than its sides is the darkest short line through each pixel.

    This stands in for the paper's edge gradient, which is zero on a vessel's centre line and as
    strong at the edge of a bright lesion as at a vessel's.
    """
    light = retina.background[..., 1]
    green = (retina.colour[..., 1] - light) / ((light + DARK_OFFSET) * retina.vessel_contrast)
    green = np.clip(green, -6, 0.4)  # or the gaps between exudates would be lines
    dip = np.pad((256 * (smooth(green, 2.8) - smooth(green, 0.45))).astype(np.int16), _REACH)
    darkest = np.full((SIDE, SIDE), -(2**15), np.int16)
    for rows, columns in line_steps(_REACH):
        total = np.zeros_like(darkest)
        for top, left in zip(rows, columns, strict=True):
            total += dip[top : top + SIDE, left : left + SIDE]
        np.maximum(darkest, total, out=darkest)
    low, middle, high = np.percentile(retina.sample(darkest), [40, 50, 85]).tolist()
    return np.arcsinh((darkest - np.float32(middle)) / (high - low + 4))
