"""Run the paper's statistics on measured cases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.evaluation import discriminant
from analysis.evaluation.discriminant import LEAST_PEOPLE, Floats
from analysis.evaluation.metrics import Estimate, auc, share
from analysis.evaluation.study.cases import Case, StudyError
from analysis.vasculature.catalogue import FEATURE_NAMES


@dataclass(frozen=True)
class Spread:
    """One feature's mean and deviation in each class."""

    control: tuple[float, float]
    diseased: tuple[float, float]

    @property
    def signal_to_noise(self) -> float:
        return discriminant.signal_to_noise(*self.control, *self.diseased)


@dataclass(frozen=True)
class Trial:
    """One way of fitting and scoring the discriminant."""

    name: str
    scores: Floats
    diseased: discriminant.Classes

    @property
    def area(self) -> Estimate | None:
        return auc(self.diseased, self.scores)

    @property
    def binormal_area(self) -> float:
        return discriminant.binormal_area(self.diseased, self.scores)

    @property
    def sensitivity(self) -> Estimate | None:
        return share((self.scores[self.diseased] > 0).tolist())

    @property
    def specificity(self) -> Estimate | None:
        return share((self.scores[~self.diseased] <= 0).tolist())


@dataclass(frozen=True)
class Findings:
    """`values` has a row for each measured case and a column for each of the eight features."""

    values: Floats
    diseased: discriminant.Classes
    people: int
    spreads: dict[str, Spread]
    constant: tuple[str, ...]  # left out of the discriminant
    selected: dict[str, float]  # in order, with the binormal area so far
    times_selected: Counter[str]
    folds: int
    all_trained: Trial
    all_left_out: Trial
    optimistic: Trial
    selected_left_out: Trial
    honest: Trial

    @property
    def trials(self) -> tuple[Trial, ...]:
        with_all = self.all_trained, self.all_left_out
        return *with_all, self.optimistic, self.selected_left_out, self.honest


def examine(cases: Sequence[Case]) -> Findings:
    """The study's results, or a `StudyError` that says what it lacks."""
    measured = [case for case in cases if case.features]
    _check_enough(measured, len(cases))
    values = np.array(
        [[case.features[name] for name in FEATURE_NAMES] for case in cases if case.features]
    )
    diseased = np.array([case.diseased for case in measured])
    people = [case.example.person for case in measured]
    varies = np.ptp(values, axis=0) > 0
    if not varies.any():
        raise StudyError(f"Every feature is constant: {', '.join(FEATURE_NAMES)}.")
    names = [name for name, kept in zip(FEATURE_NAMES, varies, strict=True) if kept]
    used = values[:, varies]
    selection = discriminant.forward_selection(used, diseased)
    best = used[:, list(selection)]
    nested, choices = discriminant.nested_scores(used, diseased, people)

    def trained(name: str, columns: Floats) -> Trial:
        scores = discriminant.discriminant_scores(columns, diseased)
        return Trial(f"{name}, scored on the training set", scores, diseased)

    def left_out(name: str, columns: Floats) -> Trial:
        scores = discriminant.leave_one_out_scores(columns, diseased)
        return Trial(f"{name}, leaving one picture out", scores, diseased)

    return Findings(
        values=values,
        diseased=diseased,
        people=len(set(people)),
        spreads={
            name: Spread(_moments(column[~diseased]), _moments(column[diseased]))
            for name, column in zip(FEATURE_NAMES, values.T, strict=True)
        },
        constant=tuple(name for name in FEATURE_NAMES if name not in names),
        selected={names[column]: area for column, area in selection.items()},
        times_selected=Counter(names[column] for choice in choices for column in choice),
        folds=len(choices),
        all_trained=trained("All features", used),
        all_left_out=left_out("All features", used),
        optimistic=trained("Selected features", best),
        selected_left_out=left_out("Selected features", best),
        honest=Trial("Selected inside each fold, folds split by person", nested, diseased),
    )


def _check_enough(measured: Sequence[Case], total: int) -> None:
    for diseased, name in ((False, "control"), (True, "diseased")):
        people = {case.example.person for case in measured if case.diseased is diseased}
        if len(people) < LEAST_PEOPLE:
            raise StudyError(
                f"Too few images: each class needs measurable pictures of {LEAST_PEOPLE} people, "
                f"and the {name} class has {len(people)}. "
                f"{len(measured)} of the {total} pictures could be measured."
            )


def _moments(column: Floats) -> tuple[float, float]:
    constant = not np.ptp(column)  # rounding would otherwise leave a deviation of 1e-17
    return (
        (float(column[0]), 0.0) if constant else (float(column.mean()), float(column.std(ddof=1)))
    )
