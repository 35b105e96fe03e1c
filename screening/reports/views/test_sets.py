"""Test sets: making one, sitting it at the workstation, and its results."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role, User
from screening.audit.log import record_look
from screening.reports import test_sets
from screening.reports.forms import TestSetForm
from screening.reports.models import TestAnswer, TestCase, TestSet
from screening.reports.names import LEVELS
from screening.reports.views.frame import FORMATS, tabs
from screening.review import grading, screen
from screening.review.errors import Refused
from screening.review.forms.answer import AnswerForm
from screening.review.material import Material
from screening.review.models import EyeGrade, Protocol
from screening.review.views.workstation import step
from screening.tables.responses import table_response
from screening.ui.actions import errors_onto

_READERS = (*MANAGERS, Role.OPHTHALMOLOGIST)
_SETS_LISTED = 100


@allow(*_READERS)
def index(request: SignedInRequest) -> HttpResponse:
    standing = Q(cases__in=test_sets.standing_cases())
    sets = TestSet.objects.visible_to(request.user).annotate(
        size=Count("cases", filter=standing, distinct=True),
        sitters=Count("cases__answers__grader", distinct=True),
        done=Count("cases__answers", filter=standing & Q(cases__answers__grader=request.user)),
    )
    context = {
        "sets": sets.select_related("site").order_by("-pk")[:_SETS_LISTED],
        "tabs": tabs(request, "test_sets"),
        "manages": request.user.role in MANAGERS,
    }
    return render(request, "reports/test_sets/index.html", context)


@allow(*MANAGERS)
def new(request: SignedInRequest) -> HttpResponse:
    form = TestSetForm(request.POST if request.method == "POST" else None, request.user)
    if form.is_valid():
        with errors_onto(form):
            return redirect(test_sets.draw(request.user, **form.cleaned_data))
    context = {
        "form": form,
        "title": _("New test set"),
        "intro": _(
            "Visits with a final grade are drawn at random, nearly half of them referable. Graders"
            " see neither the person nor the machine's result, and get feedback after each one."
        ),
        "submit": _("Draw the visits"),
        "cancel_url": reverse("reports:test_sets"),
    }
    return render(request, "components/form_page.html", context)


@allow(*_READERS)
def results(request: SignedInRequest, pk: int) -> HttpResponseBase:
    """A grader sees their own answers, and the agreed grade of only those they have given."""
    test_set, manages = _test_set(request.user, pk), request.user.role in MANAGERS
    standing = test_sets.standing_cases().filter(test_set=test_set)
    cases = list(standing.select_related("reference__case"))
    answers = TestAnswer.objects.filter(case__in=cases).select_related("grader")
    given: dict[User, dict[int, int]] = defaultdict(dict)
    for each in answers if manages else answers.filter(grader=request.user):
        given[each.grader][each.case_id] = each.level
    graders = sorted(given, key=str)
    agreed = {case.pk: test_sets.agreed_level(case) for case in cases}
    if (format := request.GET.get("format")) in FORMATS:
        numbers = {case.pk: number for number, case in enumerate(cases, 1)}
        rows = [
            (grader, numbers[key], LEVELS[level], LEVELS[agreed[key]])
            for grader in graders
            for key, level in sorted(given[grader].items())
        ]
        header = [_("Grader"), _("Case"), _("Their grade"), _("Agreed grade")]
        return table_response(f"test-set-{pk}", header, rows, format)
    context = {
        "test_set": test_set,
        "manages": manages,
        "size": len(cases),
        "left": 0 if manages else len(cases) - len(given.get(request.user, ())),
        "marks": [
            (
                grader,
                test_sets.Marks([(level, agreed[key]) for key, level in given[grader].items()]),
            )
            for grader in graders
        ],
        "cases": [
            {
                "number": number,
                "visit": case.reference.case.visit_id,
                "agreed": LEVELS[agreed[case.pk]],
                "answers": [_marked(given[each].get(case.pk), agreed[case.pk]) for each in graders],
            }
            for number, case in enumerate(cases, 1)
            if manages or case.pk in given.get(request.user, ())
        ],
    }
    return render(request, "reports/test_sets/results.html", context)


@allow(Role.OPHTHALMOLOGIST)
def sit(request: SignedInRequest, pk: int) -> HttpResponse:
    context = {"test_set": _test_set(request.user, pk)}
    next_url = reverse("reports:test_next", args=[pk])
    return render(request, "reports/test_sets/sit.html", context | {"next_url": next_url})


@step
def next_case(request: SignedInRequest, pk: int) -> dict[str, Any]:
    test_set = _test_set(request.user, pk)
    left = test_sets.unanswered(test_set, request.user)
    if "after" in request.POST or (case := left.first()) is None:
        return {}
    size = test_sets.standing_cases().filter(test_set=test_set).count()
    material = _material(case)
    context = screen.pictures(material, machine=False) | {
        "test_set": test_set,
        "acuities": screen.acuities(material),
        "form": screen.answer_form(material, Protocol.objects.current().rules),
        "submit_url": reverse("reports:test_submit", args=[case.pk]),
        "draft_url": reverse("reports:test_draft", args=[case.pk]),
        "stash": f"{request.user.pk}-test-{case.pk}",
        "values": {},
    }
    record_look(request.user, "test_case.viewed", patient=material.visit.patient_id, target=case)
    return {
        "key": f"test-{case.pk}",
        "html": render_to_string("reports/test_sets/screen.html", context, request),
        "waiting": _("%(count)s of %(total)s") % {"count": size - left.count() + 1, "total": size},
    }


@step
def draft(request: SignedInRequest, pk: int) -> dict[str, Any]:
    material = _material(_case(request.user, pk))
    form = _valid(request, material, draft=True)
    return screen.derivation(material, form, form.rules)


@step
def submit(request: SignedInRequest, pk: int) -> dict[str, Any]:
    case = _case(request.user, pk)
    material = _material(case)
    form = _valid(request, material, draft=False)
    eyes = grading.derive(material, form.answer, form.rules).eyes
    given = test_sets.answer(request.user, case, eyes, form.rules.scheme)
    words, tone = _verdict(given.level, test_sets.agreed_level(case))
    context = {"words": words, "tone": tone, "grade": case.reference}
    context["given"] = [EyeGrade(**columns) for columns in given.eyes]
    feedback = render_to_string("reports/test_sets/feedback.html", context, request)
    return {"said": words, "next": None, "feedback": feedback, "next_label": _("Next")}


def _test_set(user: User, pk: int) -> TestSet:
    return get_object_or_404(TestSet.objects.visible_to(user), pk=pk)


def _case(user: User, pk: int) -> TestCase:
    cases = test_sets.standing_cases().filter(test_set__in=TestSet.objects.visible_to(user))
    return get_object_or_404(cases, pk=pk)


def _material(case: TestCase) -> Material:
    return Material.of(case.reference.case.visit)


def _valid(request: SignedInRequest, material: Material, *, draft: bool) -> AnswerForm:
    form = screen.answer_form(material, Protocol.objects.current().rules, request.POST, draft=draft)
    if not form.is_valid():
        raise Refused(form.problem)
    return form


def _verdict(given: int, agreed: int) -> tuple[str, str]:
    if given == agreed:
        return _("The same as the agreed grade"), "success"
    if agreed >= 2 > given:
        return _("Referable disease was missed"), "danger"
    return _("Not the agreed grade"), "warning"


def _marked(given: int | None, agreed: int) -> tuple[object, str] | None:
    return None if given is None else (LEVELS[given], _verdict(given, agreed)[1])
