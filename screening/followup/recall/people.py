"""Keeps a person's offers, letters and due date in step with their entry in the register."""

from datetime import date

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.followup.letters.queue import (
    cancel_unwanted,
    copy_letter,
    release_stopped,
    write_letter,
)
from screening.followup.models import Appointment, Invitation, Letter, LetterKind, OfferResult
from screening.followup.recall import pregnancy
from screening.followup.recall.due import kind_for
from screening.followup.recall.invitations import close_invitation
from screening.followup.retrying import Delivery
from screening.patients.models import Absence, Patient, Status
from screening.patients.register.status import GONE, first_due, lock_person, set_next_due


def follow_person(patient: Patient) -> None:
    """Compares what should be with what is, so it may be run at any time."""
    lock_person(patient)
    if patient.retirements.exists():
        _take_back(patient)
    today, kind = timezone.localdate(), kind_for(patient)
    offers = list(Invitation.objects.open().filter(patient=patient).order_by("pk"))
    fitting = [offer for offer in offers if offer.kind == kind]
    # Merged records can bring two offers. One with an appointment is the one the person knows of.
    kept = max(fitting, key=lambda offer: offer.appointments.all().booked().exists(), default=None)
    for offer in offers:
        if offer != kept:
            close_invitation(offer, OfferResult.WITHDRAWN)
    _leave_other_sites(patient, kept, today)
    release_stopped(patient)
    cancel_unwanted(Letter.objects.filter(patient=patient))
    if patient.status in GONE or patient.merged_into_id:
        Absence.objects.filter(patient=patient, settled_on=None).update(settled_on=today)
    if patient.status == Status.DIED:
        Letter.objects.filter(patient=patient).returned().update(return_settled_on=today)
    if kind is None:
        return
    if patient.status == Status.ELIGIBLE and patient.due_on is None:
        set_next_due(patient, first_due(patient.date_of_birth, today), reason=_("Eligible"))
    pregnancy.bring_forward(patient, today)


def _leave_other_sites(patient: Patient, offer: Invitation | None, today: date) -> None:
    """Staff at the site that someone has left cannot see them, so could not photograph them."""
    printed = patient.letters.all().unsent().filter(batch__isnull=False)
    printed.exclude(batch__site=patient.site_id).update(batch=None)
    if offer is None:
        return
    ahead = offer.appointments.all().booked().filter(slot__clinic__day__gte=today)
    if appointment := ahead.exclude(slot__clinic__site=patient.site_id).first():
        close_invitation(offer, OfferResult.WITHDRAWN)
        if appointment.letters.filter(state=Delivery.SENT).exists():
            write_letter(patient, LetterKind.CANCELLATION, appointment=appointment)


def _take_back(patient: Patient) -> None:
    """After a merge is undone, a letter written meanwhile may be addressed to the other person."""
    offers = list(patient.invitations.values_list("pk", flat=True))
    visits = list(patient.visits.values_list("pk", flat=True))
    appointments = Appointment.objects.filter(invitation__in=offers)
    appointments.exclude(patient=patient).update(patient=patient)
    theirs = Q(visit__in=visits) | Q(invitation__in=offers)
    theirs |= Q(appointment__in=list(appointments.values_list("pk", flat=True)))
    for letter in Letter.objects.filter(theirs).exclude(patient=patient):
        letter.patient = patient
        if letter.state != Delivery.CANCELLED:
            copy_letter(letter)
        letter.save(update_fields=["patient"])
        Letter.objects.filter(pk=letter.pk).unsent().update(state=Delivery.CANCELLED)
