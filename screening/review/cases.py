"""Keeps a visit's case in step with its photographs and grades. Safe to run at any time."""

from django.utils import timezone

from screening.audit.log import record
from screening.patients.models import Visit
from screening.protocols.agreement import agree, is_normal
from screening.review import autonomy, history, sampling
from screening.review.material import Material
from screening.review.models import (
    Arrangement,
    Case,
    CaseState,
    Draft,
    Grade,
    Priority,
    Protocol,
    Slot,
    Stage,
)


def bring_up_to_date(visit: Visit, protocol: Protocol) -> Case | None:
    """Call with the visit locked. There is no case until there is something to grade."""
    material = Material.of(visit)
    case = Case.objects.filter(visit=visit).first()
    if case is None:
        if material.empty:
            return None
        case = Case(visit=visit)
        sampling.draw_for_blind_sample(case, protocol)
        case.save()
    case.visit = visit
    grades = list(case.grades.order_by("pk").prefetch_related("eyes"))

    changed = case.fingerprint != material.fingerprint
    if changed or not grades or not case.machine_verdict:
        _note_machine_result(case, material, protocol, graded=bool(grades))
    case.fingerprint = material.fingerprint
    was_graded = any(grade.round == case.round for grade in grades)
    if (changed and was_graded) or (case.cleared_at and (changed or not case.would_clear)):
        reopen(case, "visit changed")

    if material.empty:
        case.state, case.grades_hidden = CaseState.EMPTY, False
        close_slot(case)
    elif case.state != CaseState.FINAL:
        _advance(case, material, [grade for grade in grades if grade.round == case.round], protocol)
    case.save()
    if grades:
        autonomy.check_grades(case, grades[-1], protocol)
    return case


def reopen(case: Case, cause: str) -> None:
    """Start a new round. Earlier rounds' grades stay as history. The caller saves the case."""
    close_slot(case)
    case.round += 1
    case.state, case.queued_at = CaseState.OPEN, timezone.now()
    case.final_grade = case.finished_at = case.cleared_at = None
    record(None, "case.reopened", patient=case.visit.patient_id, target=case, cause=cause)


def close_slot(case: Case) -> None:
    if Slot.objects.filter(case=case, closed_at=None).update(closed_at=timezone.now()):
        Draft.objects.filter(slot__case=case).delete()


def _note_machine_result(
    case: Case, material: Material, protocol: Protocol, *, graded: bool
) -> None:
    if material.model_version and material.model_version != case.model_version:
        autonomy.model_seen(material.camera_id, material.model_version)
    case.machine_verdict = material.verdict
    case.machine_referable = material.referable
    case.machine_score = material.score
    case.priority = material.priority
    case.camera_id = material.camera_id
    case.model_version = material.model_version
    complete = material.complete(protocol.fields_per_eye)
    case.fields_judged = protocol.fields_per_eye if complete else 0
    # Nothing that happens after a grade may turn a miss into a catch.
    case.would_clear = (graded and case.would_clear) or (
        complete and material.may_clear(history.circumstances(case.visit), protocol.fields_per_eye)
    )


def _advance(case: Case, material: Material, grades: list[Grade], protocol: Protocol) -> None:
    if case.state == CaseState.EMPTY:
        case.queued_at = timezone.now()
    needed = _stage_needed(grades, protocol)
    if needed is Stage.FIRST and _machine_clears(case, protocol):
        case.cleared_at = timezone.now()
        _finish(case, None)
        record(None, "case.cleared", patient=case.visit.patient_id, target=case)
    elif needed is not None:
        ready = case.priority == Priority.URGENT or not (material.held or material.pending)
        case.state = CaseState.OPEN if ready else CaseState.WAITING
        case.grades_hidden = needed is Stage.SECOND
        _offer(case, needed, _rank_in_queue(case, material), ready=ready)
    elif material.held:  # graded because it is urgent, but no result is final while in doubt
        case.state, case.grades_hidden = CaseState.WAITING, False
        close_slot(case)
    else:
        _finish(case, _deciding(grades))


def _stage_needed(grades: list[Grade], protocol: Protocol) -> Stage | None:
    scheme = protocol.rules.scheme
    if not grades:
        return Stage.FIRST
    if protocol.arrangement == Arrangement.SINGLE or len(grades) == 3:
        return None
    first = grades[0]
    if len(grades) == 2:
        return None if agree(first.reading, grades[1].reading, scheme) else Stage.ARBITRATION
    stands = first.kind == Stage.FIRST and not first.drawn_for_regrading
    return None if stands and is_normal(first.reading, scheme) else Stage.SECOND


def _deciding(grades: list[Grade]) -> Grade:
    """The arbitrator's grade, or else the more urgent."""
    if grades[-1].kind == Stage.ARBITRATION:
        return grades[-1]
    return min(grades, key=lambda grade: grade.plan.order)


def _machine_clears(case: Case, protocol: Protocol) -> bool:
    """Also settles the case's chance of being sampled, which autonomy lowers."""
    if case.round > 1 or not autonomy.is_granted(case.camera_id, case.model_version):
        return False
    case.clearable_probability = min(protocol.audit_share, case.probability)
    if not case.would_clear or case.slots.filter(expires_at__gt=timezone.now()).exists():
        return False
    sampling.thin_to_audit_share(case)
    return not case.sampled


def _finish(case: Case, grade: Grade | None) -> None:
    close_slot(case)
    if case.machine_hidden:
        case.blind_grade = grade
    case.state, case.finished_at = CaseState.FINAL, timezone.now()
    case.final_grade, case.grades_hidden = grade, False


def priority_in_queue(case: Case, stage: Stage) -> int:
    """Blind cases and later stages all queue with the referable ones, so place tells little."""
    if sampling.is_decoy(case):
        return Priority.URGENT
    disguised = case.machine_hidden or stage is not Stage.FIRST
    return min(case.priority, Priority.REFERABLE) if disguised else case.priority


def _rank_in_queue(case: Case, material: Material) -> float:
    if case.priority == Priority.URGENT:
        return 1 - material.proliferative_score
    return sampling.decoy_rank(case) if sampling.is_decoy(case) else 0


def _offer(case: Case, stage: Stage, rank: float, *, ready: bool) -> None:
    priority = priority_in_queue(case, stage)
    slot = Slot.objects.filter(case=case, closed_at=None).first()
    if slot is not None and slot.kind != stage:
        close_slot(case)
        slot = None
    if slot is None:
        Slot.objects.create(
            case=case,
            round=case.round,
            kind=stage,
            ready=ready,
            priority=priority,
            rank=rank,
            queued_at=case.queued_at,
        )
        return
    if slot.passed_by_id:  # a grader who asked a colleague may have raised it
        priority, rank = min((priority, rank), (slot.priority, slot.rank))
    if (slot.ready, slot.priority, slot.rank) != (ready, priority, rank):
        Slot.objects.filter(pk=slot.pk).update(ready=ready, priority=priority, rank=rank)
