"""Screening sessions and their slots."""

from datetime import timedelta

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.followup.forms import ClinicForm, SlotForm
from screening.followup.models import Appointment, Clinic, Slot
from screening.followup.models.clinics import HOLDING_A_SLOT
from screening.followup.recall import clinics
from screening.followup.views.listing import page_of
from screening.ui.actions import errors_onto


@allow(*MANAGERS)
def index(request: SignedInRequest) -> HttpResponse:
    past, today = "past" in request.GET, timezone.localdate()
    rows = Clinic.objects.visible_to(request.user).select_related("site")
    if past:
        rows = rows.filter(day__lt=today).order_by("-day", "pk")
    else:
        rows = rows.filter(day__gte=today).order_by("day", "pk")
    rows = rows.annotate(size=_count(Slot.objects.all()), free=_count(Slot.objects.free()))
    return render(request, "followup/clinics.html", {"page": page_of(request, rows), "past": past})


def _count(slots: QuerySet[Slot]) -> Subquery:
    own = slots.filter(clinic=OuterRef("pk")).values("clinic")
    return Subquery(own.annotate(number=Count("pk")).values("number"))


@allow(*MANAGERS)
def add(request: SignedInRequest) -> HttpResponse:
    form = ClinicForm(request.user, request.POST or None)
    if form.is_valid():
        details = dict(form.cleaned_data)
        first_day, weeks = details.pop("day"), details.pop("weeks")
        with errors_onto(form):
            with transaction.atomic():
                for week in range(weeks):
                    day = first_day + timedelta(weeks=week)
                    clinics.open_clinic(**details, day=day, by=request.user)
            text = ngettext("%d clinic was opened.", "%d clinics were opened.", weeks)
            messages.success(request, text % weeks)
            return redirect("followup:clinics")
    context = {
        "form": form,
        "title": _("Open a clinic"),
        "submit": _("Open the clinic"),
        "cancel_url": reverse("followup:clinics"),
    }
    return render(request, "components/form_page.html", context)


@allow(*MANAGERS)
def detail(request: SignedInRequest, pk: int) -> HttpResponse:
    clinic = get_object_or_404(Clinic.objects.visible_to(request.user), pk=pk)
    form = SlotForm(request.POST or None)
    if form.is_valid():
        clinics.add_slot(clinic, form.cleaned_data["at"], by=request.user)
        return redirect("followup:clinic", pk)
    taken = Appointment.objects.filter(slot__clinic=clinic, state__in=HOLDING_A_SLOT)
    held = {row.slot_id: row for row in taken.select_related("patient").order_by("pk")}
    context = {
        "clinic": clinic,
        "form": form,
        "slots": [(slot, held.get(slot.pk)) for slot in clinic.slots.order_by("starts_at", "pk")],
        "today": timezone.localdate(),
    }
    return render(request, "followup/clinic.html", context)


@allow(*MANAGERS)
def cancel(request: SignedInRequest, pk: int) -> HttpResponse:
    clinic = get_object_or_404(Clinic.objects.visible_to(request.user), pk=pk)
    if request.method == "POST":
        told = clinics.cancel_clinic(clinic, by=request.user)
        messages.success(request, _("The clinic is cancelled. People to invite again: %d.") % told)
        return redirect("followup:clinics")
    context = {
        "form": "",
        "title": _("Cancel the clinic at %s?") % clinic.place,
        "intro": _("Everyone booked is written to, and goes back among those to invite."),
        "submit": _("Cancel the clinic"),
        "danger": True,
        "cancel_url": reverse("followup:clinic", args=[pk]),
    }
    return render(request, "components/form_page.html", context)
