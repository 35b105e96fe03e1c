"""The same eye at the person's earlier visit, laid over today's photograph by its vessels."""

from typing import Any

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from screening.imaging.models import Field, Photograph
from screening.processing import viewing
from screening.review import history
from screening.review.material import analysis_of

MOST_TRIED = 3


def comparison(photograph: Photograph) -> dict[str, Any]:
    """`matrix` is in a canvas's order (a to f), and None where the two could not be aligned."""
    candidates = _candidates(photograph)
    if not candidates:
        return {"message": _("There is no earlier photograph of this eye.")}
    aligned = ((other, matrix) for other in candidates if (matrix := _matrix(other, photograph)))
    other, matrix = next(aligned, (candidates[0], None))
    assert other.visit is not None
    picture = viewing.describe(other, machine=False)
    day = date_format(other.visit.date)
    picture["title"] = _("Earlier: %(date)s · %(what)s") % {"date": day, "what": picture["title"]}
    if matrix is None:
        picture["title"] += " · " + _("not aligned")
        message = _("The vessels could not be aligned, so zoom is not linked and flicker is off.")
    else:
        message = _("Aligned by the vessels with %(date)s.") % {"date": day}
    return {"picture": picture, "matrix": matrix, "message": message}


def _candidates(photograph: Photograph) -> list[Photograph]:
    """From the latest earlier visit that shows this eye; the same field first."""
    assert photograph.visit is not None
    visits = history.earlier_cases(photograph.visit).values("visit")
    of_eye = Photograph.objects.gradable().filter(visit__in=visits, eye=photograph.eye)
    found = list(
        of_eye.exclude(field=Field.ANTERIOR)
        .select_related("visit", "analysis")
        .order_by("-visit__date", "-visit_id", "-pk")[:12]
    )
    latest = [other for other in found if other.visit_id == found[0].visit_id]
    field = viewing.field_of(photograph)
    return sorted(latest, key=lambda other: viewing.field_of(other) != field)[:MOST_TRIED]


def _matrix(moving: Photograph, fixed: Photograph) -> list[float] | None:
    from analysis.vasculature.alignment import VesselPattern, align

    stored = [getattr(analysis_of(each), "vessel_pattern", None) for each in (moving, fixed)]
    alignment = align(*(VesselPattern.from_bytes(each) if each else None for each in stored))
    if alignment is None:
        return None
    (a, c, e), (b, d, f), _last_row = alignment.matrix
    return [a, b, c, d, e, f]
