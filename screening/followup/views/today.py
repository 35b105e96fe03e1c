"""The photographer's home: who is booked today, and who else has come."""

from typing import NamedTuple

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from screening.accounts.access import SignedInRequest, allow
from screening.followup.models import Appointment, Clinic
from screening.followup.models.clinics import HOLDING_A_SLOT
from screening.followup.views.appointments import AT_THE_DOOR
from screening.followup.views.listing import page_of
from screening.imaging.models import Hold, Photograph
from screening.patients.models import Patient, Visit
from screening.processing.models import Batch, BatchState

_REMEMBERED = "todays_clinic"


class Line(NamedTuple):
    person: Patient
    appointment: Appointment | None
    visit: Visit | None


@allow(*AT_THE_DOOR)
def today(request: SignedInRequest) -> HttpResponse:
    """Shows one clinic at a time, and remembers which, since a photographer stays all day."""
    user, day = request.user, timezone.localdate()
    running = Clinic.objects.visible_to(user).filter(day=day, cancelled=False)
    clinics = {str(clinic.pk): clinic for clinic in running.order_by("place", "pk")}
    if request.GET.get("clinic") in clinics:
        request.session[_REMEMBERED] = request.GET["clinic"]
    clinic = clinics.get(request.session.get(_REMEMBERED, "")) or next(iter(clinics.values()), None)
    expected = Appointment.objects.visible_to(user).filter(
        slot__clinic__in=clinics.values(), state__in=HOLDING_A_SLOT
    )
    here = expected.filter(slot__clinic=clinic).select_related("patient", "slot")
    visits = Visit.objects.visible_to(user).filter(date=day)
    visits = visits.annotate(taken=Count("photographs", Q(photographs__set_aside_at=None)))
    begun = {visit.patient_id: visit for visit in visits.filter(patient__in=here.values("patient"))}
    others = visits.exclude(patient__in=expected.values("patient")).select_related("patient")
    page = page_of(request, others.order_by("-pk"))
    context = {
        "day": day,
        "clinic": clinic,
        "clinics": list(clinics.values()),
        "booked": [
            Line(row.patient, row, begun.get(row.patient_id))
            for row in here.order_by("slot__starts_at", "pk")
        ],
        "others": [Line(visit.patient, None, visit) for visit in page],
        "page": page,
        "held": Photograph.objects.visible_to(user)
        .filter(pk__in=Hold.objects.open().values("photograph"))
        .count(),
        "open_batches": Batch.objects.visible_to(user).filter(state=BatchState.OPEN).count(),
    }
    return render(request, "followup/today.html", context)
