"""What a grader can record about one eye. Grades on either scale are derived from this."""

from dataclasses import dataclass
from enum import StrEnum


class View(StrEnum):
    GRADABLE = "gradable"
    UNGRADABLE = "ungradable"
    NOT_PHOTOGRAPHED = "not_photographed"
    EXCUSED = "excused"  # the eye is absent, or perceives no light


class Sign(StrEnum):
    MICROANEURYSMS = "microaneurysms"
    HAEMORRHAGES = "haemorrhages"
    EXUDATES = "exudates"
    COTTON_WOOL = "cotton_wool"
    VENOUS_LOOP = "venous_loop"
    BLOTS = "blots"
    HAEMORRHAGES_SOME_QUADRANTS = "haemorrhages_some_quadrants"
    BEADING_ONE = "beading_one"
    MILD_IRMA = "mild_irma"
    HAEMORRHAGES_ALL_QUADRANTS = "haemorrhages_all_quadrants"
    BEADING_SEVERAL = "beading_several"
    PROMINENT_IRMA = "prominent_irma"
    NEW_VESSELS_DISC = "new_vessels_disc"
    NEW_VESSELS_ELSEWHERE = "new_vessels_elsewhere"
    VITREOUS_HAEMORRHAGE = "vitreous_haemorrhage"
    FIBROSIS = "fibrosis"
    EXUDATE_NEAR_FOVEA = "exudate_near_fovea"
    MACULAR_EXUDATES = "macular_exudates"
    RED_LESION_NEAR_FOVEA = "red_lesion_near_fovea"
    LASER = "laser"
    STABLE_TREATED = "stable_treated"


class Disease(StrEnum):
    """Disease other than diabetic retinopathy that a screening photograph may show."""

    DETACHMENT = "detachment"
    ARTERY_OCCLUSION = "artery_occlusion"
    DISC_SWELLING = "disc_swelling"
    WET_AMD = "wet_amd"
    VEIN_OCCLUSION = "vein_occlusion"
    SUSPECTED_TUMOUR = "suspected_tumour"
    SUSPECTED_GLAUCOMA = "suspected_glaucoma"
    DRY_AMD = "dry_amd"
    CATARACT = "cataract"
    NAEVUS = "naevus"
    OTHER = "other"


@dataclass(frozen=True)
class Eye:
    view: View = View.GRADABLE
    signs: frozenset[Sign] = frozenset()
    diseases: frozenset[Disease] = frozenset()
    acuity_reduced: bool = False  # 6/12 or worse


_TYPICAL = (
    Sign.MICROANEURYSMS,
    Sign.HAEMORRHAGES,
    Sign.HAEMORRHAGES_ALL_QUADRANTS,
    Sign.NEW_VESSELS_ELSEWHERE,
)


def typical_signs(icdr: int, *, oedema: bool = False) -> frozenset[Sign]:
    """Signs that give this ICDR grade, for data that come with a grade and no features."""
    return frozenset(_TYPICAL[:icdr]) | ({Sign.EXUDATE_NEAR_FOVEA} if oedema else set())
