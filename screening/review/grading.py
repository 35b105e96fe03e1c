"""Submitting and correcting grades."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.patients.models import Eye as Side
from screening.patients.pathway import lock_visit, visit_changed
from screening.protocols import grades, outcomes
from screening.protocols.agreement import Reading
from screening.protocols.findings import Eye, View
from screening.protocols.outcomes import Action, Plan
from screening.protocols.rules import Rules
from screening.review import cases, history, sampling
from screening.review.blinding import can_grade
from screening.review.errors import Refused, Stale
from screening.review.material import Material
from screening.review.models import Case, CaseState, Draft, EyeGrade, Grade, Protocol, Slot, Stage

UNSEEN = (View.UNGRADABLE, View.NOT_PHOTOGRAPHED)


@dataclass(frozen=True)
class Answer:
    """What a grader says. `fingerprint` is the case's when it was shown to them."""

    right: Eye = field(default_factory=Eye)
    left: Eye = field(default_factory=Eye)
    override: Plan | None = None
    override_reason: str = ""
    note: str = ""
    marks: list[dict[str, Any]] = field(default_factory=list)
    seconds: float | None = None
    fingerprint: str | None = None


def derive(material: Material, answer: Answer, rules: Rules) -> Reading:
    """The findings as they will be stored, and the outcome that the protocol gives for them."""
    eyes = [material.settle(Side.RIGHT, answer.right), material.settle(Side.LEFT, answer.left)]
    clear_before = history.clear_last_time(material.visit, rules.scheme)
    return Reading(eyes, outcomes.decide(eyes, rules, clear_last_time=clear_before))


@transaction.atomic
def submit(user: User, slot: Slot, answer: Answer) -> Grade:
    """Store the grade and all that follows from it. Submitting it twice makes one grade."""
    case = _locked(user, slot.case)
    if earlier := _repeat_of(case.grades.filter(slot=slot, grader=user).first(), answer):
        return earlier
    held = Slot.objects.filter(pk=slot.pk, holder=user, closed_at=None)
    if not held.exists():
        raise Stale(_("This visit has already been graded, or has passed to a colleague."))
    _check_unchanged(case, answer)
    if not held.filter(ready=True).update(closed_at=timezone.now()):
        raise Stale(_("A new photograph of this visit is being checked. Your draft is kept."))
    Draft.objects.filter(slot=slot).delete()
    return _store(user, case, answer, slot=slot, kind=slot.kind)


def save_draft(user: User, slot: Slot, values: dict[str, Any]) -> None:
    Draft.objects.bulk_create(
        [Draft(slot=slot, grader=user, answer=values)],
        update_conflicts=True,
        unique_fields=["slot", "grader"],
        update_fields=["answer", "saved_at"],
    )


def may_correct(user: User, case: Case) -> bool:
    """Any grader may correct a final result; an unfinished one, only its sole grader so far."""
    if not can_grade(user):
        return False
    graders = case.grades.filter(round=case.round).values_list("grader", flat=True)
    return case.state == CaseState.FINAL or list(graders) == [user.pk]


@transaction.atomic
def correct(user: User, case: Case, answer: Answer, reason: str) -> Grade:
    """Reopen the visit with a new grade. `case.round` must be the round the grader was shown."""
    shown, case = case.round, _locked(user, case)
    corrections = case.grades.filter(round=shown + 1, kind=Stage.CORRECTION, grader=user)
    if earlier := _repeat_of(corrections.first(), answer):
        return earlier
    if case.round != shown or not may_correct(user, case):
        raise Stale(_("This visit has been reopened since you opened it."))
    if not reason.strip():
        raise Refused(_("Say why you are correcting this result."))
    _check_unchanged(case, answer)
    cases.reopen(case, "correction")
    case.save()
    return _store(user, case, answer, kind=Stage.CORRECTION, correction_reason=reason.strip())


def _locked(user: User, case: Case) -> Case:
    if not can_grade(user) or not user.can_see(case.visit.patient.site_id):
        raise Refused(_("Only an ophthalmologist of this person's site may grade the visit."))
    lock_visit(case.visit)
    return Case.objects.select_related("visit__patient").get(pk=case.pk)


def _check_unchanged(case: Case, answer: Answer) -> None:
    if answer.fingerprint not in (None, case.fingerprint):
        raise Stale(_("This visit changed while you were grading it. Look again, then submit."))


def _repeat_of(grade: Grade | None, answer: Answer) -> Grade | None:
    if grade is None:
        return None
    derived = derive(Material.of(grade.case.visit), answer, grade.protocol.rules)
    return (
        grade if grade.reading == Reading(derived.eyes, answer.override or derived.plan) else None
    )


def chosen_plan(derived: Reading, answer: Answer) -> Plan:
    if answer.override in (None, derived.plan):
        return derived.plan
    assert answer.override is not None
    if not answer.override_reason.strip():
        raise Refused(_("Say why you are overriding the outcome."))
    unseen = any(eye.view in UNSEEN for eye in derived.eyes)
    if unseen and answer.override.action.rank > Action.SLIT_LAMP.rank:
        raise Refused(_("An eye that was not seen needs a slit-lamp examination or a referral."))
    return answer.override


def overall(eyes: Sequence[Eye]) -> dict[str, Any]:
    """The columns that sum up both eyes."""
    results = [grades.grade(eye) for eye in eyes]
    return {
        "icdr": max((result.icdr for result in results if result.icdr is not None), default=None),
        "referable": any(result.referable for result in results),
        "sight_threatening": any(result.sight_threatening for result in results),
        "ungradable": any(eye.view in UNSEEN for eye in eyes),
    }


def _store(user: User, case: Case, answer: Answer, **columns: Any) -> Grade:
    protocol = Protocol.objects.current()
    derived = derive(Material.of(case.visit), answer, protocol.rules)
    plan = chosen_plan(derived, answer)
    grade = Grade.objects.create(
        case=case,
        round=case.round,
        grader=user,
        protocol=protocol,
        seconds=answer.seconds,
        machine_hidden=case.machine_hidden,
        drawn_for_regrading=sampling.draw() < protocol.regrade_share,
        **overall(derived.eyes),
        action=plan.action,
        months=plan.months,
        days=plan.days,
        derived_action=derived.plan.action,
        override_reason="" if plan == derived.plan else answer.override_reason.strip(),
        note=answer.note.strip(),
        marks=answer.marks,
        **columns,
    )
    EyeGrade.objects.bulk_create(
        EyeGrade(grade=grade, **EyeGrade.columns(side, eye, protocol.rules.scheme))
        for side, eye in zip(Side.values, derived.eyes, strict=True)
    )
    record(user, "grade.submitted", patient=case.visit.patient_id, target=grade, kind=grade.kind)
    visit_changed(case.visit)
    return grade
