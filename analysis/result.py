"""What an engine says about one photograph.

Coordinates and lengths are pixels of the upright original, origin top left. Scores run from 0 to 1.
`None` means "not measured".
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from analysis.field_of_view import FieldOfView
from analysis.wording import _

Eye = Literal["L", "R"]
Centring = Literal["macula", "disc", "other"]

LESION_KINDS = ("microaneurysms", "haemorrhages", "hard_exudates", "soft_exudates")
MAP_THRESHOLD = 128


class Verdict(StrEnum):
    NORMAL = "normal"
    ABNORMAL = "abnormal"
    UNKNOWN = "unknown"


class Modality(StrEnum):
    COLOUR = "colour"
    ANGIOGRAM = "angiogram"
    OTHER = "other"


class QualityProblem(StrEnum):
    """Why a picture should be retaken."""

    BLURRED = "blurred"
    DARK = "dark"
    GLARE = "glare"
    SHADOW = "shadow"
    NO_MACULA = "no_macula"
    NO_DISC = "no_disc"
    TOO_SMALL = "too_small"
    NOT_RETINA = "not_retina"

    @property
    def advice(self) -> str:
        """The cause and the remedy, in the photographer's words."""
        return _ADVICE[self]


_ADVICE = {
    QualityProblem.BLURRED: _("blurred: refocus, ask the person to blink, and retake"),
    QualityProblem.DARK: _("too dark: raise the flash or let the pupil widen, and retake"),
    QualityProblem.GLARE: _("glare: check the working distance and the flash, and retake"),
    QualityProblem.SHADOW: _("partly in shadow: centre on the pupil, lift the lid, and retake"),
    QualityProblem.NO_MACULA: _("macula not shown: move the fixation target and retake"),
    QualityProblem.NO_DISC: _("optic disc not shown: move the fixation target and retake"),
    QualityProblem.TOO_SMALL: _("too few pixels to show small lesions: export at full size"),
    QualityProblem.NOT_RETINA: _("not a colour photograph of the retina"),
}


@dataclass(frozen=True)
class Point:
    x: float
    y: float


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Lesions:
    """Lesions of one kind. `spots` has the most certain first, and may stop short of `count`."""

    count: int
    spots: tuple[Circle, ...] = ()
    quadrants: Mapping[str, int] | None = None


@dataclass(frozen=True)
class NewVesselRegion:
    """A place where a reviewer should look for new vessels."""

    x: float
    y: float
    radius: float
    score: float
    on_disc: bool


@dataclass(frozen=True)
class Analysis:
    """One engine's result.

    `maps` holds uint8 probability maps ("vessels", "new_vessels" and each lesion kind), with
    `MAP_THRESHOLD` as the decision level. Each is a square of any side that just contains
    `field_of_view`, whose `restore` puts it back on the original.
    """

    engine: str
    model_version: str
    width: int
    height: int
    modality: Modality
    verdict: Verdict
    reasons: tuple[str, ...]
    dr_grade: int | None = None
    oedema_risk: int | None = None
    referable: bool | None = None
    retinopathy_score: float | None = None
    referable_score: float | None = None
    proliferative_score: float | None = None
    quality_score: float | None = None
    quality_problems: tuple[QualityProblem, ...] = ()
    eye: Eye | None = None
    centring: Centring | None = None
    field_of_view: FieldOfView | None = None
    disc: Circle | None = None
    fovea: Point | None = None
    lesions: Mapping[str, Lesions] | None = None
    features: Mapping[str, float] | None = None
    new_vessel_regions: tuple[NewVesselRegion, ...] = ()
    maps: Mapping[str, NDArray[np.uint8]] = field(default_factory=dict, repr=False, compare=False)

    def line(self, file: str) -> dict[str, Any]:
        """The result as `sightline analyse` prints it and the API returns it, ready for JSON."""
        values = asdict(replace(self, maps={}))
        del values["maps"]
        return {"file": file, "error": None, **values}
