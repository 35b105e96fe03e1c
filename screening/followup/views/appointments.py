"""Book, move and cancel appointments, and record who came."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role
from screening.followup.models import Appointment, CallKind, Slot
from screening.followup.recall import appointments
from screening.followup.recall.due import kind_for
from screening.patients.register.views.people import person_seen
from screening.ui.actions import go_back, reporting

AT_THE_DOOR = (Role.UPLOADER, *MANAGERS)
_CLINICS_SHOWN = 8


@allow(*MANAGERS)
def book(request: SignedInRequest, pk: int) -> HttpResponse:
    patient, start = person_seen(request, pk), timezone.localdate()
    kind, at_site = kind_for(patient), Slot.objects.filter(clinic__site=patient.site_id)
    if (chosen := request.POST.get("slot", "")).isdecimal():
        slot = get_object_or_404(at_site, pk=chosen)
        with reporting(request, _("%s is booked.") % patient.full_name):
            appointments.book(patient, slot, by=request.user)
            return redirect("followup:person", pk)
    with suppress(ValueError):
        start = max(start, date.fromisoformat(request.GET.get("from", "")))
    free = at_site.free().filter(clinic__kind=kind, clinic__day__gte=start)
    clinics = free.values("clinic").annotate(Count("pk")).order_by("clinic__day", "clinic")
    shown = free.filter(clinic__in=[row["clinic"] for row in clinics[:_CLINICS_SHOWN]])
    context = {
        "patient": patient,
        "kind": kind and CallKind(kind).label,
        "start": start,
        "slots": shown.select_related("clinic").order_by("clinic__day", "clinic", "starts_at"),
        "booked": patient.appointments.all().booked().select_related("slot__clinic").first(),
    }
    return render(request, "followup/book.html", context)


def _act(request: SignedInRequest, pk: int, act: Callable[..., None], done: str) -> HttpResponse:
    appointment = get_object_or_404(Appointment.objects.visible_to(request.user), pk=pk)
    with reporting(request, done % appointment.patient.full_name):
        act(appointment, by=request.user)
    return go_back(request, reverse("followup:today"))


@allow(*MANAGERS)
@require_POST
def cancel(request: SignedInRequest, pk: int) -> HttpResponse:
    return _act(request, pk, appointments.cancel, _("The appointment of %s is cancelled."))


@allow(*AT_THE_DOOR)
@require_POST
def attended(request: SignedInRequest, pk: int) -> HttpResponse:
    return _act(request, pk, appointments.mark_attended, _("%s attended."))


@allow(*AT_THE_DOOR)
@require_POST
def not_attended(request: SignedInRequest, pk: int) -> HttpResponse:
    return _act(request, pk, appointments.mark_not_attended, _("%s did not attend."))
