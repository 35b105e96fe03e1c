"""Everything there is to grade in a visit, and the machine's view of it as a whole."""

import hashlib
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Self, TypeVar

from django.utils import timezone

from analysis.vasculature.catalogue import URGENT_SCORE
from screening.imaging.models import Field, Photograph, State
from screening.patients.models import Acuity, Visit
from screening.patients.models import Eye as Side
from screening.processing.models import Analysis
from screening.protocols import clearance
from screening.protocols.findings import Eye, View
from screening.review.models import MachineVerdict, Priority

Value = TypeVar("Value")
AT_THE_CAMERA = timedelta(minutes=10)


def analysis_of(photograph: Photograph) -> Analysis | None:
    return getattr(photograph, "analysis", None)


def _sole(values: set[Value]) -> Value | None:
    return next(iter(values)) if len(values) == 1 else None


@dataclass(frozen=True)
class Material:
    visit: Visit
    photographs: list[Photograph]

    @classmethod
    def of(cls, visit: Visit) -> Self:
        photographs = Photograph.objects.current().filter(visit=visit).select_related("analysis")
        return cls(visit, list(photographs.order_by("pk")))

    @property
    def empty(self) -> bool:
        """A visit at which neither eye could be photographed is not empty: it needs an outcome."""
        explained = all(self.visit.eye(side).not_photographed for side in Side.values)
        return not (self.photographs or explained)

    @property
    def held(self) -> bool:
        return any(photograph.held for photograph in self.photographs)

    @property
    def pending(self) -> bool:
        return any(photograph.state == State.QUEUED for photograph in self.photographs)

    def still_arriving(self, fields_per_eye: int) -> bool:
        """Whether the person is probably still at the camera."""
        latest = max((each.received_at for each in self.photographs), default=None)
        recent = latest is not None and timezone.now() - latest < AT_THE_CAMERA
        few = len(self.photographs) < fields_per_eye * len(self._screened)
        return recent and few and self.visit.finished_at is None

    @property
    def fingerprint(self) -> str:
        facts = (
            [(photograph.pk, photograph.eye, photograph.held) for photograph in self.photographs],
            [(self.excused(side), self.visit.eye(side).acuity_reduced) for side in Side.values],
            bool(self.visit.symptoms),
            self.empty,
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def excused(self, side: str) -> bool:
        record = self.visit.eye(side)
        return record.excused or record.acuity == Acuity.NO_LIGHT

    def fixed_view(self, side: str) -> View | None:
        """The view of an eye whose retina was not photographed, which no grader can change."""
        if any(photograph.eye in (side, "") for photograph in self._retinal):
            return None
        return View.EXCUSED if self.excused(side) else View.NOT_PHOTOGRAPHED

    def settle(self, side: str, eye: Eye) -> Eye:
        """A grader's findings, with what the visit's own record says about that eye."""
        eye = replace(eye, acuity_reduced=self.visit.eye(side).acuity_reduced)
        if view := self.fixed_view(side):
            return replace(eye, view=view, signs=frozenset())
        if eye.view is View.GRADABLE:
            return eye
        blind = self.excused(side) and not eye.signs
        return replace(eye, view=View.EXCUSED if blind else View.UNGRADABLE)

    @property
    def _retinal(self) -> list[Photograph]:
        return [photograph for photograph in self.photographs if photograph.field != Field.ANTERIOR]

    @property
    def _analyses(self) -> list[Analysis]:
        return [result for photograph in self._retinal if (result := analysis_of(photograph))]

    @property
    def verdict(self) -> str:
        """Empty while an analysis is pending. Normal only when every photograph is."""
        verdicts = {analysis.verdict for analysis in self._analyses}
        if self.pending:
            return ""
        if MachineVerdict.ABNORMAL in verdicts:
            return MachineVerdict.ABNORMAL
        if len(self._analyses) < len(self._retinal):
            return MachineVerdict.FAILED
        unseen = View.NOT_PHOTOGRAPHED in map(self.fixed_view, Side.values)
        normal = verdicts == {MachineVerdict.NORMAL} and not unseen
        return MachineVerdict.NORMAL if normal else MachineVerdict.UNKNOWN

    @property
    def referable(self) -> bool:
        return any(result.referable or (result.dr_grade or 0) >= 2 for result in self._analyses)

    @property
    def score(self) -> float | None:
        scores = [analysis.referable_score for analysis in self._analyses]
        return max((score for score in scores if score is not None), default=None)

    @property
    def proliferative_score(self) -> float:
        return max((result.proliferative_score or 0 for result in self._analyses), default=0)

    @property
    def priority(self) -> Priority:
        graded_so = any(result.dr_grade == 4 for result in self._analyses)
        if graded_so or self.proliferative_score >= URGENT_SCORE:
            return Priority.URGENT
        if self.referable or self.visit.symptoms:
            return Priority.REFERABLE
        return Priority.NORMAL if self.verdict == MachineVerdict.NORMAL else Priority.FLAGGED

    @property
    def camera_id(self) -> int | None:
        return _sole({photograph.camera_id for photograph in self.photographs})

    @property
    def model_version(self) -> str:
        """Empty if mixed. No grading model sees an angiogram or a greyscale picture."""
        graded = [analysis for analysis in self._analyses if analysis.modality == "colour"]
        return _sole({analysis.model_version for analysis in graded}) or ""

    def complete(self, fields_per_eye: int) -> bool:
        """Whether every required field is there, whatever it shows."""
        return clearance.is_complete(self._pictures, self._screened, fields_per_eye)

    def may_clear(self, circumstances: clearance.Circumstances, fields_per_eye: int) -> bool:
        return clearance.may_clear(
            self._pictures, circumstances, eyes=self._screened, fields_per_eye=fields_per_eye
        )

    @property
    def _screened(self) -> list[str]:
        return [side for side in Side.values if not self.excused(side)]

    @property
    def _pictures(self) -> list[clearance.Picture]:
        return [_picture(photograph) for photograph in self.photographs]


def _picture(photograph: Photograph) -> clearance.Picture:
    analysis = analysis_of(photograph)
    if analysis is None:
        return clearance.Picture(photograph.eye, photograph.field, False, photograph.held)
    normal = analysis.verdict == MachineVerdict.NORMAL and not analysis.referable
    # A picture plainly centred on the macula is not the disc field, whichever slot it was put in.
    seen = analysis.line.get("centring")
    field = seen if seen in clearance.FIELDS else photograph.field
    return clearance.Picture(photograph.eye, field, normal, photograph.held)
