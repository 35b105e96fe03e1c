"""What a visit means for call and recall: the offer is met, and there are letters to write."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from screening.followup.letters.results import write_results
from screening.followup.models import (
    Appointment,
    Attendance,
    CallKind,
    Invitation,
    Letter,
    LetterKind,
    OfferResult,
    OutcomeSource,
    RecallRules,
)
from screening.followup.recall.appointments import end_appointment
from screening.followup.recall.invitations import close_invitation
from screening.followup.recall.people import follow_person
from screening.followup.retrying import Delivery
from screening.patients.models import Visit
from screening.review.models import Case, CaseState


def visit_happened(visit: Visit) -> None:
    """Called after every change to a visit, so running it again changes nothing."""
    case = Case.objects.filter(visit=visit).first()
    if case is None:
        return
    if case.state != CaseState.EMPTY:
        offers = list(Invitation.objects.open().filter(patient=visit.patient_id))
        for invitation in offers:
            if _meets(visit, invitation):
                _attended(invitation)
        _came_after_all(visit)
    write_results(visit)
    follow_person(visit.patient)


def _meets(visit: Visit, offer: Invitation) -> bool:
    if offer.kind == CallKind.SLIT_LAMP:
        examined = Q(source=OutcomeSource.SLIT_LAMP, decided_at__date__gte=offer.invited_on)
        return visit.outcomes.filter(examined).exists()
    if offer.invited_on < visit.date:
        return True
    if visit.outcomes.exists():  # the offer may be for the next screen, which this one called for
        return offer.invited_on == visit.date and offer.due_on <= visit.date
    # A van's photographs can arrive after the person has been written to again.
    ahead = timedelta(RecallRules.current().invite_ahead_days)
    return offer.invited_on == visit.date or offer.due_on <= visit.date + ahead


def _attended(invitation: Invitation) -> None:
    """Someone who came before their appointment gives its slot back."""
    now = timezone.now()
    booked = invitation.appointments.filter(state=Attendance.BOOKED)
    for appointment in booked.filter(slot__clinic__day__lte=timezone.localdate(now)):
        end_appointment(appointment, Attendance.ATTENDED, by=None, at=now)
    close_invitation(invitation, OfferResult.ATTENDED, at=now)


def _came_after_all(visit: Visit) -> None:
    """Someone marked absent may only have been late. Their slot may have gone to another."""
    missed = Appointment.objects.filter(
        patient=visit.patient_id, state=Attendance.NOT_ATTENDED, slot__clinic__day=visit.date
    )
    for appointment in missed:
        refilled = appointment.slot.appointments.exclude(pk=appointment.pk).filter(
            state__in=[Attendance.BOOKED, Attendance.ATTENDED]
        )
        appointment.state = Attendance.MOVED if refilled.exists() else Attendance.ATTENDED
        appointment.save(update_fields=["state"])
        complaints = Letter.objects.filter(patient=visit.patient_id, kind=LetterKind.NON_ATTENDANCE)
        complaints.unsent().update(state=Delivery.CANCELLED)
