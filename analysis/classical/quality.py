"""Whether a picture is a retina, and clear enough for the absence of lesions to mean anything."""

from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np

from analysis.classical.anatomy import Anatomy
from analysis.classical.cells import CELL, trunk_directions
from analysis.classical.retina import DISC_RADIUS, Plane, smooth
from analysis.classical.vessels import SURE
from analysis.odds import probability
from analysis.result import QualityProblem

LEAST_QUALITY = 0.5

_CERTAIN = 0.98
_RIM = 45  # pixels left out, because a blurred rim looks like a strong vessel
_LONG = 130  # pixels


@dataclass(frozen=True)
class Measures:
    """`fine`, `middle` and `coarse` are the depth of the darkest lines at three scales."""

    light: float
    """The median of the brightest channel, in grey levels."""
    white: float
    """The level of the dimmest channel in the most washed-out eighth of the field."""
    lit: float
    """The share of the field that is neither black nor far darker than the rest."""
    redness: float
    """The share of the field in which red outweighs blue."""
    fine: float
    middle: float
    coarse: float
    dark_to_bright: float
    """The darkest lines against the brightest."""
    dark_to_typical: float
    joined: float
    """The share of the vessels that lies in long pieces."""
    radial: float
    """1 if all vessels near the disc run straight from it, 0 if they run every way."""

    @classmethod
    def of(cls, anatomy: Anatomy) -> Self:
        retina = anatomy.retina
        colours = retina.sample(retina.background)
        light = colours.max(axis=1)
        inner = retina.depth >= min(_RIM, retina.depth.max() / 2)
        green = np.log(retina.colour[..., 1] + np.float32(8))
        scales = [smooth(green, sigma)[::2, ::2][inner[::2, ::2]] for sigma in (0.8, 1.8, 3.9, 8)]
        fine, middle, coarse = np.diff(scales, axis=0)
        low, high = np.percentile(middle, [4, 96])
        depth = float(middle[middle >= high].mean())
        return cls(
            light=float(np.median(light)),
            white=float(np.percentile(colours.min(axis=1), 88)),
            lit=retina.cover * float(np.mean(light > 0.27 * np.percentile(light, 90))),
            redness=float(np.mean(colours[:, 0] > 1.05 * colours[:, 2])),
            fine=float(fine[middle >= high].mean()),
            middle=depth,
            coarse=float(coarse[middle >= high].mean()),
            dark_to_bright=depth / max(1e-4, -float(middle[middle <= low].mean())),
            dark_to_typical=depth / max(1e-4, float(np.median(np.abs(middle)))),
            joined=_joined((anatomy.vessels >= SURE) & inner),
            radial=_radial(anatomy, inner),
        )

    @property
    def scores(self) -> dict[QualityProblem, float]:
        """From 0 to 1; the picture has each problem whose score is below `LEAST_QUALITY`."""
        sharpness = self.middle / max(1e-4, self.coarse)
        scores = {
            QualityProblem.DARK: _score(self.light, 42, 5),
            QualityProblem.BLURRED: min(
                _score(sharpness, 0.72, 0.08), _score(self.fine, 0.005, 0.006)
            ),
            QualityProblem.SHADOW: _score(self.lit, 0.64, 0.05),
            QualityProblem.GLARE: 1 - _score(self.white, 182, 15),
            QualityProblem.NO_DISC: min(
                _score(self.radial * self.joined, 0.005, 0.1), _score(self.joined, 0.2, 0.03)
            ),
        }
        return {QualityProblem.NOT_RETINA: self._likeness, **scores}

    @property
    def _likeness(self) -> float:
        """A vessel tree that meets at a disc outweighs any oddity, since disease is odd too."""
        usual = min(
            _score(self.redness, 0.2, 0.05),
            1 - _score(self.middle, 0.15, 0.01),
            1 - _score(self.middle / max(1e-4, self.dark_to_bright), 0.1, 0.005),
            _score(self.dark_to_bright, 0.7, 0.05),
            1 - _score(self.dark_to_typical, 16, 1),
        )
        return max(usual, _score(self.radial * self.joined, 0.4, 0.03))


def score_needed(threshold: Any, quality: Any) -> Any:
    """The retinopathy score that means abnormal. Poor pictures need more, being full of mimics."""
    poorness = np.maximum(0, 1 - quality / LEAST_QUALITY)
    return threshold + poorness * (_CERTAIN - threshold)


def _score(value: float, limit: float, softness: float) -> float:
    """Rises through one half at `limit`."""
    return float(probability((value - limit) / softness))


def _joined(vessels: Plane) -> float:
    stats = cv2.connectedComponentsWithStats(vessels.view(np.uint8))[2][1:]
    is_long = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT]) > _LONG
    areas = stats[:, cv2.CC_STAT_AREA]
    return float(areas[is_long].sum() / max(1, areas.sum()))


def _radial(anatomy: Anatomy, inner: Plane) -> float:
    if anatomy.disc is None:
        return 0
    amount, upright, slanted = trunk_directions(anatomy.retina, anatomy.vessels * inner)
    rows, columns = (np.indices(amount.shape) + 0.5) * CELL
    offsets = (columns - anatomy.disc.x + 1j * (rows - anatomy.disc.y)) / DISC_RADIUS
    near, turn = (np.abs(offsets) > 1) & (np.abs(offsets) < 4.5), 2 * np.angle(offsets)
    across = upright * np.cos(turn) + slanted * np.sin(turn)
    return float(-across[near].sum() / (amount[near].sum() + 1e-6))
