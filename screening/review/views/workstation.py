"""The workstation's page, and the requests that its script makes."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import SignedInRequest, allow
from screening.accounts.models import Role, User
from screening.audit.log import record_look
from screening.review import blinding, claims, grading, history, screen
from screening.review.errors import Refused, Stale
from screening.review.forms.answer import AnswerForm, CorrectionForm, ticks_of
from screening.review.material import Material
from screening.review.models import Case, Draft, Grade, Protocol, Slot, Stage

COUNTED = 1000  # waiting cases; more are shown as "1,000+"


def step(view: Callable[..., dict[str, Any]]) -> Callable[..., HttpResponse]:
    """A POST by a grader that answers in JSON. After a 409 the script reloads the case."""

    @allow(Role.OPHTHALMOLOGIST)
    @require_POST
    @wraps(view)
    def answering(request: SignedInRequest, **arguments: Any) -> HttpResponse:
        try:
            return JsonResponse(view(request, **arguments))
        except Stale as refusal:
            return JsonResponse({"error": str(refusal)}, status=HTTPStatus.CONFLICT)
        except Refused as refusal:
            return JsonResponse({"error": str(refusal)}, status=HTTPStatus.UNPROCESSABLE_ENTITY)

    return answering


@allow(Role.OPHTHALMOLOGIST)
def workstation(request: SignedInRequest) -> HttpResponse:
    urls = {"next_url": reverse("review:next"), "release_url": reverse("review:release")}
    return render(request, "review/workstation.html", urls)


@step
def next_case(request: SignedInRequest) -> dict[str, Any]:
    """The visit named by `visit` or `correct`, or else the next; with `after`, the one after."""
    user = request.user
    if visit := _number(request, "correct"):
        return _correction_screen(request, _case(user, visit))
    if visit := _number(request, "visit"):
        slot: Slot | None = claims.claim_case(user, _case(user, visit))
    else:
        ahead = "after" in request.POST
        slot = claims.claim_next(user, after=[_number(request, "after")] if ahead else ())
    waiting = claims.gradable_by(user).values("pk")[:COUNTED].count()
    count = _("%(count)s waiting") % {"count": f"{waiting}{'+' * (waiting == COUNTED)}"}
    return {"waiting": count} | (_grading_screen(request, _slot(user, slot.pk)) if slot else {})


@step
def draft(request: SignedInRequest, pk: int) -> dict[str, Any]:
    slot = _slot(request.user, pk)
    claims.renew(request.user, slot)
    form, derived = _derive(request, slot.case)
    kept = {name: value for name, value in form.cleaned_data.items() if name != "fingerprint"}
    grading.save_draft(request.user, slot, kept)
    return derived


@step
def submit(request: SignedInRequest, pk: int) -> dict[str, Any]:
    slot = _slot(request.user, pk)
    with suppress(Stale):  # a second submit finds the slot closed, and is answered like the first
        claims.renew(request.user, slot)
    form = _valid(request, Material.of(slot.case.visit))
    return _submitted(request, grading.submit(request.user, slot, form.answer))


@step
def hand_back(request: SignedInRequest, pk: int) -> dict[str, Any]:
    claims.hand_back(request.user, _slot(request.user, pk))
    return {"said": _("Handed back to the queue."), "next": _following(request)}


@step
def ask(request: SignedInRequest, pk: int) -> dict[str, Any]:
    colleague = get_object_or_404(User, pk=_number(request, "colleague"))
    question, urgent = request.POST.get("question", ""), "urgent" in request.POST
    claims.ask_colleague(request.user, _slot(request.user, pk), colleague, question, urgent=urgent)
    return {"said": _("Sent to %(name)s.") % {"name": colleague}, "next": _following(request)}


@step
def release(request: SignedInRequest) -> dict[str, Any]:
    claims.release(request.user, [_number(request, name) for name in ("current", "ahead")])
    return {}


@step
def correction_draft(request: SignedInRequest, visit: int) -> dict[str, Any]:
    return _derive(request, _case(request.user, visit))[1]


@step
def correct(request: SignedInRequest, visit: int) -> dict[str, Any]:
    case = _case(request.user, visit)
    form = _valid(request, Material.of(case.visit), kind=CorrectionForm)
    case.round = form.cleaned_data["round"]
    grade = grading.correct(request.user, case, form.answer, form.cleaned_data["reason"])
    return _submitted(request, grade)


def _number(request: SignedInRequest, name: str) -> int:
    """0 when absent, which is no row's key."""
    text = request.POST.get(name) or "0"
    if not text.isdecimal() or len(text) > 18:
        raise Http404
    return int(text)


