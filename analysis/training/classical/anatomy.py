"""The vessel perceptron, and the judge of places that may be the disc."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis import batch
from analysis.classical.disc import CELL, disc_signs
from analysis.classical.network import Network
from analysis.classical.retina import DISC_RADIUS, SIDE
from analysis.classical.vessels import find_vessels, perceptron_inputs
from analysis.evaluation.folders import Example
from analysis.training.classical.fitting import TrainingError, fit_perceptron
from analysis.training.classical.views import Seen, View

Labelled = tuple[NDArray[Any], NDArray[Any]]  # rows and their classes

_PIXELS_PER_VIEW = 2000
_VESSEL_SHARE = 8718 / 25094  # of the examples, as in the paper
_MOST_DISCS = 200
_CELLS_PER_VIEW = 500


def train_vessels(examples: Sequence[Example], jobs: int | None) -> Network:
    """The 6–30–2 perceptron, with a sixth of its examples held out to stop it early."""
    views = [View(e, copy) for e in examples if "vessels" in e.masks for copy in (0, 1)]
    if not views:
        raise TrainingError("no training photograph has a mask in masks/vessels/")
    rows, labels = _gathered(_vessel_pixels, views, jobs, "Vessels")
    return fit_perceptron(rows, labels, [30], early_stopping=True, validation_fraction=1 / 6)


def train_disc(examples: Sequence[Example], vessels: Network, jobs: int | None) -> Network:
    marked = [example for example in examples if example.disc]
    if not marked:
        raise TrainingError("no training photograph has disc_x and disc_y")
    marked = marked[:: -(-len(marked) // _MOST_DISCS)]
    views = [View(example, index % 2) for index, example in enumerate(marked)]
    rows, labels = _gathered(partial(_disc_cells, vessels), views, jobs, "Discs")
    return fit_perceptron(rows, labels, [16], alpha=0.02, max_iter=25)


def _gathered(
    function: Callable[[View], Labelled | None], views: list[View], jobs: int | None, name: str
) -> Labelled:
    parts = list(filter(None, batch.run(function, views, jobs=jobs, description=name)))
    if not parts:
        raise TrainingError(f"{name}: no field of view was found in any photograph")
    rows, labels = zip(*parts, strict=True)
    return np.vstack(rows), np.concatenate(labels)


def _vessel_pixels(view: View) -> Labelled | None:
    if (seen := Seen.of(view)) is None:
        return None
    is_vessel = seen.traced("vessels").ravel() >= 0.5
    inside, random = seen.retina.mask.ravel(), view.random()
    chosen = np.concatenate(
        [
            random.permutation(np.flatnonzero(inside & wanted))[: round(_PIXELS_PER_VIEW * share)]
            for wanted, share in ((is_vessel, _VESSEL_SHARE), (~is_vessel, 1 - _VESSEL_SHARE))
        ]
    )
    rows = np.column_stack([plane.ravel()[chosen] for plane in perceptron_inputs(seen.retina)])
    return rows, is_vessel[chosen]


def _disc_cells(vessels: Network, view: View) -> Labelled | None:
    """The cells at the disc's centre, and others well away from it, half of them much like it."""
    if (seen := Seen.of(view)) is None or view.example.disc is None:
        return None
    signs = disc_signs(seen.retina, find_vessels(seen.retina, vessels))
    x, y = seen.field.to_square(view.example.disc.x, view.example.disc.y, SIDE)
    rows, columns = (np.indices(signs.shape[:2]) + 0.5) * CELL
    distance = np.hypot(columns - x, rows - y) / DISC_RADIUS
    others = signs[(distance > 0.9) & seen.retina.mask[CELL // 2 :: CELL, CELL // 2 :: CELL]]
    odds = np.exp(others[:, 0].astype(float))
    odds = (odds / odds.sum() + 1 / len(odds)) / 2
    others = view.random().choice(others, _CELLS_PER_VIEW, p=odds)
    centre = signs[distance < 0.4]
    return np.vstack([centre, others]), np.repeat([True, False], [len(centre), len(others)])
