"""Vessels, pixel by pixel, from the paper's 6–30–2 perceptron."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.network import Network
from analysis.classical.retina import Plane, Retina, paper_pixels, smooth
from analysis.enhancement import local_moments

_RIDGE_SCALES = (1.0, 2.2)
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
    for plane in (first_principal_component(retina), _ridge_strength(retina)):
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
    return np.where(is_island[labels], 0.4 * probability, probability)


def _ridge_strength(retina: Retina) -> Plane:
    """How sharply green curves upwards across a line and not along it.

    This stands in for the paper's edge gradient, which is zero on a vessel's centre line and as
    strong at the edge of a bright lesion as at a vessel's.
    """
    green = np.minimum(retina.green, 0.3)  # or the gaps between exudates would be ridges
    strengths = []
    for sigma in _RIDGE_SCALES:
        plane = smooth(green, sigma)
        xx, yy, xy = (cv2.Sobel(plane, -1, *order) for order in ((2, 0), (0, 2), (1, 1)))
        mean, spread = (xx + yy) / 2, cv2.magnitude((xx - yy) / 2, xy)
        strengths.append((mean + spread - np.abs(mean - spread) / 2) * sigma**1.5)
    ridge = np.maximum(*strengths)
    return np.asarray(ridge / max(0.05, float(np.percentile(np.abs(retina.sample(ridge)), 95))))
