"""Pregnancy brings a screen early, one at 16 weeks if there is retinopathy, and one at 28."""

from datetime import date, timedelta

from django.utils.translation import gettext as _

from screening.followup.models import Outcome
from screening.patients.models import Patient
from screening.patients.register.status import set_next_due

TERM = timedelta(weeks=40)
WITH_RETINOPATHY, LATE = timedelta(weeks=16), timedelta(weeks=28)
# A screen this shortly before one of those dates stands for it.
_NEAR_ENOUGH = timedelta(weeks=2)


def next_screen(
    delivery: date | None, last_screen: date | None, retinopathy: bool, today: date
) -> date | None:
    """When a pregnancy calls for a screen; None when it calls for no more.

    `last_screen` is None when there has been none in this pregnancy. Without a delivery date the
    later screens cannot be placed, and a failsafe list asks for it.
    """
    if delivery is not None and delivery < today:
        return None
    if last_screen is None:
        return today
    if delivery is None:
        return None
    stages = (WITH_RETINOPATHY, LATE) if retinopathy else (LATE,)
    days = (delivery - TERM + stage for stage in stages)
    return next((day for day in days if last_screen < day - _NEAR_ENOUGH), None)


def bring_forward(patient: Patient, today: date) -> None:
    if not patient.pregnant or patient.due_on is None:
        return
    delivery = patient.expected_delivery
    visits = patient.visits.filter(case__isnull=False).exclude(case__state="empty")
    if delivery:
        visits = visits.filter(date__gte=delivery - TERM)
    else:
        visits = visits.filter(pregnant=True, date__gte=today - TERM)
    last_screen = visits.order_by("date").values_list("date", flat=True).last()
    results = Outcome.objects.current().filter(visit__in=visits)
    day = next_screen(delivery, last_screen, results.filter(grade__icdr__gt=0).exists(), today)
    if day is not None and day < patient.due_on:
        set_next_due(patient, day, reason=_("Pregnancy"))
