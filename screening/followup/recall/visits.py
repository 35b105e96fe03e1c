"""What a visit means for call and recall: the offer is met, and there are letters to write."""

from django.db.models import Q
from django.utils import timezone

from screening.followup.letters.results import write_results
from screening.followup.models import (
    Attendance,
    CallKind,
    Invitation,
    OfferResult,
    OutcomeSource,
)
from screening.followup.recall.appointments import end_appointment
from screening.followup.recall.invitations import close_invitation
from screening.followup.recall.people import follow_person
from screening.patients.models import Visit
from screening.review.models import Case, CaseState


def visit_happened(visit: Visit) -> None:
    """Called after every change to a visit, so running it again changes nothing."""
    if not Case.objects.filter(visit=visit).exclude(state=CaseState.EMPTY).exists():
        # An empty visit meets no offer, but it may have been emptied since its letters were queued.
        write_results(visit)
        return
    offers = Invitation.objects.open().filter(patient=visit.patient_id)
    met = Q(invited_on__lte=visit.date) & ~Q(kind=CallKind.SLIT_LAMP)
    examinations = visit.outcomes.filter(source=OutcomeSource.SLIT_LAMP)
    if examination := examinations.order_by("pk").last():
        met |= Q(kind=CallKind.SLIT_LAMP, invited_on__lte=examination.seen_on)
    for invitation in offers.filter(met):
        _attended(invitation)
    write_results(visit)
    follow_person(visit.patient)


def _attended(invitation: Invitation) -> None:
    """Someone who came before their appointment gives its slot back."""
    now = timezone.now()
    booked = invitation.appointments.filter(state=Attendance.BOOKED)
    for appointment in booked.filter(slot__clinic__day__lte=timezone.localdate(now)):
        end_appointment(appointment, Attendance.ATTENDED, by=None, at=now)
    close_invitation(invitation, OfferResult.ATTENDED, at=now)
