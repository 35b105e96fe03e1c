"""Run an engine over labelled photographs and gather everything that is reported."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from hashlib import sha256
from typing import Any, TypeVar

from analysis import batch
from analysis.evaluation.accuracy.cases import Case, Engine, examine
from analysis.evaluation.accuracy.groups import Group, groups
from analysis.evaluation.accuracy.mistakes import Mistake, worst_mistakes
from analysis.evaluation.accuracy.stress import Trial, run_trials, stress_figures
from analysis.evaluation.folders import Example, FolderError

Item = TypeVar("Item")


@dataclass(frozen=True)
class Evaluation:
    engine: Engine
    cases: list[Case]
    groups: list[Group]
    mistakes: list[Mistake]
    trials: list[Trial]

    @property
    def model_version(self) -> str | None:
        graded = (case for case in self.cases if case.answer("engine") == self.engine.name)
        return next((case.answer("model_version") for case in graded), None)

    @property
    def unreadable(self) -> dict[str, str]:
        return {str(case.example.path): case.error for case in self.cases if case.error}

    def as_json(self) -> dict[str, Any]:
        return {
            "engine": self.engine.name,
            "model_version": self.model_version,
            "groups": {
                group.name: {
                    "count": len(group.cases),
                    "figures": {name: asdict(value) for name, value in group.figures.items()},
                    "verdicts": group.verdicts(),
                    "grades": group.grades(),
                    "modalities": group.modalities(),
                }
                for group in self.groups
            },
            "stress": {name: asdict(value) for name, value in stress_figures(self.trials).items()},
            "stress_failures": [asdict(trial) for trial in self.trials if trial.failed],
            "unreadable": self.unreadable,
        }


def evaluate(
    engine: Engine,
    examples: Sequence[Example],
    *,
    limit: int | None = None,
    stressed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """`limit` and `stressed` are photographs from each folder. Raises `FolderError`."""
    if not examples:
        raise FolderError("No photograph is in that split, or has such a patient number.")
    examples = _sample(examples, limit, lambda example: example)
    cases = list(batch.run(partial(examine, engine), examples, jobs=jobs, description="Scoring"))
    readable = [case for case in cases if case.analysis]
    if not readable:
        raise FolderError(f"No photograph could be read. {examples[0].path}: {cases[0].error}")
    trials = []
    if stressed:
        trials = run_trials(engine, _sample(readable, stressed, lambda case: case.example), jobs)
    return Evaluation(engine, cases, [*groups(cases)], worst_mistakes(engine, cases, jobs), trials)


def _sample(items: Sequence[Item], most: int | None, of: Callable[[Item], Example]) -> list[Item]:
    """The same scattered people every time, however the labels are ordered."""
    folders = defaultdict(list)
    for item in items:
        folders[of(item).folder].append(item)

    def place(item: Item) -> tuple[bytes, str]:
        return sha256(of(item).person.encode()).digest(), of(item).path.name

    return [item for members in folders.values() for item in sorted(members, key=place)[:most]]
