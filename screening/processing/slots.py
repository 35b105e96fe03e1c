"""A visit as the photographer sees it: a slot for each field of each eye, and what to retake."""

from dataclasses import dataclass

from django.conf import settings
from django.utils.functional import Promise
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from screening.imaging.models import Field, Hold, HoldReason, Photograph, State
from screening.patients.models import Eye, NotPhotographed, Visit
from screening.processing import anatomy
from screening.processing.models import Analysis, Verdict

_FIELDS = (Field.MACULA, Field.DISC)


@dataclass
class Shot:
    """One photograph. `analysis` is None until there is one that this user may see."""

    photograph: Photograph
    analysis: Analysis | None
    holds: list[Hold]
    superseded: bool = False

    @property
    def shows(self) -> str:
        """The field that it was filed as, or else the one that the machine saw."""
        return self.photograph.field or self._centring

    @property
    def advice(self) -> list[str]:
        """Why to retake it. No retina is expected of the outer eye."""
        if self.analysis is None or self.photograph.field == Field.ANTERIOR:
            return []
        from analysis.result import QualityProblem

        problems = self.analysis.line.get("quality_problems") or ()
        advice = [_(QualityProblem(problem).advice) for problem in problems]
        if not advice and {self.photograph.field, self._centring} == set(_FIELDS):
            return [_("centred on the other field: move the fixation target and retake")]
        return advice

    @property
    def good(self) -> bool:
        """Only a picture whose quality was judged can be called good."""
        judged = self.analysis is not None and self.analysis.quality_score is not None
        return judged and not self.advice and self.photograph.field != Field.ANTERIOR

    @property
    def pending(self) -> bool:
        return self.photograph.state == State.QUEUED

    @property
    def lacks_eye(self) -> bool:
        return any(hold.reason == HoldReason.EYE_UNKNOWN for hold in self.holds)

    @property
    def eye_seen(self) -> str:
        return anatomy.eye_seen(self.analysis) if self.analysis else ""

    @property
    def _centring(self) -> str:
        return (self.analysis and self.analysis.line.get("centring")) or ""


@dataclass
class Slot:
    """The photographs of one field, latest first."""

    field: str
    label: str | Promise
    shots: list[Shot]

    @property
    def filled(self) -> bool:
        return any(shot.good for shot in self.shots)


@dataclass
class EyeSlots:
    eye: Eye
    excuse: str | Promise
    slots: list[Slot]
    others: list[Shot]

    @property
    def shots(self) -> list[Shot]:
        return [*(shot for slot in self.slots for shot in slot.shots), *self.others]


@dataclass
class Board:
    eyes: list[EyeSlots]
    unplaced: list[Shot]
    set_aside: list[Photograph]

    @property
    def pending(self) -> bool:
        shots = [*self.unplaced, *(shot for eye in self.eyes for shot in eye.shots)]
        return any(shot.pending for shot in shots)


def board_of(visit: Visit, *, machine: bool) -> Board:
    """With `machine` false, nothing on the board depends on the machine's result."""
    photographs = list(
        visit.photographs.select_related("analysis").prefetch_related("holds").order_by("-pk")
    )
    shots = [
        Shot(
            photograph,
            getattr(photograph, "analysis", None) if machine else None,
            [hold for hold in photograph.holds.all() if hold.resolved_at is None],
        )
        for photograph in photographs
        if photograph.set_aside_at is None
    ]
    required = _FIELDS[: _fields_per_eye()]
    return Board(
        eyes=[_eye_slots(visit, eye, shots, required) for eye in Eye],
        unplaced=[shot for shot in shots if not shot.photograph.eye],
        set_aside=[photograph for photograph in photographs if photograph.set_aside_at],
    )


def unexplained_eyes(visit: Visit) -> list[Eye]:
    """The eyes with neither a photograph of the retina nor a reason for having none."""
    retinal = visit.photographs.filter(set_aside_at=None).exclude(field=Field.ANTERIOR)
    shown = set(retinal.values_list("eye", flat=True))
    return [eye for eye in Eye if eye not in shown and not visit.eye(eye).not_photographed]


def _eye_slots(visit: Visit, eye: Eye, shots: list[Shot], required: tuple[Field, ...]) -> EyeSlots:
    own = [shot for shot in shots if shot.photograph.eye == eye]
    slots = [Slot(name, name.label, [s for s in own if s.shows == name]) for name in required]
    for slot in slots:
        for shot in slot.shots:
            unread = shot.analysis is not None and shot.analysis.verdict == Verdict.UNKNOWN
            shot.superseded = slot.filled and unread and bool(shot.advice) and not shot.holds
    excuse = visit.eye(eye).not_photographed
    others = [shot for shot in own if shot.shows not in required]
    return EyeSlots(eye, excuse and NotPhotographed(excuse).label, slots, others)


def _fields_per_eye() -> int:
    return import_string(settings.FIELDS_PER_EYE)() if settings.FIELDS_PER_EYE else len(_FIELDS)
