"""The page at the camera: upload to a visit, watch the results come, and record the rest."""

import hashlib
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import EVERYONE, SignedInRequest, allow
from screening.audit.log import record_look
from screening.imaging.models import Source
from screening.patients import services
from screening.patients.forms import VisitForm
from screening.patients.models import Patient, Visit
from screening.patients.panels import render_panels
from screening.patients.pathway import machine_result_hidden
from screening.processing import slots
from screening.processing.forms import CameraChoice, UploadForm
from screening.processing.identity import Claim
from screening.processing.upload import Accepted, Arrival, Refused, accept
from screening.processing.views.answers import form_refusal, refusal, upload_limit


@allow(*EVERYONE)
@require_POST
def open_today(request: SignedInRequest, pk: int) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user).unmerged(), pk=pk)
    return redirect(services.open_visit(request.user, patient))


@allow(*EVERYONE)
def visit_page(request: SignedInRequest, pk: int) -> HttpResponse:
    """A POST saves the record: as it is typed, or by the button that finishes the visit."""
    visit = _visit(request, pk)
    record_look(request.user, "visit.viewed", patient=visit.patient_id, target=visit)
    form = VisitForm(request.POST if request.method == "POST" else None, instance=visit)
    if form.is_valid():
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        visit = services.update_visit(request.user, visit, **changes)
    if "HX-Request" in request.headers:
        return render(request, "processing/visit/saved.html", {"form": form})
    if form.is_valid():
        for eye in slots.unexplained_eyes(visit):
            message = _("Photograph this eye, or say why it was not photographed.")
            form.add_error(f"{eye.name.lower()}_not_photographed", message)
    if form.is_valid():
        services.finish_visit(request.user, visit)
        name = visit.patient.full_name
        messages.success(request, _("The visit of %(name)s is finished.") % {"name": name})
        return redirect("home")
    context = {
        **_board(request, visit),
        "patient": visit.patient,
        "form": form,
        "choice": CameraChoice(request.user),
        "is_today": visit.date == timezone.localdate(),
        "limit": upload_limit(),
        "panels": render_panels(settings.VISIT_PANELS, request, visit),
    }
    return render(request, "processing/visit/page.html", context)


@allow(*EVERYONE)
def board(request: SignedInRequest, pk: int) -> HttpResponse:
    """Polled. It answers "no content" until something changes, so the page keeps its focus."""
    context = _board(request, _visit(request, pk))
    if request.GET.get("version") == context["version"]:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return render(request, "processing/visit/board.html", context)


@allow(*EVERYONE)
@require_POST
def upload(request: SignedInRequest, pk: int) -> JsonResponse:
    visit = _visit(request, pk)
    form = UploadForm(request.user, request.POST, request.FILES)
    if not form.is_valid():
        return form_refusal(form)
    said = form.cleaned_data
    arrival = Arrival(
        said["file"],
        Source.PAGE,
        user=request.user,
        visit=visit,
        claim=Claim(eye=said["eye"], field=said["field"]),
        camera=said["camera"],
    )
    try:
        accepted = accept(arrival)
    except Refused as error:
        return refusal(error)
    answer = {"id": accepted.photograph.pk, "note": _repeat_note(accepted, visit)}
    return JsonResponse(answer, status=HTTPStatus.CREATED if accepted.created else HTTPStatus.OK)


def _visit(request: SignedInRequest, pk: int) -> Visit:
    return get_object_or_404(
        Visit.objects.visible_to(request.user).select_related("patient"), pk=pk
    )


def _board(request: SignedInRequest, visit: Visit) -> dict[str, Any]:
    hidden = machine_result_hidden(request.user, visit)
    facts = (
        list(
            visit.photographs.order_by("pk").values_list(
                "pk", "eye", "field", "state", "held", "set_aside_at"
            )
        ),
        visit.right_not_photographed,
        visit.left_not_photographed,
        hidden,
    )
    return {
        "visit": visit,
        "version": hashlib.sha256(repr(facts).encode()).hexdigest()[:16],
        "board": SimpleLazyObject(lambda: slots.board_of(visit, machine=not hidden)),
    }


def _repeat_note(accepted: Accepted, visit: Visit) -> str:
    earlier = accepted.photograph
    if accepted.created:
        return ""
    if earlier.set_aside_at:
        return _("already stored, and set aside")
    if earlier.visit is None or earlier.visit.patient_id != visit.patient_id:
        return _("already stored, and moved to another person since")
    if earlier.visit != visit:
        return _("already stored on the visit of %(day)s") % {
            "day": date_format(earlier.visit.date)
        }
    return _("already stored on this visit")
