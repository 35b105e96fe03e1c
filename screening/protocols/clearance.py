"""Which visits the machine may clear without a grader, once it has earned the right."""

from collections.abc import Sequence
from dataclasses import dataclass

CLEARANCE_MONTHS = 12
FIELDS = ("macula", "disc")


@dataclass(frozen=True)
class Picture:
    eye: str
    field: str
    normal: bool  # analysed, readable, and no retinopathy seen
    held: bool = False


@dataclass(frozen=True)
class Circumstances:
    """What the photographs cannot show. Any one of these calls for a grader."""

    reduced_acuity: bool = False
    symptoms: bool = False
    pregnant: bool = False
    earlier_referable: bool = False
    earlier_other_disease: bool = False
    earlier_laser: bool = False
    earlier_ungradable: bool = False


def is_complete(pictures: Sequence[Picture], eyes: Sequence[str], fields_per_eye: int) -> bool:
    """`eyes` are those to be screened: both, unless one is excused."""
    required = {(eye, field) for eye in eyes for field in FIELDS[:fields_per_eye]}
    return bool(required) and required <= {(picture.eye, picture.field) for picture in pictures}


def may_clear(
    pictures: Sequence[Picture],
    circumstances: Circumstances,
    *,
    eyes: Sequence[str],
    fields_per_eye: int,
) -> bool:
    return (
        is_complete(pictures, eyes, fields_per_eye)
        and circumstances == Circumstances()
        and all(picture.normal and not picture.held for picture in pictures)
    )
