"""What staff do with a referral: record its progress, take the hospital's feedback, withdraw it."""

from datetime import date

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.models import OutcomeSource, Referral, ReferralState, ReferralStep
from screening.followup.pathway import outcomes
from screening.followup.pathway.reconcile import reconcile
from screening.followup.pathway.referring import take_step
from screening.patients.pathway import lock_visit
from screening.protocols.outcomes import REFERRALS, Action, Plan, add_months, plan_for
from screening.review.blinding import can_grade
from screening.review.errors import Refused
from screening.review.models import Protocol

State = ReferralState
# News from a hospital often skips a step.
NEXT_STATES: dict[str, tuple[ReferralState, ...]] = {
    State.RAISED: (State.SENT,),
    State.SENT: (State.ACKNOWLEDGED, State.ATTENDED, State.MISSED),
    State.ACKNOWLEDGED: (State.ATTENDED, State.MISSED),
    State.MISSED: (State.ACKNOWLEDGED, State.ATTENDED),
}
TAKES_FEEDBACK = (State.ATTENDED, State.IN_CARE)
FIRST_DATES = {
    State.SENT: "sent_on",
    State.ACKNOWLEDGED: "acknowledged_on",
    State.ATTENDED: "attended_on",
}


@transaction.atomic
def advance(
    user: User | None, referral: Referral, state: str, *, on: date | None = None, note: str = ""
) -> None:
    """Record that it was sent, acknowledged, missed or attended. A repeat changes nothing."""
    state = State(state)
    _refresh(referral)
    if state == referral.state or (state == State.SENT and referral.state != State.RAISED):
        return
    if state not in NEXT_STATES.get(referral.state, ()):
        raise _out_of_turn(referral)
    on = _checked_date(referral, on)
    if state in FIRST_DATES and getattr(referral, FIRST_DATES[state]) is None:
        setattr(referral, FIRST_DATES[state], on)
    if state == State.ATTENDED:
        referral.in_doubt = False
    take_step(referral, state, by=user, on=on, note=note)
    reconcile(referral.visit)


@transaction.atomic
def record_feedback(
    user: User,
    referral: Referral,
    *,
    discharged: bool,
    months: int = 12,
    action: Action = Action.RECALL,
    note: str = "",
    on: date | None = None,
) -> None:
    """`months` runs to the next screen, or to the next check that the hospital still has them."""
    _refresh(referral)
    if referral.state not in TAKES_FEEDBACK:
        raise _out_of_turn(referral)
    on = _checked_date(referral, on)
    referral.feedback_on = referral.feedback_on or on
    referral.review_on = None if discharged else add_months(on, months)
    take_step(
        referral, State.DISCHARGED if discharged else State.IN_CARE, by=user, on=on, note=note
    )
    if discharged:
        plan = plan_for(action, Protocol.objects.current().rules, months=months)
        outcomes.decide(referral.visit, plan, OutcomeSource.HOSPITAL, by=user, seen_on=on)
    reconcile(referral.visit)


def needs_another_plan(referral: Referral) -> bool:
    """Whether withdrawing it would leave the person with nothing to come back for."""
    latest = outcomes.latest_for(referral.visit)
    return latest is not None and latest.action in REFERRALS


@transaction.atomic
def withdraw(user: User, referral: Referral, reason: str, *, instead: Plan | None = None) -> None:
    """If the visit's result is still a referral, `instead` (or surveillance) replaces it."""
    _check_clinician(user, referral, reason)
    take_step(referral, State.WITHDRAWN, by=user, note=reason.strip())
    if needs_another_plan(referral):
        latest = outcomes.latest_for(referral.visit)
        assert latest is not None
        plan = instead or plan_for(Action.SURVEILLANCE, Protocol.objects.current().rules)
        source = OutcomeSource.WITHDRAWAL
        outcomes.decide(referral.visit, plan, source, by=user, seen_on=latest.seen_on)
    reconcile(referral.visit)


@transaction.atomic
def keep(user: User, referral: Referral, reason: str) -> None:
    """Let a sent referral stand although the visit's result no longer calls for it."""
    _check_clinician(user, referral, reason)
    referral.in_doubt, referral.kept_in_round = False, referral.visit.case.round
    referral.save()
    ReferralStep.objects.create(
        referral=referral,
        state=referral.state,
        urgency=referral.urgency,
        by=user,
        note=reason.strip(),
    )
    record(user, "referral.kept", patient=referral.patient_id, target=referral)
    reconcile(referral.visit)


def _refresh(referral: Referral) -> None:
    lock_visit(referral.visit)
    referral.refresh_from_db()


def _check_clinician(user: User, referral: Referral, reason: str) -> None:
    _refresh(referral)
    if not can_grade(user):
        raise Refused(_("Only an ophthalmologist may keep or withdraw a referral."))
    if not reason.strip():
        raise Refused(_("Give your reason."))
    if referral.closed_at:
        raise _out_of_turn(referral)


def _out_of_turn(referral: Referral) -> Refused:
    text = _("That step does not follow from the referral's present state: %(state)s.")
    return Refused(text % {"state": referral.get_state_display()})


def _checked_date(referral: Referral, on: date | None) -> date:
    on = on or timezone.localdate()
    if on > timezone.localdate():
        raise Refused(_("That date is in the future. Record a step once it has happened."))
    if on < referral.visit.date:
        raise Refused(_("That date is before the visit."))
    return on
