"""Grading, as the visit's page and the person's timeline show it."""

from django.template.loader import render_to_string

from screening.accounts.access import SignedInRequest
from screening.accounts.models import Role
from screening.patients.models import Visit
from screening.review import blinding, claims, grading
from screening.review.models import Case, CaseState


def grading_panel(request: SignedInRequest, visit: Visit) -> str:
    user = request.user
    case = Case.objects.filter(visit=visit).exclude(state=CaseState.EMPTY).first()
    if case is None or user.role == Role.UPLOADER:
        return ""
    hidden = blinding.grades_hidden(user, visit)
    grades = case.grades.select_related("grader").prefetch_related("eyes").order_by("-pk")
    context = {
        "case": case,
        "hidden": hidden,
        "grades": grades.filter(grader=user, round=case.round) if hidden else grades,
        "may_grade": claims.gradable_by(user).filter(case=case).exists(),
        "may_correct": grading.may_correct(user, case),
    }
    return render_to_string("review/grading_panel.html", context, request)


def grading_summary(request: SignedInRequest, visit: Visit) -> str:
    finals = Case.objects.select_related("final_grade")
    case = finals.filter(visit=visit).exclude(state=CaseState.EMPTY).first()
    return render_to_string("review/result_badge.html", {"case": case}) if case else ""
