"""What goes into the network and what comes out, shared by training and the engine."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.field_of_view import FieldOfView
from analysis.reading import Photograph
from analysis.result import LESION_KINDS

FULL_SIDE = 1024
"""The most pixels across the field that a network takes. A microaneurysm is three to eight."""

MAPS = (*LESION_KINDS, "vessels", "optic_disc")
LANDMARKS = ("disc", "fovea")

GRADES = ("grade_1", "grade_2", "grade_3", "grade_4")
"""Each is "this ICDR grade or worse"."""
FAULTS = ("blurred", "dark", "glare", "shadow")
FINDINGS = (*GRADES, "right_eye", "unusable", *FAULTS, "not_retina")


@dataclass(frozen=True)
class Outputs:
    """The network's uncalibrated answer for one square."""

    maps: NDArray[np.uint8]
    """(len(MAPS), side, side) probabilities times 255."""
    landmarks: NDArray[np.float32]
    """(len(LANDMARKS), side / 16, side / 16) heat maps from 0 to 1."""
    findings: NDArray[np.float32]
    """(len(FINDINGS),) logits."""


def square_of(photograph: Photograph, field: FieldOfView, side: int) -> NDArray[np.uint8]:
    """The (side, side, 3) RGB square round the field, black from its rim outwards."""
    square = field.crop(photograph.pixels, side, scale=photograph.scale)
    inside = field.mask(photograph.width, photograph.height, side, reach=0.99)
    return np.asarray(cv2.copyTo(square, inside.view(np.uint8)))
