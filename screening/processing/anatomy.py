"""Where the retina itself contradicts how a photograph is filed."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from screening.imaging.models import Field, HoldReason, Photograph
from screening.processing.identity import Doubt
from screening.processing.models import Analysis, Verdict

_MOST_REFERENCES = 4
_SHOWN = {
    "R": gettext_lazy("The disc and fovea lie as they do in a right eye."),
    "L": gettext_lazy("The disc and fovea lie as they do in a left eye."),
}


def doubts(photograph: Photograph, analysis: Analysis) -> Iterator[Doubt]:
    if not photograph.eye or photograph.field == Field.ANTERIOR:
        return
    seen = eye_seen(analysis)
    if seen and seen != photograph.eye:
        yield HoldReason.EYE_MISMATCH, str(_SHOWN[seen])
    elif _vessels_differ(photograph, analysis):
        detail = _("The vessels match none of this eye's other photographs.")
        yield HoldReason.VESSEL_MISMATCH, detail


def eye_seen(analysis: Analysis) -> str:
    """The eye that the anatomy shows, or "" where it proves nothing.

    The classical engine tells the eye by the fovea, which it finds reliably only near the middle.
    """
    guessed = analysis.engine == "classical" and analysis.line.get("centring") != Field.MACULA
    return "" if guessed or analysis.verdict == Verdict.UNKNOWN else analysis.line.get("eye") or ""


def references(photograph: Photograph) -> list[Photograph]:
    """The trusted photographs of this eye: the latest earlier ones, or else those of this visit.

    Earlier visits come first because a whole visit can be under the wrong person.
    """
    if photograph.visit is None:
        return []
    same_eye = (
        Photograph.objects.gradable()
        .filter(visit__patient=photograph.patient_pk, eye=photograph.eye)
        .filter(analysis__vessel_pattern__isnull=False)
        .exclude(pk=photograph.pk)
        .select_related("analysis", "visit")
        .order_by("-visit__date", "-pk")
    )
    earlier = same_eye.exclude(visit=photograph.visit)[:_MOST_REFERENCES]
    return list(earlier or same_eye[:_MOST_REFERENCES])


def _vessels_differ(photograph: Photograph, analysis: Analysis) -> bool:
    others = references(photograph) if analysis.vessel_pattern else []
    if not others:
        return False
    from analysis.vasculature.alignment import Likeness, VesselPattern, compare_eyes

    new, *earlier = (
        VesselPattern.from_bytes(bytes(result.vessel_pattern or b""))
        for result in (analysis, *(other.analysis for other in others))
    )
    return compare_eyes(new, earlier) is Likeness.DIFFERENT
