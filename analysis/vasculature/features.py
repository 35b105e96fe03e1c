"""The eight features of Jelinek, Leandro, Cesar and Cree (2005), from a binary vessel mask.

A mask is first resampled so that the field is `SIDE` pixels across, as in the paper, which makes
every feature independent of the camera's resolution.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.result import MAP_THRESHOLD
from analysis.vasculature.dimension import correlation_dimensions
from analysis.vasculature.wavelet import SIDE, Boundary, boundary_of, histogram_bins

MODULUS_BINS = 100
ORIENTATION_BINS = 270  # not stated in the paper; its entropies lie just under ln 270

_LEAST_SPAN = 48  # pixels of the mask as given
_LEAST_PIXELS = 200  # of vessel, both as given and resampled


def measure_features(
    mask: NDArray[Any], *, diameter: float | None = None
) -> dict[str, float] | None:
    """The features of an (H, W) mask whose non-zero pixels are vessel; None if it holds too little.

    In a uint8 mask that reaches 128, lower levels are soft edges and count as background.
    `diameter` is the field's, in pixels of the mask. Without it, the field is taken to be the
    smallest circle round the vessels, which suits a tracing that runs out to the rim. Vessels that
    span under half the picture are only part of a field, which is then taken to fill the picture.
    """
    if mask.ndim != 2:
        raise ValueError(f"a vessel mask has two dimensions, but this one has shape {mask.shape}")
    soft = mask.dtype == np.uint8 and mask.max(initial=0) >= MAP_THRESHOLD
    levels = np.ascontiguousarray(mask if soft else (mask > 0) * np.uint8(255))
    vessels = levels >= MAP_THRESHOLD
    if np.count_nonzero(vessels) < _LEAST_PIXELS:
        return None
    span = _enclosing_diameter(vessels)
    if diameter is None:
        diameter = span if span >= min(mask.shape) / 2 else min(mask.shape)
    if min(span, diameter) < _LEAST_SPAN:
        return None
    left, top, width, height = cv2.boundingRect(vessels.view(np.uint8))
    margin = 2 + round(diameter / 256)  # holds the soft edges, and the boundary's outer side
    cropped = np.pad(levels, margin)[top:, left:][: height + 2 * margin, : width + 2 * margin]
    standard = _resample(cropped, SIDE / diameter)
    return features_of(standard, boundary_of(standard))


def standard_mask(vessel_map: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """An engine's square probability map as a (`SIDE`, `SIDE`) mask."""
    return _resample(vessel_map, SIDE / len(vessel_map))


def features_of(mask: NDArray[np.bool_], boundary: Boundary) -> dict[str, float] | None:
    """The features of a mask that is already at the standard scale, given its boundary."""
    area = int(np.count_nonzero(mask))
    if min(area, len(boundary.rows)) < _LEAST_PIXELS:
        return None
    perimeter = _perimeter(mask)
    orientations = np.bincount(histogram_bins(boundary.orientation, ORIENTATION_BINS))
    median, overall = correlation_dimensions(mask)
    features = {
        "area": area,
        "perimeter": perimeter,
        "circularity": perimeter**2 / area,
        "wavelet_second_moment": np.mean(histogram_bins(boundary.modulus, MODULUS_BINS) ** 2),
        "orientation_entropy": entropy(orientations),
        "curvature": np.sqrt(np.average(boundary.curvature**2, weights=boundary.certainty)),
        "correlation_dimension_median": median,
        "correlation_dimension_global": overall,
    }
    return {name: float(f"{value:.6g}") for name, value in features.items()}


def entropy(counts: NDArray[Any]) -> NDArray[Any]:
    """−Σ p ln p of the histograms along the last axis; 0 for an empty one."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return np.asarray(-(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=-1))


def _resample(levels: NDArray[np.uint8], zoom: float) -> NDArray[np.bool_]:
    if zoom == 1:
        return levels >= MAP_THRESHOLD
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    resized: NDArray[Any] = cv2.resize(levels, None, fx=zoom, fy=zoom, interpolation=method)
    return resized >= MAP_THRESHOLD


def _enclosing_diameter(mask: NDArray[np.bool_]) -> float:
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return 2 * cv2.minEnclosingCircle(cv2.convexHull(np.concatenate(outlines)))[1] + 1


def _perimeter(mask: NDArray[np.bool_]) -> float:
    """Crofton's estimate, from how often a short step in each of four directions crosses an edge.

    A count of edge pixels would change by up to 41% as the picture turns. Steps of three pixels
    pass over the pixel staircase, and let a finer vessel, which resampling makes and breaks, count
    only in proportion to its width.
    """
    padded = np.pad(mask, ((3, 3), (0, 3)))
    flat, width = padded.ravel(), padded.shape[1]
    crossings = [
        np.count_nonzero(flat[down * width + across :] != flat[: -(down * width + across)])
        / np.hypot(down, across)
        for down, across in ((0, 3), (3, 0), (2, 2), (2, -2))
    ]
    return float(np.pi / 2 * np.mean(crossings))
