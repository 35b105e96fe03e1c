"""Whether a photograph is good enough to be called normal, and if it is not, why."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.learned.evidence import Evidence
from analysis.learned.landmarks import SURE
from analysis.learned.layout import FAULTS
from analysis.result import QualityProblem

USABLE = 0.5
"""The quality score from which a photograph has no problem."""
MOST_SHADOW = 0.3  # of the field

_LEAST_DIAMETER = 200  # pixels across the field
_LEAST_VESSEL_SHARE = 0.025
_DOUBTFUL_RETINA = 0.25
_CERTAINLY_NO_RETINA = 0.8


@dataclass(frozen=True)
class Quality:
    score: float
    problems: tuple[QualityProblem, ...]


def is_retina(evidence: Evidence, square: NDArray[np.uint8]) -> bool:
    """A ruined photograph of a retina still is one: its colour or a disc speaks for it."""
    red, green, blue = square[::16, ::16].mean(axis=(0, 1))
    likely = evidence.landmarks.disc is not None or red > 1.3 * max(green, blue)
    return evidence.chance("not_retina") < (_CERTAINLY_NO_RETINA if likely else _DOUBTFUL_RETINA)


def shadow_share(square: NDArray[np.uint8]) -> float:
    """How much of the field has under a quarter of the light of its well-lit part.

    The network finds most shadows, but it can read through one that hides half the retina.
    """
    light, least = _light(square)
    return float(np.mean(light < least)) if len(light) else 1.0


def lit_part(square: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The square with its shadow made black, as if that lay outside the field."""
    light = cv2.blur(square[..., :2].sum(axis=2, dtype=np.float32), (5, 5))
    return np.asarray(square * (light >= _light(square)[1])[..., None], np.uint8)


def _light(square: NDArray[np.uint8]) -> tuple[NDArray[np.uint64], float]:
    """Red plus green at points across the field, and the level below which it is shadow."""
    coarse = square[:: len(square) // 64, :: len(square) // 64]
    x, y = np.meshgrid(*[np.linspace(-1, 1, len(coarse))] * 2)
    light = coarse[..., :2].sum(axis=2)[(np.hypot(x, y) < 0.9) & coarse.any(axis=2)]
    return light, float(np.percentile(light, 85)) / 4 if len(light) else 0


def judge(evidence: Evidence, diameter: float, shadow: float, most_unusable: float) -> Quality:
    """Each way of failing is scored so that `USABLE` is its pass mark, and the worst decides."""
    disc, fovea = evidence.landmarks.certainty
    clarity = min(
        1 - _marked(evidence.chance("unusable"), most_unusable),
        _with_room(evidence.vessel_share, _LEAST_VESSEL_SHARE),
    )
    scores = {
        QualityProblem.NOT_RETINA: 1 - _marked(evidence.chance("not_retina"), _DOUBTFUL_RETINA),
        **dict.fromkeys(_causes(evidence), clarity),
        QualityProblem.TOO_SMALL: _with_room(diameter, _LEAST_DIAMETER),
    }
    lit = 1 - _marked(shadow, MOST_SHADOW)
    scores[QualityProblem.SHADOW] = min(lit, scores.get(QualityProblem.SHADOW, 1))
    framing = {
        QualityProblem.NO_MACULA: _with_room(fovea, SURE),
        QualityProblem.NO_DISC: _with_room(disc, SURE),
    }
    # In a spoiled photograph the landmarks are hidden, not out of the frame.
    named = scores if min(clarity, lit) < USABLE else scores | framing
    problems = tuple(problem for problem, score in named.items() if score < USABLE)
    return Quality(min(*scores.values(), *framing.values()), problems)


def _causes(evidence: Evidence) -> list[QualityProblem]:
    """The likeliest fault, and any other that is more likely than not."""
    likeliest, *others = sorted(FAULTS, key=evidence.chance, reverse=True)
    named = [likeliest, *(fault for fault in others if evidence.chance(fault) > 0.5)]
    return [QualityProblem(fault) for fault in named]


def _marked(chance: float, limit: float) -> float:
    """A chance with its odds rescaled so that `limit` becomes one half."""
    return chance * (1 - limit) / (chance * (1 - limit) + (1 - chance) * limit)


def _with_room(value: float, least: float) -> float:
    """One half at `least`, and one from half as much again."""
    return min(1.0, max(value / least - 0.5, 0.5 * value / least))
