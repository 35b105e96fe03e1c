"""Classify the candidates, sum them up as evidence, and draw the ones that are believed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.anatomy import Anatomy
from analysis.classical.candidates import describe
from analysis.classical.exudates import bright_candidates
from analysis.classical.network import Network
from analysis.classical.red_lesions import red_candidates
from analysis.classical.retina import SIDE, Plane, Retina

# Each classifier's classes are "nothing", then these.
FAMILIES = {
    "red": ("microaneurysms", "haemorrhages"),
    "bright": ("hard_exudates", "soft_exudates"),
}
TRUSTED_WEIGHT = 5
"""Training counts lesions of untraced eyes this many times, which inflates the odds as much."""

_RANKS = [0, 1, 3, 7]
_REACH = {"microaneurysms": 4, "haemorrhages": 18, "hard_exudates": 14, "soft_exudates": 18}
_LEAST_DRAWN = 0.005


@dataclass(frozen=True, eq=False)
class Candidates:
    """(N, 2) places and their (N, features) descriptions."""

    places: NDArray[np.intp]
    descriptions: NDArray[np.float32]

    @classmethod
    def at(cls, anatomy: Anatomy, places: NDArray[np.intp]) -> Self:
        return cls(places, describe(anatomy, places))


def find_candidates(anatomy: Anatomy) -> dict[str, Candidates]:
    """The candidates of each family."""
    return {
        "red": Candidates.at(anatomy, red_candidates(anatomy)),
        "bright": Candidates.at(anatomy, bright_candidates(anatomy)),
    }


def classify(
    candidates: Mapping[str, Candidates], red: Network, bright: Network
) -> dict[str, NDArray[np.float32]]:
    """For each family, (N, 3) probabilities."""
    networks = {"red": red, "bright": bright}
    return {name: networks[name].probabilities(candidates[name].descriptions) for name in FAMILIES}


def evidence(probabilities: Mapping[str, NDArray[np.float32]]) -> NDArray[np.float32]:
    """For each family, the log odds of its likeliest lesions and each kind's expected count."""
    clues = []
    for name in FAMILIES:
        chances = np.append(1 - probabilities[name][:, 0], np.zeros(max(_RANKS) + 1))
        ranked = np.sort(chances)[::-1][_RANKS].clip(0.005, 0.995)
        clues += [np.log(ranked / (1 - ranked)), np.log1p(probabilities[name][:, 1:].sum(axis=0))]
    return np.concatenate(clues).astype(np.float32)


def lesion_maps(
    retina: Retina,
    candidates: Mapping[str, Candidates],
    probabilities: Mapping[str, NDArray[np.float32]],
) -> dict[str, Plane]:
    """For each kind, the candidates that are likeliest of that kind, filled with their chance."""
    maps: dict[str, Plane] = {}
    for name, kinds in FAMILIES.items():
        contrast = -retina.green if name == "red" else retina.green
        maps |= {kind: np.zeros((SIDE, SIDE), np.float32) for kind in kinds}
        for (x, y), row in zip(candidates[name].places, probabilities[name], strict=True):
            chance = (1 - row[0]) / (1 + (TRUSTED_WEIGHT - 1) * row[0])
            if chance >= _LEAST_DRAWN:
                kind = kinds[row[1:].argmax()]
                window, extent = _extent(contrast, int(x), int(y), _REACH[kind])
                np.maximum(maps[kind][window], extent * chance, out=maps[kind][window])
    return maps


def _extent(
    contrast: Plane, x: int, y: int, reach: int
) -> tuple[tuple[slice, slice], NDArray[Any]]:
    """A window round (x, y), and the pixels in it joined to that peak at over half its height."""
    top, left = max(0, y - reach), max(0, x - reach)
    window = slice(top, y + reach + 1), slice(left, x + reach + 1)
    patch, seed = contrast[window], (y - top, x - left)
    base = min(float(np.percentile(patch, 25)), float(patch[seed]))
    rows, columns = np.indices(patch.shape)
    near = np.hypot(rows - seed[0], columns - seed[1]) <= reach
    regions = cv2.connectedComponents((near & (2 * patch >= patch[seed] + base)).view(np.uint8))[1]
    return window, (regions == regions[seed]) & near
