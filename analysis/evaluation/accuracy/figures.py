"""Each figure of accuracy, defined once. A photograph with no answer counts as a wrong answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from analysis.evaluation import metrics
from analysis.evaluation.accuracy.cases import Case
from analysis.evaluation.metrics import Estimate
from analysis.result import LESION_KINDS, MAP_THRESHOLD, Circle, Point, Verdict

Cases = Sequence[Case]
Test = Callable[[Case], bool | None]  # None where the labels do not say


@dataclass(frozen=True)
class Measure:
    label: str
    estimate: Callable[[Cases], Estimate | None]
    is_rate: bool = False


@dataclass(frozen=True)
class Ranking:
    """A score, and the truth that it should separate."""

    truth: Test
    score: Callable[[Case], float | None]

    def pairs(self, cases: Cases) -> tuple[list[bool], list[float]]:
        """A case without a score takes the worst place that it could have."""
        known = [(truth, self.score(c)) for c in cases if (truth := self.truth(c)) is not None]
        worst = {True: -1.0, False: float(np.finfo(float).max)}
        return [t for t, _ in known], [worst[t] if score is None else score for t, score in known]

    def auc(self, cases: Cases) -> Estimate | None:
        return metrics.auc(*self.pairs(cases))


def _from_grade(least: int) -> Test:
    return lambda case: None if case.example.dr_grade is None else case.example.dr_grade >= least


def _answer(name: str) -> Callable[[Case], Any]:
    return lambda case: case.answer(name)


def _exudate_count(case: Case) -> int:
    lesions = case.answer("lesions")
    return int(lesions["hard_exudates"].count) if lesions else 0


RANKINGS = {
    "Any retinopathy": Ranking(lambda c: c.example.retinopathy, _answer("retinopathy_score")),
    "Referable": Ranking(lambda c: c.example.referable, _answer("referable_score")),
    "Proliferative": Ranking(_from_grade(4), _answer("proliferative_score")),
}
_QUALITY = Ranking(lambda c: c.example.usable, lambda c: c.answer("quality_score") or 0)
_EXUDATES = Ranking(lambda c: c.has_exudates, _exudate_count)


def _rate(label: str, among: Callable[[Case], object], success: Callable[[Case], bool]) -> Measure:
    return Measure(
        label, lambda cases: metrics.share([success(c) for c in cases if among(c)]), True
    )


def _called(*verdicts: Verdict) -> Callable[[Case], bool]:
    return lambda case: case.verdict in verdicts


def _kappa(cases: Cases) -> Estimate | None:
    pairs = [(case.example.dr_grade, case.answer("dr_grade")) for case in cases]
    pairs = [pair for pair in pairs if None not in pair]
    return metrics.quadratic_kappa(*zip(*pairs, strict=True)) if pairs else None


def _near(found: Point | Circle | None, truth: Point | Circle | None, disc: Circle | None) -> bool:
    if not (found and truth and disc):
        return False
    return bool(np.hypot(found.x - truth.x, found.y - truth.y) <= disc.radius)


def _aupr(kind: str, cases: Cases) -> Estimate | None:
    return metrics.pixel_aupr([case.pixels[kind] for case in cases if kind in case.pixels])


def _vessel_mean(name: str, cases: Cases) -> Estimate | None:
    values = []
    for case in cases:
        if "vessels" in case.pixels and case.pixels["vessels"].any(axis=1).all():
            table = np.add.reduceat(case.pixels["vessels"], [0, MAP_THRESHOLD], axis=1)
            (clear, false), (missed, found) = table.tolist()
            each = {
                "dice": 2 * found / (2 * found + false + missed),
                "sensitivity": found / (found + missed),
                "specificity": clear / (clear + false),
            }
            values.append(each[name])
    return metrics.mean(values)


_NOT_NORMAL = _called(Verdict.ABNORMAL, Verdict.UNKNOWN)

MEASURES = {
    "sensitivity": _rate(
        "Sensitivity: any retinopathy called abnormal",
        lambda case: case.example.retinopathy,
        _called(Verdict.ABNORMAL),
    ),
    "specificity": _rate(
        "Specificity: healthy called normal",
        lambda case: case.example.retinopathy is False,
        _called(Verdict.NORMAL),
    ),
    "unknown": _rate("Unknown", lambda case: True, _called(Verdict.UNKNOWN)),
    "referable_not_normal": _rate(
        "Referable not called normal", lambda case: case.example.referable, _NOT_NORMAL
    ),
    "severe_not_normal": _rate("Grade 3 or 4 not called normal", _from_grade(3), _NOT_NORMAL),
    "retinopathy_auc": Measure("Any retinopathy, AUC", RANKINGS["Any retinopathy"].auc),
    "referable_auc": Measure("Referable, AUC", RANKINGS["Referable"].auc),
    "proliferative_auc": Measure("Proliferative, AUC", RANKINGS["Proliferative"].auc),
    "kappa": Measure("Quadratic kappa, where a grade was given", _kappa),
    "quality_auc": Measure("Usable, by quality score, AUC", _QUALITY.auc),
    "exudate_auc": Measure("Hard exudates present, by count, AUC", _EXUDATES.auc),
    "disc": _rate(
        "Disc within one radius",
        lambda case: case.true_disc or case.example.disc,
        lambda case: _near(case.answer("disc"), case.true_disc, case.true_disc),
    ),
    "fovea": _rate(
        "Fovea within one disc radius",
        lambda case: case.example.fovea and (case.true_disc or case.example.disc),
        lambda case: _near(case.answer("fovea"), case.example.fovea, case.true_disc),
    ),
    "eye": _rate(
        "Left or right eye",
        lambda case: case.example.eye,
        lambda case: case.answer("eye") == case.example.eye,
    ),
    **{
        f"{kind}_aupr": Measure(f"Pixel AUPR, {kind.replace('_', ' ')}", partial(_aupr, kind))
        for kind in LESION_KINDS
    },
    **{
        f"vessel_{name.lower()}": Measure(
            f"Vessel pixels, mean {name}", partial(_vessel_mean, name.lower())
        )
        for name in ("Dice", "sensitivity", "specificity")
    },
}
OF_AN_EYE = tuple(MEASURES)[: tuple(MEASURES).index("kappa") + 1]


def figures(cases: Cases, names: Sequence[str] = tuple(MEASURES)) -> dict[str, Estimate]:
    """Every figure that these cases' labels allow."""
    return {name: found for name in names if (found := MEASURES[name].estimate(cases))}
