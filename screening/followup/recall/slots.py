"""Puts a person into a slot."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.models import Appointment, CallKind, Clinic, Invitation, Slot


def take_slot(invitation: Invitation, slot: Slot, *, by: User | None, at: datetime) -> Appointment:
    """Book the slot. A unique constraint, not a look beforehand, keeps two people out of it."""
    clinic = Clinic.objects.select_for_update(no_key=True).get(pk=slot.clinic_id)
    if clinic.cancelled or clinic.day < timezone.localdate(at):
        raise ValidationError(_("That clinic is over or was cancelled."))
    if clinic.kind != invitation.kind:
        raise ValidationError(
            _("This person needs another kind of clinic: %s.") % CallKind(invitation.kind).label
        )
    try:
        with transaction.atomic():
            appointment = Appointment.objects.create(
                patient_id=invitation.patient_id, slot=slot, invitation=invitation, booked_at=at
            )
    except IntegrityError:
        raise ValidationError(_("That slot has just been taken. Choose another.")) from None
    record(by, "appointment.booked", patient=invitation.patient_id, target=appointment)
    return appointment
