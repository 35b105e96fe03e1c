"""Offers screening, offers it a second time, and sets a new date for those who never come."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.letters.queue import cancel_unwanted, write_letter
from screening.followup.models import (
    Attendance,
    CallKind,
    Invitation,
    LetterKind,
    OfferResult,
    RecallRules,
    Slot,
)
from screening.followup.models.clinics import ClinicSlotQuerySet
from screening.followup.recall.due import kind_for
from screening.followup.recall.slots import take_slot
from screening.patients.models import Patient
from screening.patients.register.status import lock_person, set_next_due
from screening.protocols.outcomes import add_months


def open_invitation(patient: Patient, *, by: User | None, on: date, offer: int = 1) -> Invitation:
    """Record an offer, without a letter. The caller holds the person's lock."""
    kind = kind_for(patient)
    if kind is None:
        raise ValidationError(
            _("%(name)s cannot be called while their status is “%(status)s”.")
            % {"name": patient.full_name, "status": patient.get_status_display()}
        )
    invitation = Invitation.objects.create(
        patient=patient, kind=kind, due_on=patient.due_on or on, offer=offer, invited_on=on
    )
    record(by, "invitation.made", patient=patient, target=invitation)
    return invitation


@transaction.atomic
def invite(
    patient: Patient,
    *,
    by: User | None = None,
    slot: Slot | None = None,
    at: datetime | None = None,
    offer: int = 1,
) -> Invitation:
    """Write to offer the slot or, with none, to ask the person to get in touch and book."""
    at = at or timezone.now()
    lock_person(patient)
    if patient.invitations.filter(closed_on=None).exists():
        raise ValidationError(_("%s has already been invited.") % patient.full_name)
    invitation = open_invitation(patient, by=by, on=timezone.localdate(at), offer=offer)
    appointment = take_slot(invitation, slot, by=by, at=at) if slot else None
    kind = LetterKind.INVITATION if offer == 1 else LetterKind.SECOND_OFFER
    write_letter(patient, kind, at=at, invitation=invitation, appointment=appointment)
    return invitation


def invite_many(
    people: Iterable[Patient], *, by: User, slots: QuerySet[Slot] | None
) -> Iterator[bool]:
    """Invite each person, and yield whether they were.

    With `slots`, each gets the first that suits, and those whom none suits are passed over. Each is
    a transaction of its own, so a long run holds up nobody else.
    """
    full = set()
    for patient in people:
        slot = None
        if slots is not None:
            need = (patient.site_id, kind_for(patient))
            if need not in full:
                slot = slots.filter(clinic__site=need[0], clinic__kind=need[1]).first()
            if slot is None:
                full.add(need)
                yield False
                continue
        try:
            invite(patient, by=by, slot=slot)
        except ValidationError:  # a colleague invited them, or took the slot: they stay listed
            yield False
        else:
            yield True


def slots_with_notice() -> ClinicSlotQuerySet:
    """Free slots far enough ahead for a letter to arrive, earliest first."""
    earliest = timezone.localdate() + timedelta(RecallRules.current().notice_days)
    free = Slot.objects.free().filter(clinic__day__gte=earliest)
    return free.select_related("clinic").order_by("starts_at", "pk")


@transaction.atomic
def close_invitation(
    invitation: Invitation, result: str, *, by: User | None = None, at: datetime | None = None
) -> bool:
    """End an offer, freeing its slot and stopping its letters. False if it had ended already."""
    at = at or timezone.now()
    still_open = Invitation.objects.open().filter(pk=invitation.pk)
    if not still_open.update(closed_on=timezone.localdate(at), result=result):
        return False
    invitation.appointments.filter(state=Attendance.BOOKED).update(
        state=Attendance.CANCELLED, closed_at=at
    )
    cancel_unwanted(invitation.letters.all())
    record(by, "invitation.closed", patient=invitation.patient_id, result=str(result))
    return True


@transaction.atomic
def close_unanswered(
    invitation: Invitation,
    *,
    by: User | None = None,
    at: datetime | None = None,
    result: str = OfferResult.NO_ANSWER,
) -> None:
    """After a first offer comes a second; after that the doctor is told.

    A routine screen then returns in a year. Surveillance and slit-lamp stay overdue until seen.
    """
    at = at or timezone.now()
    patient = invitation.patient
    lock_person(patient)
    if invitation.appointments.filter(state=Attendance.BOOKED).exists():
        raise ValidationError(_("%s has an appointment booked.") % patient.full_name)
    letters = invitation.letters.all()
    if result == OfferResult.NO_ANSWER and (letters.unsent() | letters.returned()).exists():
        raise ValidationError(_("The letter to %s has not reached them yet.") % patient.full_name)
    if not close_invitation(invitation, result, by=by, at=at):
        return
    if invitation.offer == 1:
        invite(patient, by=by, at=at, offer=2)
        return
    write_letter(patient, LetterKind.NON_ATTENDANCE, at=at)
    if invitation.kind == CallKind.ROUTINE and not patient.pregnant:
        on = timezone.localdate(at)
        again = add_months(on, RecallRules.current().return_months)
        set_next_due(patient, again, reason=_("Two offers missed"), by=by, on=on)


def close_many_unanswered(offers: Iterable[Invitation], *, by: User) -> Iterator[bool]:
    """Close each offer that can be, and yield whether it was."""
    for offer in offers:
        try:
            close_unanswered(offer, by=by)
        except ValidationError:
            yield False
        else:
            yield True
