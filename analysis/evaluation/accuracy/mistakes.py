"""The worst mistakes, drawn for the contact sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from analysis import batch, overlays
from analysis.evaluation.accuracy.cases import Case, Engine
from analysis.result import Verdict

_MOST = 8
_SIDE = 640


@dataclass(frozen=True)
class Mistake:
    heading: str
    case: Case
    overlay: bytes


def worst_mistakes(engine: Engine, cases: Sequence[Case], jobs: int | None) -> list[Mistake]:
    """The gravest disease called normal, and the surest alarms about healthy eyes."""

    def score(case: Case) -> float:
        return case.answer("retinopathy_score") or case.answer("referable_score") or 0

    missed = [c for c in cases if c.example.retinopathy and c.verdict is Verdict.NORMAL]
    alarms = [c for c in cases if c.example.retinopathy is False and c.verdict is Verdict.ABNORMAL]
    missed.sort(key=lambda case: (-(case.example.dr_grade or 0), score(case)))
    alarms.sort(key=score, reverse=True)
    kinds = {"Retinopathy called normal": missed, "Healthy called abnormal": alarms}
    chosen = [(heading, case) for heading, worst in kinds.items() for case in worst[:_MOST]]
    if not chosen:
        return []
    return list(batch.run(partial(_draw, engine), chosen, jobs=jobs, description="Drawing"))


def _draw(engine: Engine, chosen: tuple[str, Case]) -> Mistake:
    photograph = engine.load(chosen[1].example.path)
    return Mistake(*chosen, overlays.overlay_jpeg(photograph, engine.analyse(photograph), _SIDE))
