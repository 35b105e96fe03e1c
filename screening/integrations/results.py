"""Results as other systems are told them: what was found in each eye, and whether it stands."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from screening.followup.models import Outcome, OutcomeSource
from screening.followup.models.outcomes import SCREENING_SOURCES, OutcomeQuerySet
from screening.patients.models import Eye, Patient
from screening.protocols.findings import View
from screening.review.models import CaseState, Findings

SOURCES = (*SCREENING_SOURCES, OutcomeSource.SLIT_LAMP)


class ResultStatus(StrEnum):
    FINAL = "final"
    AMENDED = "amended"
    SUPERSEDED = "superseded"  # a later result amends it
    REGRADING = "regrading"  # the visit was reopened, and an amendment will follow
    WITHDRAWN = "withdrawn"  # its photographs were not this person's


@dataclass(frozen=True)
class EyeResult:
    """None means that it could not be judged, which is not the same as absent."""

    eye: str
    view: str
    icdr: int | None = None
    oedema: bool | None = None
    nhs: str = "U"
    signs: tuple[str, ...] = ()
    diseases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    outcome: Outcome

    @property
    def key(self) -> str:
        """The same for a visit's result and for every amendment of it."""
        if self.outcome.source == OutcomeSource.SLIT_LAMP:
            return f"slit-lamp-{self.outcome.pk}"
        return f"visit-{self.outcome.visit_id}"

    @property
    def patient(self) -> Patient:
        return self.outcome.visit.patient

    @property
    def changed_at(self) -> datetime:
        return self.outcome.superseded_at or self.outcome.decided_at

    @property
    def standing(self) -> Outcome | None:
        return None if self.outcome.superseded_at else self.outcome

    @cached_property
    def status(self) -> ResultStatus:
        if self.standing:
            return ResultStatus.AMENDED if self.outcome.amends_id else ResultStatus.FINAL
        if Outcome.objects.filter(amends=self.outcome).exists():
            return ResultStatus.SUPERSEDED
        emptied = self.outcome.visit.case.state == CaseState.EMPTY
        return ResultStatus.WITHDRAWN if emptied else ResultStatus.REGRADING

    @cached_property
    def eyes(self) -> list[EyeResult]:
        outcome = self.outcome
        if not self.standing:
            return []
        if outcome.source == OutcomeSource.SLIT_LAMP:
            return [graded_eye(eye) for eye in outcome.slit_lamp_result.eyes.all()]
        if outcome.grade:
            return [graded_eye(eye) for eye in outcome.grade.eyes.all()]
        return [
            EyeResult(side, View.EXCUSED)
            if outcome.visit.eye(side).excused
            else EyeResult(side, View.GRADABLE, icdr=0, oedema=False, nhs="R0M0P0")
            for side in Eye.values
        ]


def graded_eye(eye: Findings) -> EyeResult:
    oedema = eye.oedema if eye.oedema or eye.view == View.GRADABLE else None
    return EyeResult(
        eye.eye, eye.view, eye.icdr, oedema, eye.nhs, tuple(eye.signs), tuple(eye.diseases)
    )


def every() -> OutcomeQuerySet:
    """The outcomes that rest on a look at the eyes."""
    return Outcome.objects.filter(source__in=SOURCES)


def latest(outcomes: QuerySet[Outcome]) -> QuerySet[Outcome]:
    """Those that no other amends, whether or not they still stand."""
    return outcomes.filter(~Exists(Outcome.objects.filter(amends=OuterRef("pk"))))


def changed_since(outcomes: QuerySet[Outcome], moment: datetime) -> QuerySet[Outcome]:
    """As a union, so that each half uses its own index."""
    decided, superseded = (
        Outcome.objects.filter(condition).values("pk")
        for condition in (Q(decided_at__gte=moment), Q(superseded_at__gte=moment))
    )
    return outcomes.filter(pk__in=decided.union(superseded))


def having_key(outcomes: QuerySet[Outcome], key: str) -> QuerySet[Outcome]:
    """The inverse of `Result.key`."""
    match = re.fullmatch(r"(visit|slit-lamp)-([1-9][0-9]{0,17})", key)
    if match is None:
        return outcomes.none()
    if match[1] == "visit":
        return outcomes.filter(visit=int(match[2]), source__in=SCREENING_SOURCES)
    return outcomes.filter(pk=int(match[2]), source=OutcomeSource.SLIT_LAMP)


def with_findings(outcomes: QuerySet[Outcome]) -> QuerySet[Any]:
    """Fetches all that `Result` reads in a fixed number of queries."""
    near = outcomes.select_related(
        "visit__patient__site", "grade", "decided_by", "slit_lamp_result"
    )
    return near.prefetch_related("grade__eyes", "slit_lamp_result__eyes")
