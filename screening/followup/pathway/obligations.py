"""Works out what is owed to a person now, and makes their open obligations match."""

from collections.abc import Iterator
from datetime import date, timedelta

from django.utils import timezone

from screening.accounts.models import Role
from screening.followup.models import Obligation, ObligationKind, Referral, ReferralState
from screening.followup.pathway.outcomes import Position
from screening.patients.models import Patient, Status
from screening.protocols.outcomes import Action, next_working_day
from screening.review.models import Case, CaseState, Priority, Protocol

Kind = ObligationKind
DECISION_TIME = timedelta(days=3)


def update(patient: Patient, position: Position, protocol: Protocol) -> list[Obligation]:
    """Returns the obligations that are open afterwards."""
    existing = {_key(row): row for row in Obligation.objects.open().filter(patient=patient)}
    owed = list(_owed(patient, position, protocol))
    for wanted in owed:
        row = existing.pop(_key(wanted), None)
        if row is None:
            wanted.patient = patient
            wanted.save()
        elif wanted.kind != Kind.REVIEW_REFERRAL and _terms(row) != _terms(wanted):
            row.owner, row.urgent, row.due_on = _terms(wanted)
            row.save(update_fields=["owner", "urgent", "due_on"])
    if existing:
        met = [row.pk for row in existing.values()]
        Obligation.objects.filter(pk__in=met).update(closed_at=timezone.now())
    return owed


def _key(obligation: Obligation) -> tuple[str, int, int | None]:
    return obligation.kind, obligation.visit_id, obligation.referral_id


def _terms(obligation: Obligation) -> tuple[str, bool, date]:
    return obligation.owner, obligation.urgent, obligation.due_on


def _owed(patient: Patient, position: Position, protocol: Protocol) -> Iterator[Obligation]:
    """Someone who moves away or opts out is not called again, but a referral is seen through."""
    for case in position.unfinished:
        yield _grading(case, protocol)
    if patient.status == Status.DIED:
        return
    for referral in position.referrals:
        yield from _referral_work(referral, protocol)
    outcome = position.outcome
    if outcome is None or position.referrals or patient.status in (Status.MOVED, Status.EXCLUDED):
        return
    if outcome.action == Action.SLIT_LAMP or (
        outcome.action == Action.SURVEILLANCE and not position.overtaken
    ):
        yield Obligation(
            kind=outcome.action,
            visit_id=outcome.visit_id,
            owner=Role.COORDINATOR,
            due_on=outcome.due_on,
        )


def _grading(case: Case, protocol: Protocol) -> Obligation:
    """While a photograph is held or unanalysed, no grader can act, so the coordinator must."""
    urgent, since = case.priority == Priority.URGENT, timezone.localdate(case.queued_at)
    return Obligation(
        kind=Kind.GRADE,
        visit_id=case.visit_id,
        owner=Role.OPHTHALMOLOGIST if case.state == CaseState.OPEN else Role.COORDINATOR,
        urgent=urgent,
        due_on=next_working_day(since) if urgent else since + timedelta(protocol.grading_days),
    )


def _referral_work(referral: Referral, protocol: Protocol) -> Iterator[Obligation]:
    def owe(kind: Kind, owner: Role, due_on: date) -> Obligation:
        return Obligation(
            kind=kind,
            visit_id=referral.visit_id,
            referral=referral,
            owner=owner,
            urgent=referral.urgent and referral.state != ReferralState.IN_CARE,
            due_on=due_on,
        )

    kind, due_on = _next_step(referral, protocol)
    yield owe(kind, Role.COORDINATOR, due_on)
    if referral.in_doubt:
        yield owe(Kind.REVIEW_REFERRAL, Role.OPHTHALMOLOGIST, timezone.localdate() + DECISION_TIME)


def _next_step(referral: Referral, protocol: Protocol) -> tuple[Kind, date]:
    since = referral.state_since

    def within(routine_days: int) -> date:
        usual = next_working_day(since) if referral.urgent else since + timedelta(routine_days)
        return min(usual, max(referral.due_on, since))

    match referral.state:
        case ReferralState.RAISED:
            return Kind.SEND_REFERRAL, within(protocol.send_days)
        case ReferralState.SENT:
            return Kind.ACKNOWLEDGE_REFERRAL, within(protocol.acknowledge_days)
        case ReferralState.ACKNOWLEDGED:
            return Kind.ATTEND_HOSPITAL, referral.due_on
        case ReferralState.MISSED:
            return Kind.REBOOK_HOSPITAL, within(protocol.acknowledge_days)
        case ReferralState.ATTENDED:
            return Kind.HOSPITAL_FEEDBACK, since + timedelta(protocol.feedback_days)
        case _:
            return Kind.HOSPITAL_CARE, referral.review_on or since
