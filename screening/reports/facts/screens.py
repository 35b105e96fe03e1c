"""Visits, their grades and their referrals."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import combinations

from screening.followup.models import ReferralState
from screening.followup.retrying import Delivery
from screening.imaging.likeness import same_picture
from screening.protocols.clearance import FIELDS
from screening.protocols.outcomes import URGENT_ACTIONS, Action
from screening.reports.facts.calls import with_previous
from screening.reports.facts.records import Record, Values
from screening.reports.facts.row import (
    BANDS,
    GRADE,
    LONGEST_WAIT,
    NEVER,
    REFERRAL,
    UNGRADABLE,
    VISIT,
    Row,
)
from screening.reports.periods import local_day
from screening.review.models import Arrangement, CaseState, MachineVerdict, Stage

SECONDS_STEP = 5
LONGEST_SECONDS = 600


def visits(record: Record) -> Iterator[Row]:
    facts = [_visit(record, visit) for visit in record.visits]
    yield from with_previous(fact for fact in facts if fact.ungradable is not None)
    yield from (fact for fact in facts if fact.ungradable is None)


def grades(record: Record) -> Iterator[Row]:
    finals = {visit["id"]: _final_grade(record, visit) for visit in record.visits}
    for grade in record.grades:
        final, weight, seconds = (
            finals.get(grade["visit"]),
            _checked_weight(grade),
            grade["seconds"],
        )
        others = (other for other in record.grades if other["grader"] != grade["grader"])
        checked = final and weight and any(other["visit"] == grade["visit"] for other in others)
        if seconds is not None:
            seconds = SECONDS_STEP * max(1, round(min(seconds, LONGEST_SECONDS) / SECONDS_STEP))
        yield record.fact(
            GRADE,
            local_day(grade["submitted_at"]),
            visit_id=grade["visit"],
            staff=grade["grader"],
            seconds=seconds,
            level=level_of(grade),
            final=level_of(final) if final and checked else None,
            weight=weight if checked else 0.0,
        )


def referrals(record: Record) -> Iterator[Row]:
    for referral in record.referrals:
        if referral["state"] != ReferralState.WITHDRAWN or referral["attended_on"]:
            day = local_day(referral["raised_at"])
            yield record.fact(
                REFERRAL,
                day,
                visit_id=referral["visit"],
                urgent=referral["urgency"] in URGENT_ACTIONS,
                weeks=_weeks(day, referral["attended_on"]),
            )


def level_of(grade: Values) -> int:
    """The worse eye's ICDR level. Referable disease counts even if the other eye was not seen."""
    unseen = grade["icdr"] is None or (grade["ungradable"] and not grade["referable"])
    return UNGRADABLE if unseen else grade["icdr"]


def _visit(record: Record, visit: Values) -> Row:
    final, finished = _final_grade(record, visit), visit["state"] == CaseState.FINAL
    photographs = [each for each in record.photographs if each["visit"] == visit["id"]]
    kept = [each for each in photographs if not each["set_aside_at"] and _field(each) in FIELDS]
    told = [
        local_day(letter["sent_at"])
        for letter in record.letters
        if letter["visit"] == visit["id"] and letter["state"] == Delivery.SENT
    ]
    # A visit graded without having been drawn, such as one sent back, stands for no others.
    sample_weight = 0.0 if final and not visit["sampled"] else 1 / visit["probability"]
    return record.fact(
        VISIT,
        visit["date"],
        visit_id=visit["id"],
        weeks=_weeks(visit["date"], min(told, default=None)),
        ungradable=bool(final and final["ungradable"]) if finished else None,
        retaken=_retaken(photographs) if photographs else None,
        staff=visit["photographer"],
        camera=visit["camera"],
        model_version=visit["model_version"],
        machine=_machine(visit),
        cleared=visit["cleared_at"] is not None if finished else None,
        score=_band(visit["machine_score"]),
        quality=_band(min((p["quality"] for p in kept if p["quality"] is not None), default=None)),
        final=level_of(final) if final else None,
        weight=sample_weight if visit["thinned"] else 1.0,
        blind_weight=sample_weight,
    )


def _final_grade(record: Record, visit: Values) -> Values | None:
    return next((grade for grade in record.grades if grade["id"] == visit["final_grade"]), None)


def _machine(visit: Values) -> str:
    if visit["machine_verdict"] == MachineVerdict.ABNORMAL:
        return "referable" if visit["machine_referable"] else "mild"
    return str(visit["machine_verdict"])


def _checked_weight(grade: Values) -> float:
    """The inverse of the chance that a colleague would check this grade, or 0 if none was to."""
    if grade["arrangement"] != Arrangement.DOUBLE or grade["kind"] not in (
        Stage.FIRST,
        Stage.SECOND,
    ):
        return 0.0
    if grade["kind"] == Stage.FIRST and grade["icdr"] == 0 and grade["action"] == Action.RECALL:
        return 1 / grade["regrade_share"] if grade["drawn_for_regrading"] else 0.0
    return 1.0


def _field(photograph: Values) -> str:
    return photograph["field"] or photograph["centring"] or ""


def _retaken(photographs: list[Values]) -> bool:
    """Whether some field was photographed twice. Two files of one picture are not a retake."""
    shots = defaultdict(list)
    for photograph in photographs:
        if _field(photograph) in FIELDS:
            shots[photograph["eye"], _field(photograph)].append(photograph["likeness"])
    pairs = (pair for likenesses in shots.values() for pair in combinations(likenesses, 2))
    return any(not same_picture(*pair) for pair in pairs)


def _band(score: float | None) -> int | None:
    return None if score is None else min(BANDS - 1, int(score * BANDS))


def _weeks(since: date, until: date | None) -> int:
    if until is None:
        return NEVER
    weeks = max(1, -(-(until - since).days // 7))
    return weeks if weeks <= LONGEST_WAIT else NEVER
