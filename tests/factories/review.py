"""Visits taken through the real pathway, with the machine's results made up."""

from unittest import mock

from django.db import transaction

from screening.patients.models import Patient, Visit
from screening.patients.pathway import visit_changed
from screening.protocols.findings import Disease, Eye, Sign, View, typical_signs
from screening.review import claims, grading
from screening.review.models import Case
from tests.factories.intake import (
    AnalysisFactory,
    PatientFactory,
    PhotographFactory,
    VisitFactory,
    stored_photograph,
)

MODEL = AnalysisFactory.model_version
FIELDS = [("R", "macula"), ("R", "disc"), ("L", "macula"), ("L", "disc")]


def changed(visit, draw=0.999):
    """`draw` decides the blind sample: 0 is always in it, and the default never is."""
    with transaction.atomic(), mock.patch("screening.review.sampling.draw", return_value=draw):
        visit_changed(visit)
    return case_of(visit)


def case_of(visit):
    return Case.objects.filter(visit=visit).first()


def analysed_visit(
    patient=None,
    *,
    camera=None,
    sampled=False,
    draw=None,
    fields=FIELDS,
    stored=False,
    visit=None,
    **analysis,
):
    """Further keywords (`verdict`, `dr_grade`) are the machine's result for each photograph."""
    visit = visit or VisitFactory(patient=patient or PatientFactory())
    make = stored_photograph if stored else PhotographFactory
    for eye, field in fields:
        AnalysisFactory(
            photograph=make(visit=visit, eye=eye, field=field, camera=camera), **analysis
        )
    changed(visit, draw if draw is not None else 0.0 if sampled else 0.999)
    return visit


def answer(icdr=0, *, oedema=False, ungradable=False, signs=(), diseases=(), **rest):
    """The findings are in the right eye; the left is clear."""
    right = Eye(
        View.UNGRADABLE if ungradable else View.GRADABLE,
        typical_signs(icdr, oedema=oedema) | frozenset(map(Sign, signs)),
        frozenset(map(Disease, diseases)),
    )
    return grading.Answer(right=right, **rest)


def grade_visit(visit, grader, icdr=0, *, regraded=False, **findings):
    slot = claims.claim_case(grader, case_of(visit))
    with mock.patch("screening.review.sampling.draw", return_value=0.0 if regraded else 0.999):
        return grading.submit(grader, slot, answer(icdr, **findings))


def correct_visit(visit, grader, icdr=0, **findings):
    return grading.correct(grader, case_of(visit), answer(icdr, **findings), "Looked again")


def past_catches(camera, grader, count):
    """Referable blind visits that the machine flagged: one real, and quick copies of its case."""
    visit = analysed_visit(camera=camera, sampled=True, verdict="abnormal")
    grade_visit(visit, grader, 2)
    case = Case.objects.filter(visit=visit).values()[0]
    people = Patient.objects.bulk_create(PatientFactory.build_batch(count - 1, site=visit.site))
    visits = Visit.objects.bulk_create(Visit(patient=each, site=visit.site) for each in people)
    Case.objects.bulk_create(Case(**case | {"id": None, "visit_id": each.pk}) for each in visits)
