"""What the network saw in one photograph, reduced to the few numbers that decisions rest on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from analysis.learned.landmarks import Landmarks
from analysis.learned.layout import FINDINGS, GRADES, MAPS, Outputs
from analysis.odds import probability
from analysis.result import LESION_KINDS, MAP_THRESHOLD
from analysis.spots import find_spots

_FAINT = 40  # the map level from which a spot adds to the evidence


@dataclass(frozen=True)
class Evidence:
    findings: NDArray[np.float32]
    """(len(FINDINGS),) logits."""
    burdens: NDArray[np.float64]
    """For each lesion kind, the logarithm of one plus its spots, weighted by their certainty."""
    landmarks: Landmarks
    vessel_share: float
    """The share of the square that is vessel."""

    @classmethod
    def of(cls, outputs: Outputs) -> Self:
        spots = (find_spots(plane, _FAINT) for plane in outputs.maps[: len(LESION_KINDS)])
        vessels = outputs.maps[MAPS.index("vessels"), ::2, ::2]
        return cls(
            findings=outputs.findings,
            burdens=np.log1p([(each.peaks**2).sum() for each in spots]),
            landmarks=Landmarks.of(outputs),
            vessel_share=np.count_nonzero(vessels >= MAP_THRESHOLD) / vessels.size,
        )

    def joined(self, other: Self, share: float) -> Self:
        """Moved by `share` towards a look at a reflection. What a reflection changes is kept."""
        shares = share * np.not_equal(FINDINGS, "right_eye")
        return replace(
            self,
            findings=self.findings + shares * (other.findings - self.findings),
            burdens=self.burdens + share * (other.burdens - self.burdens),
        )

    def chance(self, finding: str) -> float:
        return float(probability(self.findings[FINDINGS.index(finding)]))

    @property
    def shows_lesions(self) -> bool:
        """About one certain lesion, or several doubtful ones."""
        return bool(np.expm1(self.burdens).sum() >= 1)

    @property
    def shows_more_than_dots(self) -> bool:
        """About two certain haemorrhages or hard exudates, which mild retinopathy never has."""
        return bool(np.expm1(self.burdens[1:3]).sum() >= 2)

    @property
    def clues(self) -> NDArray[np.float64]:
        """(len(GRADES), 1 + lesion kinds): the network's logit for each grade, then the burdens."""
        return np.column_stack([self.findings[: len(GRADES)], [self.burdens] * len(GRADES)])
