"""Makes everything that follows from a visit agree with the facts.

Nothing here reacts to an event. Each step compares what should exist with what does, so running it
twice, late or after a crash gives the same state.
"""

from datetime import date

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from screening.followup.models import Obligation, Outcome, Referral
from screening.followup.pathway import obligations, outcomes, parting, referring
from screening.followup.recall.visits import visit_happened
from screening.patients.models import Merge, Patient, Visit
from screening.patients.pathway import lock_visit
from screening.review import cases, history
from screening.review.models import Case, Protocol


@transaction.atomic(savepoint=False)
def reconcile(visit: Visit) -> None:
    """The function behind `screening.patients.pathway.visit_changed`."""
    visit = Visit.objects.get(pk=visit.pk)
    visit.patient = patient = _locked(visit.patient_id)
    protocol = Protocol.objects.current()
    case = _follow(visit, protocol)
    if case is not None:
        if case.final_grade_id:
            _recheck_clearances(patient, visit.date, protocol)
        _settle(patient, protocol)
    visit_happened(visit)


@transaction.atomic(savepoint=False)
def patient_changed(patient: Patient) -> None:
    """After a change to a person's entry in the register."""
    patient, protocol = _locked(patient.pk), Protocol.objects.current()
    merges = list(Merge.objects.filter(Q(kept=patient) | Q(retired=patient)))
    for merge in merges:
        if merge.undone_at:
            parting.hold_photographs(patient, merge)
    if merges:
        _recheck_clearances(patient, date.min, protocol)
    elif patient.pregnant:
        _recheck_clearances(patient, timezone.localdate() - history.RECENT, protocol)
    _settle(patient, protocol)


def _locked(patient_id: int) -> Patient:
    return Patient.objects.select_for_update(no_key=True).get(pk=patient_id)


def _follow(visit: Visit, protocol: Protocol) -> Case | None:
    case = cases.bring_up_to_date(visit, protocol)
    if case is not None and (case.round > 1 or case.grades.exists() or case.cleared_at):
        outcomes.follow_case(case, protocol)
        referring.follow_case(case)
    return case


def _recheck_clearances(patient: Patient, since: date, protocol: Protocol) -> None:
    """A late or corrected grade, a merge or a pregnancy may forbid a clearance already given."""
    for cleared in patient.visits.filter(date__gte=since, case__cleared_at__isnull=False):
        lock_visit(cleared)
        _follow(cleared, protocol)
        visit_happened(cleared)


def _settle(patient: Patient, protocol: Protocol) -> None:
    _gather(patient)
    position = outcomes.Position.of(patient)
    owed = obligations.update(patient, position, protocol)
    outcomes.apply_to_register(patient, position, owed)


def _gather(patient: Patient) -> None:
    """When records are merged or parted the visits move, and these rows go with them."""
    strayed = Q(visit__patient=patient) & ~Q(patient=patient)
    Outcome.objects.filter(strayed).update(patient=patient, in_force=False)
    Referral.objects.filter(strayed).update(patient=patient)
    Obligation.objects.filter(strayed).update(patient=patient)
