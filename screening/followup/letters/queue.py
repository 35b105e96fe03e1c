"""Queues letters, and stops those that must no longer go."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from screening.followup.letters.recipients import has_doctor, recipient
from screening.followup.models import Attendance, Channel, Letter, LetterKind, ReferralState
from screening.followup.models.letters import TO_DOCTOR, LetterQuerySet
from screening.followup.retrying import Delivery
from screening.patients.models import Patient, Status

_DIED = "died"


def write_letter(
    patient: Patient, kind: str, *, at: datetime | None = None, **about: Any
) -> Letter | None:
    """Queue a letter: by email if mail is set up and the recipient takes it, or else by post."""
    if kind in TO_DOCTOR and not has_doctor(patient):
        return None
    letter = Letter(patient=patient, kind=kind, created_at=at or timezone.now(), **about)
    if settings.MAIL_CONFIGURED and recipient(letter).email:
        letter.channel = Channel.EMAIL
    if patient.status == Status.DIED:
        letter.state, letter.last_error = Delivery.CANCELLED, _DIED
    letter.save()
    return letter


def copy_letter(letter: Letter) -> Letter | None:
    """Queue the same letter afresh."""
    about = ("invitation", "appointment", "visit", "outcome", "referral", "urgent")
    return write_letter(letter.patient, letter.kind, **{n: getattr(letter, n) for n in about})


def _unwanted() -> Q:
    appointment_over = Q(appointment__isnull=False) & ~Q(kind=LetterKind.CANCELLATION)
    appointment_over &= ~Q(appointment__state=Attendance.BOOKED)
    too_late = Q(kind=LetterKind.REMINDER, appointment__slot__starts_at__lt=timezone.now())
    withdrawn = Q(referral__state=ReferralState.WITHDRAWN) & ~Q(kind=LetterKind.WITHDRAWAL)
    return (
        Q(patient__status=Status.DIED)
        | Q(invitation__closed_on__isnull=False)
        | appointment_over
        | too_late
        | Q(outcome__superseded_at__isnull=False)
        | withdrawn
        | Q(kind=LetterKind.REFERRAL, referral__state=ReferralState.DISCHARGED)
    )


def cancel_unwanted(letters: LetterQuerySet) -> None:
    """Stop letters to the dead, and those about an offer, result or referral that has gone."""
    for pk, status in letters.unsent().filter(_unwanted()).values_list("pk", "patient__status"):
        why = _DIED if status == Status.DIED else ""
        Letter.objects.filter(pk=pk).unsent().update(state=Delivery.CANCELLED, last_error=why)


def release_stopped(patient: Patient) -> None:
    """If a death was recorded by mistake, the letters that it stopped go after all."""
    if patient.status != Status.DIED:
        stopped = patient.letters.filter(state=Delivery.CANCELLED, last_error=_DIED)
        stopped.update(state=Delivery.QUEUED, last_error="", batch=None, attempts=0)


def sendable(letters: LetterQuerySet) -> LetterQuerySet:
    """The one gate on every way out, checked at the moment of sending."""
    return letters.unsent().exclude(_unwanted())
