"""What goes into the network and what comes out, shared by training and the engine."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.field_of_view import FieldOfView
from analysis.reading import Photograph
from analysis.result import LESION_KINDS

SIDE = 768
"""Pixels across the field, as the network takes it. A microaneurysm is two to six."""

MAPS = (*LESION_KINDS, "vessels", "optic_disc", "new_vessels")
LANDMARKS = ("disc", "fovea")

GRADES = ("grade_1", "grade_2", "grade_3", "grade_4")
"""Each is "this ICDR grade or worse"."""
FAULTS = ("blurred", "dark", "glare", "shadow")
FINDINGS = (*GRADES, "right_eye", "unusable", *FAULTS, "not_retina")


@dataclass(frozen=True)
class Outputs:
    """The network's uncalibrated answer for one square."""

    maps: NDArray[np.uint8]
    """(len(MAPS), SIDE, SIDE) probabilities times 255."""
    landmarks: NDArray[np.float32]
    """(len(LANDMARKS), SIDE / 16, SIDE / 16) heat maps from 0 to 1."""
    findings: NDArray[np.float32]
    """(len(FINDINGS),) logits."""

    def mirrored(self) -> "Outputs":
        """As for the square with its left and right exchanged."""
        maps = np.asarray(cv2.flip(self.maps.reshape(-1, SIDE), 1)).reshape(self.maps.shape)
        other_eye = np.where(np.equal(FINDINGS, "right_eye"), -self.findings, self.findings)
        return Outputs(maps.view(np.uint8), self.landmarks[..., ::-1], other_eye)


def square_of(photograph: Photograph, field: FieldOfView, side: int = SIDE) -> NDArray[np.uint8]:
    """The (side, side, 3) RGB square round the field, black from its rim outwards."""
    square = field.crop(photograph.pixels, side, scale=photograph.scale)
    inside = field.mask(photograph.width, photograph.height, side, reach=0.99)
    return np.asarray(cv2.copyTo(square, inside.view(np.uint8)))
