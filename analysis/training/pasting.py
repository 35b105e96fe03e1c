"""Move real lesions into healthy eyes from other cameras.

The same eye with and without a few lesions teaches that they, and nothing else, make the grade.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from analysis.learned.layout import MAPS
from analysis.result import LESION_KINDS, MAP_THRESHOLD
from analysis.training.cameras import Picture
from analysis.training.samples import LESIONS, Sample

_MARGIN = 6  # pixels of background kept round a lesion
_LARGEST = 140
_PER_PHOTOGRAPH = 25  # of each kind, so that no one eye dominates
_PER_MARKED_PHOTOGRAPH = 3
_CLEARLY_MARKED = 230
_OFFSET = 16.0
_MOST_LESIONS = (8, 7, 14, 2)
_CHANCE = (0.55, 0.5, 0.33, 0.33)
# For each kind, the range of blue's change as a share of green's.
_WHITENESS = ((0.1, 0.9), (0.1, 0.9), (0.1, 1.1), (0.6, 1.6))


@dataclass(frozen=True)
class Cutting:
    """A lesion as the factor by which it changes its background, which suits any camera."""

    factor: NDArray[np.float32]
    maps: NDArray[np.uint8]
    source_side: int


def stock_of(samples: Sequence[Sample]) -> list[list[Cutting]]:
    """The lesions of each kind that can be cut from the samples, traced or model-labelled."""
    with ThreadPoolExecutor() as pool:
        cut = list(pool.map(cuttings, (each for each in samples if each.maps_file)))
    return [[each for kinds in cut for each in kinds[kind]] for kind in range(len(LESION_KINDS))]


def cuttings(sample: Sample) -> list[list[Cutting]]:
    """Lesions of each kind that stand clear of others and of the rim."""
    picture, maps = sample.picture(), np.dstack(list(sample.maps()[LESIONS]))
    lit = np.asarray(picture.any(axis=2))
    grown = cv2.dilate((maps.max(axis=2) > 0).view(np.uint8), np.ones((3, 3)))
    regions, _ = ndimage.label(grown)
    found: list[list[Cutting]] = [[] for _ in LESION_KINDS]
    by_hand = sample.has_traced_lesions
    most = _PER_PHOTOGRAPH if by_hand else _PER_MARKED_PHOTOGRAPH
    least = MAP_THRESHOLD if by_hand else _CLEARLY_MARKED
    boxes = list(enumerate(ndimage.find_objects(regions), 1))
    for choice in np.random.default_rng(0).permutation(len(boxes)):
        number, box = boxes[choice]
        window = tuple(slice(max(0, axis.start - _MARGIN), axis.stop + _MARGIN) for axis in box)
        own = regions[window] == number
        traced = maps[window] * own[..., None]
        kind = int(traced.sum(axis=(0, 1)).argmax())
        wanted = len(found[kind]) < most and traced.max() >= least
        if wanted and max(own.shape) <= _LARGEST and lit[window].all():
            pixels = np.ascontiguousarray(picture[window])
            background = cv2.inpaint(pixels, grown[window].copy(), 4, cv2.INPAINT_TELEA)
            feather = cv2.GaussianBlur(own.astype(np.float32), (0, 0), 0.8)[..., None]
            factor = 1 + feather * ((pixels + _OFFSET) / (background + _OFFSET) - 1)
            found[kind].append(Cutting(factor.astype(np.float32), traced, len(picture)))
    return found


def paste(
    picture: Picture, maps: Picture, stock: Sequence[Sequence[Cutting]], rng: Generator
) -> tuple[Picture, Picture]:
    """Copies of a square picture and its maps with a few lesions added, as in early disease."""
    picture, maps = picture.copy(), maps.copy()
    kinds = [kind for kind, chance in enumerate(_CHANCE) if rng.random() < chance] or [0]
    for kind in (kind for kind in kinds if stock[kind]):
        cluster = rng.normal(0.5, 0.17, 2)
        for _ in range(1 + int(_MOST_LESIONS[kind] * rng.random() ** 1.5)):
            grouped = LESION_KINDS[kind] == "hard_exudates"
            place = rng.normal(cluster, 0.03) if grouped else rng.normal(0.5, 0.2, 2)
            cutting = stock[kind][int(rng.integers(len(stock[kind])))]
            _paste_one(picture, maps, cutting, place, rng.uniform(*_WHITENESS[kind]), rng)
    return picture, maps


def _paste_one(
    picture: Picture,
    maps: Picture,
    cutting: Cutting,
    place: NDArray[Any],
    whiteness: float,
    rng: Generator,
) -> None:
    least = 0.6 if max(cutting.maps.shape) > 40 else 0.9
    across, down = len(picture) / cutting.source_side * rng.uniform(least, 1.45, 2)
    turns = int(rng.integers(4))
    factor, traced = (
        cv2.resize(np.rot90(part, turns), None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
        for part in (cutting.factor, cutting.maps)
    )
    top, left = np.maximum(place * len(picture), 0).astype(int)
    window = np.s_[top : top + factor.shape[0], left : left + factor.shape[1]]
    if picture[window].shape != factor.shape or picture[window][..., 1].min() < 25:
        return
    if maps[MAPS.index("optic_disc")][window].max() >= MAP_THRESHOLD:
        return
    # The donor's red is often saturated and its blue empty, so both borrow from green.
    mixing = [[1, 0, 0], [rng.uniform(0, 0.3), 1, whiteness], [0, 0, 0.5]]
    change = np.exp(np.log(factor) @ mixing * rng.uniform(0.6, 1.4))
    picture[window] = np.clip((picture[window] + _OFFSET) * change - _OFFSET + 0.5, 0, 255)
    maps[LESIONS, *window] = np.maximum(maps[LESIONS, *window], traced.transpose(2, 0, 1))
