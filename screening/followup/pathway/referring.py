"""Raises, changes and cancels referrals as a visit's grades call for."""

from datetime import date

from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.models import Referral, ReferralState, ReferralStep
from screening.followup.pathway import outcomes
from screening.patients.models import Visit
from screening.protocols.outcomes import REFERRALS, URGENT_ACTIONS, Action, Plan
from screening.review.models import Case, CaseState, Grade

CLOSED = (ReferralState.DISCHARGED, ReferralState.WITHDRAWN)


def take_step(
    referral: Referral,
    state: ReferralState,
    *,
    by: User | None = None,
    on: date | None = None,
    note: str = "",
) -> None:
    """Save the referral in a new state, with the step that says how it got there."""
    referral.state, referral.state_since = state, on or timezone.localdate()
    if state in CLOSED:
        referral.closed_at, referral.in_doubt = timezone.now(), False
    referral.save()
    ReferralStep.objects.create(
        referral=referral,
        state=state,
        urgency=referral.urgency,
        on=referral.state_since,
        by=by,
        note=note,
    )
    record(by, f"referral.{state}", patient=referral.patient_id, target=referral)


def raise_referral(visit: Visit, plan: Plan, grade: Grade | None) -> None:
    referral = Referral(
        patient_id=visit.patient_id,
        visit=visit,
        grade=grade,
        urgency=plan.action,
        due_on=_due_on(plan),
    )
    take_step(referral, ReferralState.RAISED)


def follow_case(case: Case) -> None:
    grade = _grade_calling_for_referral(case)
    referral = Referral.objects.open().filter(visit=case.visit, grade__isnull=False).first()
    if referral is None:
        if grade is not None and not _answered(case, grade):
            raise_referral(case.visit, grade.plan, grade)
    elif grade is not None:
        _revise(referral, grade, final=case.state == CaseState.FINAL)
    elif not case.unfinished:
        _no_longer_called_for(referral, case)


def _grade_calling_for_referral(case: Case) -> Grade | None:
    """An urgent finding does not wait for a second grade."""
    if case.unfinished:
        urgent = case.grades.filter(round=case.round, action__in=URGENT_ACTIONS).order_by("pk")
        return min(urgent, key=lambda grade: grade.plan.order, default=None)
    grade = case.final_grade
    return grade if grade is not None and grade.action in REFERRALS else None


def _answered(case: Case, grade: Grade) -> bool:
    """Whether a referral for this grade has been discharged or withdrawn already."""
    if case.unfinished:
        return grade.referrals.exists()
    latest = outcomes.latest_for(case.visit)
    return latest is not None and latest.grade_id != grade.pk


def _revise(referral: Referral, grade: Grade, *, final: bool) -> None:
    """The hospital is told again if it is more urgent. Once sent, it never becomes less so."""
    before = (Action(referral.urgency).rank, referral.due_on)
    plan, due_on = grade.plan, _due_on(grade.plan, timezone.localdate(grade.submitted_at))
    if (plan.action.rank, due_on) < before and referral.grade_id != grade.pk:
        referral.grade, referral.in_doubt = grade, False
        referral.urgency, referral.due_on = plan.action, min(due_on, referral.due_on)
        take_step(referral, ReferralState.RAISED, note=_("A later grade made it more urgent."))
    elif final and referral.sent_on is None and plan.action.rank > before[0]:
        referral.grade, referral.urgency, referral.due_on = grade, plan.action, due_on
        take_step(referral, ReferralState.RAISED, note=_("The final grade made it less urgent."))
    elif final and (referral.in_doubt or referral.grade_id != grade.pk):
        referral.grade, referral.in_doubt = grade, False
        referral.save()


def _no_longer_called_for(referral: Referral, case: Case) -> None:
    if referral.sent_on is None:
        note = _("The result changed before the referral was sent.")
        take_step(referral, ReferralState.WITHDRAWN, note=note)
    elif referral.kept_in_round != case.round and referral.attended_on is None:
        referral.in_doubt = True
        referral.save()


def _due_on(plan: Plan, decided_on: date | None = None) -> date:
    day = decided_on or timezone.localdate()
    return plan.due_on(seen_on=day, decided_on=day)
