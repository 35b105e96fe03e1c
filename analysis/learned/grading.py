"""From evidence to calibrated scores and a grade, and maps that agree with that grade."""

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.learned.evidence import Evidence
from analysis.learned.layout import MAPS
from analysis.learned.model import Calibration
from analysis.odds import probability
from analysis.result import LESION_KINDS, MAP_THRESHOLD

_FAINTEST = 12  # the lowest map level that is ever marked as a lesion
_ALLOWED = {0: (), 1: LESION_KINDS[:1]}  # by the definition of those grades


def scores_of(evidence: Evidence, weights: list[list[float]]) -> NDArray[np.float64]:
    """The chance of ICDR grade 1, 2, 3 and 4 or worse. Each is at least the next."""
    fitted = np.array(weights)
    chances = probability((evidence.clues * fitted[:, :-1]).sum(axis=1) + fitted[:, -1])
    return np.maximum.accumulate(chances[::-1])[::-1]


def grade_of(scores: NDArray[np.float64], cuts: list[float]) -> int:
    """The highest grade whose score reaches its cut."""
    return max((grade for grade, met in enumerate(scores >= cuts, 1) if met), default=0)


def agreeing_maps(
    maps: NDArray[np.uint8], grade: int | None, calibration: Calibration
) -> dict[str, NDArray[np.uint8]]:
    """The lesion and vessel maps, with `MAP_THRESHOLD` as the decision level.

    A spot that the grade rules out stays just below that level. When the grade says there is
    disease and no spot reaches the level, the best one is raised to it, for the grader to check.
    The order of a map's pixels never changes.
    """
    planes = dict(zip(MAPS, maps, strict=True))
    levels = dict(zip(MAPS, calibration.map_levels, strict=True))
    allowed = LESION_KINDS if grade is None else _ALLOWED.get(grade, LESION_KINDS)
    highest = {kind: int(planes[kind].max()) for kind in LESION_KINDS}
    for kind in set(LESION_KINDS) - set(allowed):
        levels[kind] = max(levels[kind], highest[kind] + 1)
    if grade and all(highest[kind] < levels[kind] for kind in allowed):
        best = max(allowed, key=lambda kind: highest[kind] / levels[kind])
        levels[best] = max(_FAINTEST, round(0.8 * highest[best]))
    shown = (name for name in MAPS if name != "optic_disc")
    return {name: _relevelled(planes[name], levels[name]) for name in shown}


def _relevelled(plane: NDArray[np.uint8], level: int) -> NDArray[np.uint8]:
    table = np.interp(np.arange(256), (0, level, max(255, level + 1)), (0, MAP_THRESHOLD, 255))
    return np.asarray(cv2.LUT(plane, table.astype(np.uint8)))
