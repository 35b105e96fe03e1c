"""What follows a result: the letters, the next due date, the hospital and the slit lamp."""

from datetime import date
from functools import cache

from screening.demo.history.grading import Result
from screening.demo.history.world import Life
from screening.demo.history.writer import Row
from screening.followup.models import (
    LetterKind,
    Outcome,
    OutcomeSource,
    Referral,
    ReferralState,
    ReferralStep,
    SlitLampEye,
    SlitLampResult,
)
from screening.patients.models import Status
from screening.protocols.findings import Eye
from screening.protocols.outcomes import (
    REFERRALS,
    URGENT_ACTIONS,
    Action,
    Plan,
    add_months,
    plan_for,
)
from screening.review.labels import describe_plan

State = ReferralState
REBOOKING = "rebooking"
_FIRST_DATES = {
    State.SENT: "sent_on",
    State.ACKNOWLEDGED: "acknowledged_on",
    State.ATTENDED: "attended_on",
    State.IN_CARE: "feedback_on",
    State.DISCHARGED: "feedback_on",
}
_described = cache(describe_plan)


def follow(life: Life, visit: Row, result: Result) -> date:
    """Returns the day from which the person can be called again, which may be still to come."""
    grade = result.grade or {"id": None, "grader_id": None}
    source = OutcomeSource.GRADER if result.grade else OutcomeSource.MACHINE
    about = {"grade_id": grade["id"], "decided_by_id": grade["grader_id"]}
    _decide(life, visit, result.plan, source, visit["date"], result.on, **about)
    if result.plan.action not in REFERRALS:
        return result.on
    return _refer(life, visit, result)


def examine(life: Life, visit: Row, on: date) -> None:
    """At the slit lamp, all is well."""
    world = life.world
    examiner, plan = (
        world.random.choice(world.cast.graders).pk,
        plan_for(Action.RECALL, world.rules),
    )
    outcome = _decide(life, visit, plan, OutcomeSource.SLIT_LAMP, on, on, decided_by_id=examiner)
    result = world.writer.add(
        SlitLampResult,
        visit_id=visit["id"],
        outcome_id=outcome["id"],
        examined_on=on,
        examiner_id=examiner,
    )
    for side in "RL":
        columns = SlitLampEye.columns(side, Eye(), world.rules.scheme)
        world.writer.add(SlitLampEye, result_id=result["id"], **columns)


def _decide(
    life: Life, visit: Row, plan: Plan, source: str, seen_on: date, on: date, **about: object
) -> Row:
    world, referred = life.world, plan.action in REFERRALS
    if life.outcome:
        life.outcome["in_force"] = False
    due_on = plan.due_on(seen_on=seen_on, decided_on=on)
    life.outcome = outcome = life.add(
        Outcome,
        visit_id=visit["id"],
        source=source,
        action=plan.action,
        months=plan.months,
        days=plan.days,
        seen_on=seen_on,
        due_on=due_on,
        decided_at=world.moment(on, 15),
        in_force=not referred,
        **about,
    )
    reason = "Referred to hospital" if referred else _described(plan)
    life.set_due(None if referred else due_on, on, reason)
    if plan.action is Action.RECALL:
        life.set_status(Status.ELIGIBLE, on, reason)
    else:
        life.set_status(Status.SUSPENDED, on, reason, due_on)
    if source != OutcomeSource.HOSPITAL:
        sent_on = life.next_step(LetterKind.RESULT, on, 1 if plan.action in URGENT_ACTIONS else 5)
        links = {"visit_id": visit["id"], "outcome_id": outcome["id"]}
        links["urgent"] = plan.action in URGENT_ACTIONS
        life.letter(LetterKind.RESULT, on, sent_on, **links)
        if on >= world.detailed_since or referred:
            life.letter(LetterKind.DOCTOR_RESULT, on, sent_on, **links)
    return outcome


def _refer(life: Life, visit: Row, result: Result) -> date:
    world, urgent, day = life.world, result.plan.action is not Action.ROUTINE, result.on
    assert result.grade and life.outcome
    referral = life.add(
        Referral,
        visit_id=visit["id"],
        grade_id=result.grade["id"],
        urgency=result.plan.action,
        due_on=life.outcome["due_on"],
        raised_at=world.moment(day, 15),
    )
    steps = [(State.SENT, 1 if urgent else 3), (State.ACKNOWLEDGED, 2 if urgent else 9)]
    if life.script.stops_at == REBOOKING if life.script else world.chance(0.15):
        steps += [(State.MISSED, 10 if urgent else 45), (State.ACKNOWLEDGED, 20)]
    steps += [(State.ATTENDED, 12 if urgent else 45)]
    steps += [(State.IN_CARE, 20), (State.DISCHARGED, 180)] if urgent else [(State.DISCHARGED, 20)]
    _step(life, referral, State.RAISED, day)
    for state, usual in steps:
        step = REBOOKING if referral["state"] is State.MISSED else state
        day = life.next_step(step, day, usual, slips=0.02 if state is State.SENT else 0.15)
        if state is State.SENT:
            links = {"visit_id": visit["id"], "referral_id": referral["id"], "urgent": urgent}
            life.letter(LetterKind.REFERRAL, result.on, day, **links)
        if day >= world.today:
            return day
        _step(life, referral, state, day)
    referral.update(closed_at=world.moment(day, 15), review_on=None)
    plan, by = plan_for(Action.RECALL, world.rules), world.cast.coordinator.pk
    _decide(life, visit, plan, OutcomeSource.HOSPITAL, day, day, decided_by_id=by)
    return day


def _step(life: Life, referral: Row, state: ReferralState, on: date) -> None:
    world = life.world
    by, at = None if state is State.RAISED else world.cast.coordinator.pk, world.moment(on, 15)
    referral.update(state=state, state_since=on)
    if state in _FIRST_DATES:
        referral.setdefault(_FIRST_DATES[state], on)
    if state is State.IN_CARE:
        referral["review_on"] = add_months(on, 6)
    world.writer.add(
        ReferralStep,
        referral_id=referral["id"],
        state=state,
        urgency=referral["urgency"],
        on=on,
        by_id=by,
        recorded_at=at,
    )
    life.audit(by, f"referral.{state}", at)
