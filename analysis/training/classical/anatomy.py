"""The vessel perceptron, and the judges of the disc's place and the eye's side."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis import batch
from analysis.classical.cells import CELL
from analysis.classical.disc import disc_odds, disc_signs, find_disc
from analysis.classical.network import Network
from analysis.classical.retina import DISC_RADIUS, SIDE, Retina
from analysis.classical.side import side_signs
from analysis.classical.vessels import find_vessels, perceptron_inputs
from analysis.classical.weights import AnatomyWeights
from analysis.evaluation.folders import Example
from analysis.training.classical.fitting import (
    Labelled,
    TrainingError,
    fit_logistic,
    fit_perceptron,
)
from analysis.training.classical.views import Seen, View, thinned

_PIXELS_PER_VIEW = 2000
_VESSEL_SHARE = 0.43  # of the examples; the paper's 0.35 misses too many fine vessels
_MOST_MARKED, _MOST_UNMARKED, _MOST_SIDES = 150, 200, 350
_CELLS_PER_VIEW = 400
_CLEAR_LEAD = 2.5  # log odds by which an unmarked disc must beat every other place


def train_anatomy(examples: Sequence[Example], jobs: int | None) -> AnatomyWeights:
    vessels = train_vessels(examples, jobs)
    disc = train_disc(examples, vessels, jobs)
    return AnatomyWeights(vessels, disc, train_side(examples, vessels, disc, jobs))


def train_vessels(examples: Sequence[Example], jobs: int | None) -> Network:
    """The 6–30–2 perceptron, with a sixth of its examples held out to stop it early."""
    views = [View(e, copy) for e in examples if "vessels" in e.masks for copy in (0, 1)]
    parts = _gathered(_vessel_pixels, views, jobs, "Vessels")
    rows, labels = _joined(parts, "a mask in masks/vessels/")
    return fit_perceptron(rows, labels, [30], early_stopping=True, validation_fraction=1 / 6)


def train_disc(examples: Sequence[Example], vessels: Network, jobs: int | None) -> Network:
    """Learn from marked discs, then also from those found beyond doubt on other cameras."""

    def fit(parts: list[Labelled]) -> Network:
        return fit_perceptron(*_joined(parts, "disc_x and disc_y"), [16], alpha=0.05, max_iter=15)

    marked = thinned([example for example in examples if example.disc], _MOST_MARKED)
    views = [View(example, index % 3) for index, example in enumerate(marked)]
    parts = _gathered(partial(_marked_disc, vessels), views, jobs, "Discs")
    unmarked = thinned([example for example in examples if not example.disc], _MOST_UNMARKED)
    find = partial(_unmarked_disc, vessels, fit(parts))
    return fit(parts + _gathered(find, [*map(View, unmarked)], jobs, "More discs"))


def train_side(
    examples: Sequence[Example], vessels: Network, disc: Network, jobs: int | None
) -> Network:
    views = [*map(View, thinned([example for example in examples if example.eye], _MOST_SIDES))]
    parts = _gathered(partial(_sides, vessels, disc), views, jobs, "Sides")
    return fit_logistic(*_joined(parts, "an eye, L or R"), strength=50)


def _gathered(
    function: Callable[[View], Labelled | None], views: list[View], jobs: int | None, name: str
) -> list[Labelled]:
    return list(filter(None, batch.run(function, views, jobs=jobs, description=name)))


def _joined(parts: list[Labelled], need: str) -> Labelled:
    if not parts:
        raise TrainingError(f"no readable training photograph has {need}")
    rows, labels = zip(*parts, strict=True)
    return np.vstack(rows), np.concatenate(labels)


def _vessel_pixels(view: View) -> Labelled | None:
    if (seen := Seen.of(view)) is None:
        return None
    inside, random = seen.retina.mask.ravel(), view.random()
    # A fine vessel never covers half a pixel, so a pixel is vessel as often as it is covered.
    is_vessel = seen.traced("vessels").ravel() > random.random(len(inside))
    chosen = np.concatenate(
        [
            random.permutation(np.flatnonzero(inside & wanted))[: round(_PIXELS_PER_VIEW * share)]
            for wanted, share in ((is_vessel, _VESSEL_SHARE), (~is_vessel, 1 - _VESSEL_SHARE))
        ]
    )
    rows = np.column_stack([plane.ravel()[chosen] for plane in perceptron_inputs(seen.retina)])
    return rows, is_vessel[chosen]


def _marked_disc(vessels: Network, view: View) -> Labelled | None:
    if (seen := Seen.of(view)) is None or view.example.disc is None:
        return None
    signs = disc_signs(seen.retina, find_vessels(seen.retina, vessels))
    x, y = seen.field.to_square(view.example.disc.x, view.example.disc.y, SIDE // CELL)
    return _cells(view, seen.retina, signs, _radii_from(x, y), np.exp(signs[..., 0]))


def _unmarked_disc(vessels: Network, judge: Network, view: View) -> Labelled | None:
    if (seen := Seen.of(view)) is None:
        return None
    signs = disc_signs(seen.retina, find_vessels(seen.retina, vessels))
    odds = disc_odds(seen.retina, signs, judge)
    _, peak, _, (x, y) = cv2.minMaxLoc(odds)
    distance = _radii_from(x, y)
    if peak < odds[distance > 1.5].max() + _CLEAR_LEAD:
        return None
    return _cells(view, seen.retina, signs, distance, np.exp(odds / 2))


def _radii_from(x: float, y: float) -> NDArray[Any]:
    """Each cell's distance from cell (x, y), in disc radii."""
    rows, columns = np.indices((SIDE // CELL,) * 2)
    return np.asarray(np.hypot(columns - x, rows - y) * CELL / DISC_RADIUS)


def _cells(
    view: View, retina: Retina, signs: NDArray[Any], distance: NDArray[Any], likeness: NDArray[Any]
) -> Labelled:
    """The cells at the disc's centre, and others well away from it, half of them much like it."""
    away = (distance > 1) & retina.mask[CELL // 2 :: CELL, CELL // 2 :: CELL]
    odds = likeness[away].astype(float)
    others = view.random().choice(
        signs[away], _CELLS_PER_VIEW, p=(odds / odds.sum() + 1 / len(odds)) / 2
    )
    centre = signs[distance < 0.4]
    return np.vstack([centre, others]), np.repeat([True, False], [len(centre), len(others)])


def _sides(vessels: Network, judge: Network, view: View) -> Labelled | None:
    """The photograph, and its mirror image as the other eye."""
    if (seen := Seen.of(view)) is None:
        return None
    found = find_vessels(seen.retina, vessels)
    if (disc := find_disc(seen.retina, found, judge)) is None:
        return None
    signs, is_right = side_signs(seen.retina, found, disc), view.example.eye == "R"
    return np.array([signs, -signs]), np.array([is_right, not is_right])
