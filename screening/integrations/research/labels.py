"""Which photographs are exported, and the row that describes each."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice

from django.db.models import QuerySet

from analysis.vasculature.catalogue import FEATURE_NAMES
from screening.accounts.models import Site
from screening.imaging.models import Field, Photograph
from screening.integrations.research.pseudonyms import Alias, aliases
from screening.patients.models import Visit
from screening.protocols.findings import Sign, View
from screening.review.models import CaseState, EyeGrade

Row = dict[str, object]

COLUMNS = (
    *("file", "split", "patient", "visit", "eye", "field", "dr_grade", "dme_grade"),
    *("overall_quality", "nhs_grade", "signs", "other_disease", "camera", "camera_model"),
    *("engine", "model_version", *FEATURE_NAMES),
)
_PEOPLE_AT_ONCE = 200


def graded(
    first: date | None = None, last: date | None = None, site: Site | None = None
) -> QuerySet[Photograph]:
    """Colour photographs whose visit has a grader's final grade. The machine's is no label."""
    limits = {"visit__date__gte": first, "visit__date__lte": last, "visit__patient__site": site}
    return (
        Photograph.objects.gradable()
        .filter(visit__case__state=CaseState.FINAL, visit__case__final_grade__isnull=False)
        .filter(analysis__modality="colour")
        .filter(**{lookup: limit for lookup, limit in limits.items() if limit})
        .exclude(field=Field.ANTERIOR)
        .exclude(eye="")
    )


def labelled(photographs: QuerySet[Photograph]) -> Iterator[tuple[Photograph, Row]]:
    """In order of pseudonym, so that the order tells nothing of who came when."""
    everyone = photographs.order_by().values_list("visit__patient", flat=True).distinct()
    named = {}
    for people in _in_batches(list(everyone)):
        named.update(aliases(people))
    for people in _in_batches(sorted(named, key=named.__getitem__)):
        yield from _rows(photographs, {person: named[person] for person in people})


def _in_batches(people: list[int]) -> Iterator[list[int]]:
    rest = iter(people)
    while batch := list(islice(rest, _PEOPLE_AT_ONCE)):
        yield batch


def _rows(
    photographs: QuerySet[Photograph], named: dict[int, Alias]
) -> Iterator[tuple[Photograph, Row]]:
    visits: Counter[int] = Counter()
    numbers = {}
    theirs = Visit.objects.filter(patient__in=named)
    for pk, person in theirs.order_by("date", "pk").values_list("pk", "patient"):
        visits[person] += 1
        numbers[pk] = visits[person]
    grades = EyeGrade.objects.filter(grade__in=theirs.values("case__final_grade"))
    eyes = {(eye.grade_id, eye.eye): eye for eye in grades}
    rows, taken = defaultdict(list), Counter[str]()
    chosen = photographs.filter(visit__patient__in=named).defer("analysis__vessel_pattern")
    for photograph in chosen.select_related("visit__case", "analysis", "camera").order_by("pk"):
        visit = photograph.visit
        eye = eyes.get((visit.case.final_grade_id or 0, photograph.eye)) if visit else None
        if visit is None or eye is None:  # reopened since it was chosen
            continue
        alias, number = named[visit.patient_id], numbers[visit.pk]
        stem = f"{alias.code}_{number}_{photograph.eye}"
        taken[stem] += 1
        row: Row = {"file": f"{stem}_{taken[stem]}.jpg", "split": alias.split}
        row |= {"patient": alias.code, "visit": number, **_grade(eye), **_picture(photograph)}
        rows[visit.patient_id].append((photograph, row))
    for person in named:
        yield from rows[person]


def _grade(eye: EyeGrade) -> Row:
    """A grader judges the eye, so a gradable eye does not vouch for each photograph's quality."""
    seen = eye.view == View.GRADABLE
    return {
        "dr_grade": eye.icdr,
        "dme_grade": _oedema_risk(eye.signs) or (0 if seen else None),
        "overall_quality": 0 if eye.view == View.UNGRADABLE else None,
        "nhs_grade": eye.nhs,
        "signs": " ".join(eye.signs),
        "other_disease": " ".join(eye.diseases),
    }


def _oedema_risk(signs: list[str]) -> int:
    """IDRiD's scale: 2 for exudate within a disc diameter of the fovea, 1 for any further out."""
    if Sign.EXUDATE_NEAR_FOVEA in signs:
        return 2
    return int(Sign.EXUDATES in signs or Sign.MACULAR_EXUDATES in signs)


def _picture(photograph: Photograph) -> Row:
    """A camera's name may be a place's or a person's, so it goes by its number."""
    camera, analysis = photograph.camera, photograph.analysis
    return {
        "eye": photograph.eye,
        "field": photograph.field,
        "camera": f"camera-{camera.pk}" if camera else "unlisted",
        "camera_model": f"{camera.make} {camera.model}".strip() if camera else "",
        "engine": analysis.engine,
        "model_version": analysis.model_version,
        **(analysis.line.get("features") or {}),
    }
