"""Books, moves and cancels appointments, and records who came."""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.letters.queue import cancel_unwanted, write_letter
from screening.followup.models import (
    Appointment,
    Attendance,
    Letter,
    LetterKind,
    OfferResult,
    RecallRules,
    Slot,
)
from screening.followup.recall.invitations import (
    close_invitation,
    close_unanswered,
    open_invitation,
)
from screening.followup.recall.slots import take_slot
from screening.followup.retrying import Delivery
from screening.patients.models import Patient
from screening.patients.register.status import lock_person

_OFFERS = (LetterKind.INVITATION, LetterKind.SECOND_OFFER)


@transaction.atomic
def book(
    patient: Patient, slot: Slot, *, by: User | None = None, at: datetime | None = None
) -> Appointment:
    """Book a person who got in touch, in place of any appointment they had, and confirm it."""
    at = at or timezone.now()
    today = timezone.localdate(at)
    lock_person(patient)
    for earlier in patient.appointments.filter(state=Attendance.BOOKED):
        end_appointment(earlier, Attendance.MOVED, by=by, at=at)
    invitation = patient.invitations.filter(closed_on=None).first()
    invitation = invitation or open_invitation(patient, by=by, on=today)
    appointment = take_slot(invitation, slot, by=by, at=at)
    # An offer that has not left yet would only confuse someone who now has an appointment.
    invitation.letters.all().unsent().update(state=Delivery.CANCELLED)
    if slot.clinic.day > today:
        write_letter(
            patient, LetterKind.APPOINTMENT, at=at, invitation=invitation, appointment=appointment
        )
    return appointment


@transaction.atomic
def cancel(appointment: Appointment, *, by: User | None = None, at: datetime | None = None) -> None:
    """Free the slot. The offer stays open, so the person is chased if they do not book again."""
    end_appointment(appointment, Attendance.CANCELLED, by=by, at=at or timezone.now())


@transaction.atomic
def mark_attended(
    appointment: Appointment, *, by: User | None = None, at: datetime | None = None
) -> None:
    """The person came. Their offer ends only once they have been photographed or examined."""
    at = at or timezone.now()
    _refuse_future(appointment, at)
    end_appointment(appointment, Attendance.ATTENDED, by=by, at=at)


@transaction.atomic
def mark_not_attended(
    appointment: Appointment, *, by: User | None = None, at: datetime | None = None
) -> None:
    """The person did not come, which leads to a second offer or to next year's.

    If the invitation never reached them they missed nothing, and go back among those to invite.
    """
    at = at or timezone.now()
    _refuse_future(appointment, at)
    offers = appointment.letters.all().filter(kind__in=_OFFERS)
    never_told = (offers.unsent() | offers.returned()).exists()
    end_appointment(appointment, Attendance.NOT_ATTENDED, by=by, at=at)
    if never_told:
        close_invitation(appointment.invitation, OfferResult.WITHDRAWN, by=by, at=at)
    else:
        close_unanswered(appointment.invitation, by=by, at=at, result=OfferResult.NOT_ATTENDED)


def end_appointment(appointment: Appointment, state: str, *, by: User | None, at: datetime) -> None:
    if not Appointment.objects.booked().filter(pk=appointment.pk).update(state=state, closed_at=at):
        raise ValidationError(_("That appointment has already been dealt with."))
    appointment.state, appointment.closed_at = state, at
    cancel_unwanted(appointment.letters.all())
    record(by, f"appointment.{state}", patient=appointment.patient_id, target=appointment)


def _refuse_future(appointment: Appointment, at: datetime) -> None:
    if appointment.slot.clinic.day > timezone.localdate(at):
        raise ValidationError(_("That appointment is still to come."))


def write_reminders() -> None:
    """Remind everyone whose appointment is near, unless they were told of it only just now."""
    ahead, today = timedelta(RecallRules.current().reminder_days), timezone.localdate()
    reminded = Letter.objects.filter(appointment=OuterRef("pk"), kind=LetterKind.REMINDER)
    near = Appointment.objects.booked().filter(
        ~Exists(reminded),
        slot__clinic__day__range=(today + timedelta(1), today + ahead),
        booked_at__lt=timezone.now() - ahead,
    )
    for appointment in near.select_related("patient"):
        write_letter(appointment.patient, LetterKind.REMINDER, appointment=appointment)
