"""Records outcomes, and lets the latest one set the person's status and due date."""

from dataclasses import dataclass
from datetime import date
from typing import Self

from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.models import Obligation, Outcome, OutcomeSource, Referral
from screening.followup.models.outcomes import SCREENING_SOURCES
from screening.patients.models import Patient, Status, Visit
from screening.patients.register.status import set_next_due, set_status
from screening.protocols.clearance import CLEARANCE_MONTHS
from screening.protocols.outcomes import Action, Plan
from screening.review.models import Case, CaseState, Grade, Protocol
from screening.review.models.case import UNFINISHED


def decide(
    visit: Visit,
    plan: Plan,
    source: OutcomeSource,
    *,
    by: User | None,
    seen_on: date,
    grade: Grade | None = None,
    amends: Outcome | None = None,
) -> Outcome:
    outcome = Outcome.objects.create(
        patient_id=visit.patient_id,
        visit=visit,
        source=source,
        action=plan.action,
        months=plan.months,
        days=plan.days,
        seen_on=seen_on,
        due_on=plan.due_on(seen_on=seen_on, decided_on=timezone.localdate()),
        grade=grade,
        decided_by=by,
        amends=amends,
    )
    record(by, "outcome.decided", patient=visit.patient_id, target=outcome, source=source.value)
    return outcome


def follow_case(case: Case, protocol: Protocol) -> None:
    """A final case has exactly one current result, and any other case has none."""
    visit, grade = case.visit, case.final_grade
    last = visit.outcomes.filter(source__in=SCREENING_SOURCES).order_by("pk").last()
    final = case.state == CaseState.FINAL
    if last is not None and last.superseded_at is None:
        if final and last.grade_id == case.final_grade_id:
            return
        resting_on_it = (*SCREENING_SOURCES, OutcomeSource.WITHDRAWAL)
        current = Outcome.objects.current().filter(visit=visit, source__in=resting_on_it)
        current.update(superseded_at=timezone.now())
    if not final:
        return
    if grade is None:
        plan = Plan(Action.RECALL, months=min(CLEARANCE_MONTHS, protocol.recall_months))
        source, by = OutcomeSource.MACHINE, None
    else:
        plan, source, by = grade.plan, OutcomeSource.GRADER, grade.grader
    decide(visit, plan, source, by=by, seen_on=visit.date, grade=grade, amends=last)


def latest_for(visit: Visit) -> Outcome | None:
    """The last thing decided about this visit."""
    return Outcome.objects.current().filter(visit=visit).order_by("pk").last()


@dataclass(frozen=True)
class Position:
    """Where a person stands. `outcome` is from the latest look at their eyes."""

    outcome: Outcome | None
    unfinished: list[Case]
    referrals: list[Referral]

    @classmethod
    def of(cls, patient: Patient) -> Self:
        cases = Case.objects.filter(visit__patient=patient, state__in=UNFINISHED)
        return cls(
            Outcome.objects.current().filter(patient=patient).order_by("seen_on", "pk").last(),
            list(cases.select_related("visit")),
            list(Referral.objects.open().filter(patient=patient)),
        )

    @property
    def overtaken(self) -> bool:
        """Whether a visit since `outcome` is still being graded."""
        since = self.outcome.seen_on if self.outcome else date.min
        return any(case.visit.date >= since for case in self.unfinished)


def apply_to_register(patient: Patient, position: Position, owed: list[Obligation]) -> None:
    """A due date is written once, when its outcome comes into force, so staff may move it after.

    The register waits for a final result: an early change would show a blind grader the first.
    """
    if position.overtaken:
        return
    outcome = None if position.referrals else position.outcome
    in_force = Outcome.objects.filter(patient=patient, in_force=True)
    changed = list(in_force.values_list("pk", flat=True)) != ([outcome.pk] if outcome else [])
    if changed:
        in_force.update(in_force=False)
    if position.referrals:
        dates = [obligation.due_on for obligation in owed if obligation.referral_id]
        reason = _("Referred to hospital")
        set_next_due(patient, None, reason=reason)
        _suspend(patient, reason, min(dates, default=None))
    elif outcome is not None:
        if changed:
            Outcome.objects.filter(pk=outcome.pk).update(in_force=True)
            set_next_due(patient, outcome.due_on, reason=outcome.summary)
        if outcome.action != Action.RECALL:
            _suspend(patient, outcome.summary, outcome.due_on)
        elif changed:
            set_status(patient, Status.ELIGIBLE, reason=outcome.summary, pathway=True)
    elif changed or (patient.due_on is None and patient.outcomes.exists()):
        reason = _("The photographs were withdrawn")
        set_status(patient, Status.ELIGIBLE, reason=reason, pathway=True)
        set_next_due(patient, timezone.localdate(), reason=reason)


def _suspend(patient: Patient, reason: str, review_on: date | None) -> None:
    set_status(patient, Status.SUSPENDED, reason=reason, review_on=review_on, pathway=True)
