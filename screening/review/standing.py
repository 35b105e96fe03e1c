"""The evidence for one model on one camera, gathered from the blind sample."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from screening.protocols import evidence
from screening.protocols.evidence import Audit
from screening.review.models import AutonomyChange, AutonomyReason, Case, Protocol
from screening.review.models.case import UNFINISHED

AUDIT_LIMIT = timedelta(days=14)
# After one of these, earlier grades are not enough: the floor must be passed again on new ones.
SETBACKS = (AutonomyReason.FALL, AutonomyReason.MISS, AutonomyReason.MODEL)

# A correction is made with the machine's result in view, so it can only count against the machine.
MISSED = Q(would_clear=True) & (Q(blind_grade__referable=True) | Q(final_grade__referable=True))
CAUGHT = Q(would_clear=False, blind_grade__referable=True, final_grade__referable=True)


def awaiting_audit(camera_id: int) -> QuerySet[Case]:
    waiting = Case.objects.filter(camera=camera_id, sampled=True, blind_grade=None)
    return waiting.filter(state__in=UNFINISHED).order_by("opened_at")


def audit_overdue(camera_id: int) -> bool:
    return awaiting_audit(camera_id).filter(opened_at__lte=timezone.now() - AUDIT_LIMIT).exists()


def graded_blind(camera_id: int, model_version: str) -> QuerySet[Case]:
    return Case.objects.filter(
        camera=camera_id, model_version=model_version, sampled=True, blind_grade__isnull=False
    )


def referable_cases(camera_id: int, model_version: str, protocol: Protocol) -> QuerySet[Case]:
    """A visit that lacks a required field could never be cleared, so it proves nothing."""
    judged = graded_blind(camera_id, model_version).filter(fields_judged=protocol.fields_per_eye)
    return judged.filter(MISSED | CAUGHT).order_by("opened_at", "pk")


def audits(cases: QuerySet[Case], *, one_each: bool) -> list[Audit]:
    """With `one_each`, only a person's first visit counts: their eyes are not new evidence."""
    found: dict[int, Audit] = {}
    key = "visit__patient" if one_each else "pk"
    for who, *audit in cases.values_list(
        key, "would_clear", "probability", "clearable_probability"
    ):
        found.setdefault(who, Audit(*audit))
    return list(found.values())


@dataclass(frozen=True)
class Standing:
    """`needed` is the least number of further referable visits: it assumes that none is missed."""

    graded: int
    incomplete: int
    referable: int
    misses: int
    estimate: float | None
    lower: float
    upper: float
    needed: int
    floor: float
    setback_at: datetime | None
    waiting: int
    uncounted: int
    overdue: bool
    falling: bool
    granted: bool

    @property
    def earned(self) -> bool:
        return self.needed == 0 and not (self.overdue or self.falling)

    @property
    def percent(self) -> dict[str, float]:
        names = ("estimate", "lower", "upper", "floor")
        return {name: round(100 * (getattr(self, name) or 0), 1) for name in names}

    @property
    def blind_visits_needed(self) -> int | None:
        """`needed`, at the rate of referable disease so far."""
        return round(self.needed * self.graded / self.referable) if self.referable else None


def standing(camera_id: int, model_version: str) -> Standing:
    protocol = Protocol.objects.current()
    floor = protocol.sensitivity_floor
    every = referable_cases(camera_id, model_version, protocol)
    waiting = awaiting_audit(camera_id).filter(model_version=model_version)
    # Counting stops at the oldest ungraded case, so the order of grading cannot favour the machine.
    oldest = waiting.values_list("opened_at", flat=True).first()
    counted = every.filter(opened_at__lt=oldest) if oldest else every
    found = audits(counted, one_each=True)
    counts = evidence.tally(found)
    needed = evidence.cases_needed(counts, floor)
    if setback_at := _last_setback(camera_id, model_version):
        since = audits(counted.filter(opened_at__gt=setback_at), one_each=True)
        needed = max(needed, evidence.cases_needed(evidence.tally(since), floor))
    recent = audits(every, one_each=False)
    graded = graded_blind(camera_id, model_version)
    in_force = AutonomyChange.objects.in_force()
    return Standing(
        graded=graded.count(),
        incomplete=graded.exclude(fields_judged=protocol.fields_per_eye).count(),
        referable=len(found),
        misses=sum(audit.missed for audit in found),
        estimate=evidence.estimate(found),
        lower=evidence.lower_bound(counts),
        upper=evidence.upper_bound(counts),
        needed=needed,
        floor=floor,
        setback_at=setback_at,
        waiting=waiting.count(),
        uncounted=every.filter(opened_at__gte=oldest).count() if oldest else 0,
        overdue=audit_overdue(camera_id),
        falling=evidence.is_falling(recent, floor),
        granted=in_force.filter(camera=camera_id, model_version=model_version).exists(),
    )


def _last_setback(camera_id: int, model_version: str) -> datetime | None:
    changes = AutonomyChange.objects.filter(camera=camera_id, model_version=model_version)
    withdrawn = changes.filter(reason__in=SETBACKS).aggregate(at=Max("at"))["at"]
    missed = Case.objects.filter(
        camera=camera_id,
        model_version=model_version,
        would_clear=True,
        final_grade__sight_threatening=True,
    ).aggregate(at=Max("finished_at"))["at"]
    return max(filter(None, (withdrawn, missed)), default=None)
