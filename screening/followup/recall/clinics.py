"""Opens and cancels screening sessions."""

from datetime import date, datetime, time, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import Site, User
from screening.audit.log import record
from screening.followup.letters.queue import write_letter
from screening.followup.models import (
    Appointment,
    CallKind,
    Clinic,
    LetterKind,
    OfferResult,
    Slot,
)
from screening.followup.recall.invitations import close_invitation


@transaction.atomic
def open_clinic(
    site: Site,
    *,
    place: str,
    day: date,
    first: time,
    count: int,
    minutes: int,
    kind: str = CallKind.ROUTINE,
    by: User | None = None,
) -> Clinic:
    """Make a session of `count` slots, `minutes` apart, starting at the local time `first`."""
    starts = [datetime.combine(day, first) + timedelta(minutes=minutes * n) for n in range(count)]
    if starts[-1].date() != day:
        raise ValidationError(_("These slots would run past midnight."))
    clinic = Clinic.objects.create(site=site, place=place, day=day, kind=kind)
    Slot.objects.bulk_create(Slot(clinic=clinic, starts_at=timezone.make_aware(s)) for s in starts)
    record(by, "clinic.opened", target=clinic)
    return clinic


@transaction.atomic
def add_slot(clinic: Clinic, at: time, *, by: User | None = None) -> Slot:
    """Fit one more person in."""
    starts_at = timezone.make_aware(datetime.combine(clinic.day, at))
    record(by, "clinic.slot_added", target=clinic)
    return Slot.objects.create(clinic=clinic, starts_at=starts_at)


@transaction.atomic
def cancel_clinic(clinic: Clinic, *, by: User | None = None) -> int:
    """Tell everyone booked, and put them back among those to invite. Returns how many."""
    Clinic.objects.filter(pk=clinic.pk).update(cancelled=True)
    booked = Appointment.objects.booked().filter(slot__clinic=clinic)
    appointments = list(booked.select_related("patient", "invitation"))
    for appointment in appointments:
        close_invitation(appointment.invitation, OfferResult.WITHDRAWN, by=by)
        write_letter(appointment.patient, LetterKind.CANCELLATION, appointment=appointment)
    record(by, "clinic.cancelled", target=clinic)
    return len(appointments)