def _case(user: User, visit: int) -> Case:
    cases = Case.objects.visible_to(user).select_related("visit__patient")
    return get_object_or_404(cases, visit=visit)


def _slot(user: User, pk: int) -> Slot:
    slots = Slot.objects.visible_to(user).select_related("case__visit__patient")
    return get_object_or_404(slots, pk=pk)


def _valid(request: SignedInRequest, material: Material, **options: Any) -> AnswerForm:
    form = screen.answer_form(material, Protocol.objects.current().rules, request.POST, **options)
    if not form.is_valid():
        raise Refused(form.problem)
    return form


def _derive(request: SignedInRequest, case: Case) -> tuple[AnswerForm, dict[str, Any]]:
    material = Material.of(case.visit)
    form = _valid(request, material, draft=True)
    return form, screen.derivation(material, form, form.rules)


def _key(slot: Slot) -> str:
    """Changes whenever a screen loaded ahead of time would be out of date."""
    return f"{slot.pk}-{slot.case.fingerprint}-{slot.case.machine_verdict != ''}"


def _following(request: SignedInRequest) -> str | None:
    slot = claims.claim_next(request.user, loaded=_number(request, "ahead"))
    return _key(slot) if slot else None


def _submitted(request: SignedInRequest, grade: Grade) -> dict[str, Any]:
    visit = grade.case.visit
    return {
        "said": f"{visit.patient.full_name}: {grade.summary}",
        "correct_url": f"{reverse('review:workstation')}?correct={visit.pk}",
        "next": _following(request),
    }


def _grading_screen(request: SignedInRequest, slot: Slot) -> dict[str, Any]:
    case, user = slot.case, request.user
    saved = Draft.objects.filter(slot=slot, grader=user).first()
    disputed = list(case.grades.filter(round=slot.round)) if slot.kind == Stage.ARBITRATION else []
    urls = ("submit", "draft", "hand_back", "ask")
    html = _render(
        request,
        case,
        AnswerForm,
        slot=slot,
        address=f"visit={case.visit_id}",
        stash=f"{user.pk}-slot-{slot.pk}",
        values=saved.answer if saved else {},
        disputed=[(grade, ticks_of(grade)) for grade in disputed],
        questions=slot.messages.select_related("author", "to"),
        colleagues=claims.colleagues(user, slot),
        **{f"{name}_url": reverse(f"review:{name}", args=[slot.pk]) for name in urls},
    )
    return {"key": _key(slot), "html": html}


def _correction_screen(request: SignedInRequest, case: Case) -> dict[str, Any]:
    if not grading.may_correct(request.user, case):
        raise Stale(_("This visit is being graded by colleagues, so it cannot be corrected now."))
    standing = case.final_grade or case.grades.filter(round=case.round).first()
    html = _render(
        request,
        case,
        CorrectionForm,
        correcting=True,
        address=f"correct={case.visit_id}",
        stash=f"{request.user.pk}-correction-{case.pk}-{case.round}",
        values=ticks_of(standing) if standing else {},
        submit_url=reverse("review:correct", args=[case.visit_id]),
        draft_url=reverse("review:correction_draft", args=[case.visit_id]),
    )
    return {"key": f"correction-{case.pk}", "html": html}


def _render(request: SignedInRequest, case: Case, kind: type[AnswerForm], **more: Any) -> str:
    visit, protocol = case.visit, Protocol.objects.current()
    material, machine = Material.of(visit), not case.machine_hidden
    earlier = blinding.without_hidden_grades(history.earlier_cases(visit), request.user, "visit")
    before = list(earlier.prefetch_related("final_grade__eyes")[:3])
    context = screen.pictures(material, machine=machine) | {
        "case": case,
        "visit": visit,
        "patient": visit.patient,
        "form": screen.answer_form(material, protocol.rules, kind=kind),
        "arriving": material.still_arriving(protocol.fields_per_eye),
        "acuities": screen.acuities(material),
        "blind": not machine,
        "reasons": machine and screen.machine_reasons(material),
        "earlier": before,
        "compare_url": before and reverse("review:earlier", args=[visit.pk]),
    }
    record_look(request.user, "case.viewed", patient=visit.patient_id, target=case)
    return render_to_string("review/screen.html", context | more, request)
