"""What a person's other visits mean for this one."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from screening.patients.models import Eye, Status, Visit
from screening.protocols import grades
from screening.protocols.agreement import is_normal
from screening.protocols.clearance import Circumstances
from screening.protocols.outcomes import Action
from screening.protocols.rules import Scheme
from screening.review.models import Case, CaseState

# Two screens closer than this are one look at the eyes, and do not earn the extended recall.
LEAST_GAP = timedelta(days=270)
# Pregnancy put on the register this soon after a visit was already there at the visit.
RECENT = timedelta(days=14)


def earlier_cases(visit: Visit) -> QuerySet[Case]:
    """Latest first."""
    before = Q(visit__date__lt=visit.date) | Q(visit__date=visit.date, visit__pk__lt=visit.pk)
    return (
        Case.objects.filter(before, visit__patient=visit.patient_id)
        .exclude(state=CaseState.EMPTY)
        .select_related("visit", "final_grade")
        .order_by("-visit__date", "-visit_id")
    )


def clear_last_time(visit: Visit, scheme: Scheme) -> bool:
    """Only a grader's clear screen counts: the machine's clearance leaves no grade."""
    last = earlier_cases(visit).first()
    return (
        last is not None
        and last.final_grade is not None
        and visit.date - last.visit.date >= LEAST_GAP
        and is_normal(last.final_grade.reading, scheme)
    )


def circumstances(visit: Visit) -> Circumstances:
    cases = earlier_cases(visit).prefetch_related("final_grade__eyes")
    finals = [case.final_grade for case in cases if case.final_grade]
    eyes = [eye for grade in finals for eye in grade.reading.eyes]
    recent = timezone.localdate() - visit.date <= RECENT
    return Circumstances(
        reduced_acuity=any(visit.eye(side).acuity_reduced for side in Eye.values),
        symptoms=bool(visit.symptoms),
        pregnant=visit.pregnant or (recent and visit.patient.pregnant),
        earlier_referable=any(grade.referable or grade.action != Action.RECALL for grade in finals)
        or (recent and visit.patient.status == Status.SUSPENDED),
        earlier_other_disease=any(eye.diseases for eye in eyes),
        earlier_laser=any(grades.grade(eye).laser for eye in eyes),
        earlier_ungradable=any(grade.ungradable for grade in finals),
    )
