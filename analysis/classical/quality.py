"""Whether a picture is a retina, and clear enough for the absence of lesions to mean anything."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.classical.anatomy import Anatomy
from analysis.classical.retina import smooth
from analysis.result import QualityProblem

LEAST_QUALITY = 0.5


@dataclass(frozen=True)
class Measures:
    light: float
    """The median of the brightest channel, in grey levels."""
    redness: float
    """The share of the field in which red outweighs blue."""
    tree: float
    """The share of the field that long vessels cover."""
    lines: float
    """Of the strong dark and bright detail, the share that lies on those vessels."""
    contrast: float
    """How much darker the main vessels are than their background."""
    sharpness: float
    """Fine against coarse detail, on the vessels."""
    shadow: float
    """The share of the field that is far darker than the rest."""
    glare: float
    """The share of the field that is washed out."""

    @classmethod
    def of(cls, anatomy: Anatomy) -> Self:
        retina = anatomy.retina
        colours = retina.sample(retina.background)
        light = colours.max(axis=1)
        tree = retina.sample(anatomy.tree)
        soft = smooth(retina.green, 1.5)
        fine, coarse = retina.sample(soft - retina.green), retina.sample(smooth(soft, 3) - soft)
        strong = np.abs(coarse) >= np.percentile(np.abs(coarse), 96)
        white = colours.min(axis=1)
        return cls(
            light=float(np.median(light)),
            redness=float(np.mean(colours[:, 0] > 1.05 * colours[:, 2])),
            tree=float(tree.mean()),
            lines=float(tree[strong].mean()),
            contrast=retina.vessel_contrast,
            sharpness=float(np.sqrt((fine[tree] ** 2).sum() / ((coarse[tree] ** 2).sum() + 1e-6))),
            shadow=float(np.mean(light < 0.3 * np.percentile(light, 80))),
            glare=float(np.mean((white > 200) | (white > np.percentile(white, 20) + 70))),
        )

    @property
    def scores(self) -> dict[QualityProblem, float]:
        """From 0 to 1; the picture has each problem whose score is below `LEAST_QUALITY`."""
        return {
            QualityProblem.NOT_RETINA: min(
                _score(self.redness, 0.2, 0.1), _score(self.lines, 0.3, 0.05)
            ),
            QualityProblem.DARK: _score(self.light, 35, 8),
            QualityProblem.BLURRED: min(
                _score(self.sharpness, 0.4, 0.04), _score(self.tree, 0.03, 0.01)
            ),
            QualityProblem.SHADOW: 1 - _score(self.shadow, 0.25, 0.06),
            QualityProblem.GLARE: 1 - _score(self.glare, 0.15, 0.04),
        }


def _score(value: float, limit: float, softness: float) -> float:
    """Rises through one half at `limit`."""
    return float(1 + np.tanh((value - limit) / (2 * softness))) / 2
