"""The sets of cases that get figures of their own: each source, camera and quality."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from analysis.evaluation.accuracy.cases import Case, by_eye
from analysis.evaluation.accuracy.figures import MEASURES, OF_AN_EYE, Cases, figures
from analysis.evaluation.metrics import Estimate
from analysis.result import Verdict

_QUALITIES = {True: "good quality", False: "poor quality", None: None}


@dataclass(frozen=True)
class Group:
    name: str
    cases: Cases
    is_whole: bool = False
    measures: tuple[str, ...] = tuple(MEASURES)

    @cached_property
    def figures(self) -> dict[str, Estimate]:
        return figures(self.cases, self.measures)

    def verdicts(self) -> dict[str, dict[str, int]]:
        """How many of each label got each verdict."""
        return self._table(lambda case: case.verdict, list(Verdict))

    def grades(self) -> dict[str, dict[str, int]]:
        """How many of each label got each grade."""
        return self._table(lambda case: str(case.answer("dr_grade")).lower(), [*"01234", "none"])

    def modalities(self) -> dict[str, int]:
        return dict(Counter(str(case.answer("modality") or "unreadable") for case in self.cases))

    def _table(
        self, answer: Callable[[Case], str], answers: list[str]
    ) -> dict[str, dict[str, int]]:
        counts = Counter((_label(case), answer(case)) for case in self.cases)
        labels = sorted({label for label, _ in counts})
        return {label: {each: counts[label, each] for each in answers} for label in labels}


def groups(cases: Cases) -> Iterator[Group]:
    """Each folder followed by its parts, then all of them together."""
    folders = _split(cases, lambda case: case.example.folder)
    for folder, members in folders.items():
        yield Group(folder, members, is_whole=True)
        for key in (lambda case: case.example.camera, lambda case: _QUALITIES[case.example.usable]):
            if len(parts := _split(members, key)) > 1:
                yield from (Group(f"{folder}, {name}", part) for name, part in parts.items())
        if len(eyes := by_eye(members)) < len(members):
            yield Group(f"{folder}, by eye", eyes, measures=OF_AN_EYE)
    if len(folders) > 1:
        yield Group("all folders", cases, is_whole=True)


def _split(cases: Cases, key: Callable[[Case], str | None]) -> dict[str, list[Case]]:
    parts = defaultdict(list)
    for case in cases:
        if name := key(case):
            parts[name].append(case)
    return dict(sorted(parts.items()))


def _label(case: Case) -> str:
    if case.example.dr_grade is not None:
        return f"grade {case.example.dr_grade}"
    return {True: "retinopathy", False: "healthy", None: "ungraded"}[case.example.retinopathy]
