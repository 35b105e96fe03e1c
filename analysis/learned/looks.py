"""Look again at a photograph whose verdict is a close call.

Shifting a picture by a fraction of a pixel moves the network's answer a little. Reflections move it
in different ways, so their mean is steadier.
"""

from collections.abc import Iterator

from analysis.learned.evidence import Evidence
from analysis.learned.grading import scores_of
from analysis.learned.layout import Outputs
from analysis.learned.model import Calibration
from analysis.odds import log_odds

_CLOSE = 0.5  # log odds; single looks scatter by about 0.4
_SUREST = 1e-6


def settled(evidence: Evidence, others: Iterator[Outputs], calibration: Calibration) -> Evidence:
    """The mean of as many looks as it takes to get clear of the thresholds, or of them all."""
    looks = 1
    while _margin(evidence, calibration) < _CLOSE / looks**0.5 and (other := next(others, None)):
        looks += 1
        evidence = evidence.joined(Evidence.of(other), 1 / looks)
    return evidence


def _margin(evidence: Evidence, calibration: Calibration) -> float:
    """How far it is from normal to abnormal, or from usable to unusable."""
    calls = (
        (scores_of(evidence, calibration.weights)[0], calibration.grade_cuts[0]),
        (evidence.chance("unusable"), calibration.most_unusable),
    )
    return min(
        float(abs(log_odds(score, _SUREST) - log_odds(cut, _SUREST))) for score, cut in calls
    )
