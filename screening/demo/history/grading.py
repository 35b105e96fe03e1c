"""Fallible graders grade a visit, by the real rules, or the machine clears it."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from screening.accounts.models import User
from screening.demo.history.photographing import Sitting
from screening.demo.history.pool import FINDINGS, Look
from screening.demo.history.world import Life
from screening.demo.history.writer import Row
from screening.protocols.agreement import Reading, agree, is_normal
from screening.protocols.clearance import CLEARANCE_MONTHS
from screening.protocols.outcomes import URGENT_ACTIONS, Action, Plan, decide
from screening.protocols.rules import Rules
from screening.review.cases import priority_in_queue
from screening.review.grading import overall
from screening.review.models import Case, CaseState, EyeGrade, Grade, Priority, Slot, Stage

_UNDERCALLED = {
    Look.MILD: Look.HEALTHY,
    Look.FAINT: Look.HEALTHY,
    Look.MACULOPATHY: Look.MILD,
    Look.MODERATE: Look.MILD,
    Look.SEVERE: Look.MODERATE,
}
_OVERCALLED = {Look.HEALTHY: Look.MILD, Look.MILD: Look.MODERATE, Look.MODERATE: Look.SEVERE}


@dataclass(frozen=True)
class Result:
    """`grade` is None when the machine cleared the visit."""

    plan: Plan
    on: date
    grade: Row | None


@dataclass(frozen=True, eq=False)
class _Opinion:
    reading: Reading
    normal: bool
    columns: Row
    eyes: list[Row]


def grade(life: Life, sitting: Sitting) -> Result | None:
    """None while the visit is still in the queue."""
    world, case, day = life.world, sitting.case, sitting.visit["date"]
    if case["thinned"] and not case["sampled"]:
        case.update(state=CaseState.FINAL, cleared_at=case["opened_at"])
        case["finished_at"], life.clear_last_time = case["opened_at"], False
        return Result(Plan(Action.RECALL, months=CLEARANCE_MONTHS), day, None)
    stages = (Stage.FIRST, Stage.SECOND, Stage.ARBITRATION)
    opinions: list[_Opinion] = []
    for stage, grader in zip(stages, world.random.sample(world.cast.graders, 3), strict=True):
        # An urgent grade is checked at once, so no referral has to start ahead of the result.
        if not (opinions and opinions[-1].reading.plan.action in URGENT_ACTIONS):
            usual = 1 if case["priority"] == Priority.URGENT else 3 if opinions else 6
            day = life.next_step(stage, day, usual, slips=0 if case["sampled"] else 0.04)
        if day >= world.today:
            _queue(life, case, stage)
            return None
        opinions.append(_form_opinion(life, sitting, grader, stage))
        row = _record(life, case, grader, stage, opinions[-1], day)
        if _settled(opinions, row, world.rules):
            break
    case.update(state=CaseState.FINAL, final_grade_id=row["id"], finished_at=row["submitted_at"])
    case["blind_grade_id"] = row["id"] if case["sampled"] else None
    plan, life.clear_last_time = opinions[-1].reading.plan, opinions[-1].normal
    life.ever_referable |= plan.action is not Action.RECALL
    return Result(plan, day, row)


def _settled(opinions: list[_Opinion], row: Row, rules: Rules) -> bool:
    if len(opinions) == 1:
        return opinions[0].normal and not row["drawn_for_regrading"]
    return len(opinions) == 3 or _agree(opinions[0], opinions[1], rules)


@cache
def _agree(first: _Opinion, second: _Opinion, rules: Rules) -> bool:
    return agree(first.reading, second.reading, rules.scheme)


def _queue(life: Life, case: Row, stage: Stage) -> None:
    case.update(state=CaseState.OPEN, grades_hidden=stage is Stage.SECOND)
    life.world.writer.add(
        Slot,
        case_id=case["id"],
        round=1,
        kind=stage,
        priority=priority_in_queue(Case(**case), stage),
        queued_at=case["queued_at"],
    )


def _form_opinion(life: Life, sitting: Sitting, grader: User, stage: Stage) -> _Opinion:
    world, looks = life.world, sitting.looks
    slips = 0 if stage is Stage.ARBITRATION else 0.03 + 0.04 * (grader.pk % 3)
    mistake = (
        _UNDERCALLED if world.chance(slips) else _OVERCALLED if world.chance(slips / 4) else {}
    )
    if life.script:
        disputed = life.script.stops_at == Stage.ARBITRATION and stage is Stage.FIRST
        mistake = _UNDERCALLED if disputed else {}
    right, left = (mistake.get(look, look) for look in looks)
    return _opinion(right, left, life.clear_last_time, world.rules)


@cache
def _opinion(right: Look, left: Look, clear_last_time: bool, rules: Rules) -> _Opinion:
    eyes = [FINDINGS[right], FINDINGS[left]]
    plan = decide(eyes, rules, clear_last_time=clear_last_time)
    reading = Reading(eyes, plan)
    columns = overall(eyes) | {
        "action": plan.action,
        "derived_action": plan.action,
        "months": plan.months,
        "days": plan.days,
    }
    rows = [EyeGrade.columns(side, eye, rules.scheme) for side, eye in zip("RL", eyes, strict=True)]
    return _Opinion(reading, is_normal(reading, rules.scheme), columns, rows)


def _record(life: Life, case: Row, grader: User, stage: Stage, opinion: _Opinion, on: date) -> Row:
    world = life.world
    at = world.moment(on, 12 + Stage.values.index(stage))
    seconds = world.random.lognormvariate(3 + 0.15 * (grader.pk % 4) + (not opinion.normal), 0.4)
    row = world.writer.add(
        Grade,
        case_id=case["id"],
        kind=stage,
        grader_id=grader.pk,
        protocol_id=world.cast.protocol.pk,
        submitted_at=at,
        seconds=round(seconds, 1),
        machine_hidden=case["sampled"],
        drawn_for_regrading=world.chance(world.cast.protocol.regrade_share),
        **opinion.columns,
    )
    for eye in opinion.eyes:
        world.writer.add(EyeGrade, grade_id=row["id"], **eye)
    life.audit(grader.pk, "case.viewed", at - timedelta(seconds=seconds), look=True)
    life.audit(grader.pk, "grade.submitted", at)
    return row
