"""Two models' results on the same visits, each against the grader's final grade."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from analysis.evaluation import metrics
from screening.operations.batching import in_batches
from screening.operations.engines import evidence, locating, switching
from screening.operations.engines.evidence import Graded
from screening.operations.models import InstalledModel
from screening.processing.models import Analysis, ShadowAnalysis, Verdict

MOST_VISITS = 20_000


class Call(NamedTuple):
    """What a model made of a whole visit. The worst photograph decides."""

    normal: bool
    referable: bool
    unknown: bool
    score: float
    grade: int | None

    @classmethod
    def of(cls, results: Sequence[Any]) -> "Call":
        referable = any(each.referable for each in results)
        unknown = not referable and any(each.verdict == Verdict.UNKNOWN for each in results)
        grades = [each.dr_grade for each in results if each.dr_grade is not None]
        return cls(
            normal=all(each.verdict == Verdict.NORMAL for each in results),
            referable=referable,
            unknown=unknown,
            score=max(each.referable_score or 0 for each in results),
            grade=max(grades, default=None),
        )


class Line(NamedTuple):
    label: str
    current: metrics.Estimate | None
    candidate: metrics.Estimate | None
    is_share: bool = True


@dataclass(frozen=True)
class Comparison:
    visits: list[tuple[Graded, Call, Call]]
    """Each with the call of the model in service, and then the candidate's."""
    trained_on: int
    unanalysed: int

    @property
    def lines(self) -> list[Line]:
        referable, every = (lambda case: case.referable), (lambda case: True)
        return [
            self._share(_("Referable, not called normal"), referable, lambda call: not call.normal),
            self._share(
                _("Sight-threatening, not called normal"),
                lambda case: case.sight_threatening,
                lambda call: not call.normal,
            ),
            self._share(_("Referable, called referable"), referable, lambda call: call.referable),
            self._share(
                _("Not referable, called so"),
                lambda case: not case.referable,
                lambda call: not (call.referable or call.unknown),
            ),
            self._share(
                _("No retinopathy, called normal"),
                lambda case: case.icdr == 0 and not case.referable,
                lambda call: call.normal,
            ),
            self._share(_("Unknown"), every, lambda call: call.unknown),
            Line(_("Referable AUC"), self._auc(0), self._auc(1), is_share=False),
            Line(_("Quadratic kappa"), self._kappa(0), self._kappa(1), is_share=False),
        ]

    @property
    def newly_missed(self) -> list[int]:
        """Referable visits that only the candidate calls normal."""
        return [c.visit for c, now, new in self.visits if c.referable and new.normal > now.normal]

    @property
    def newly_caught(self) -> list[int]:
        return [c.visit for c, now, new in self.visits if c.referable and now.normal > new.normal]

    def _share(
        self, label: str, among: Callable[[Graded], bool], counts: Callable[[Call], bool]
    ) -> Line:
        pairs = [(counts(now), counts(new)) for case, now, new in self.visits if among(case)]
        current, candidate = (metrics.share([pair[side] for pair in pairs]) for side in (0, 1))
        return Line(label, current, candidate)

    def _auc(self, side: int) -> metrics.Estimate | None:
        truth = [case.referable for case, *_calls in self.visits]
        return metrics.auc(truth, [calls[side].score for _case, *calls in self.visits])

    def _kappa(self, side: int) -> metrics.Estimate | None:
        pairs = [(case.icdr, calls[side].grade) for case, *calls in self.visits]
        known = [(final, called) for final, called in pairs if None not in (final, called)]
        finals, calls = np.array(known, int).reshape(-1, 2).T
        return metrics.quadratic_kappa(finals, calls) if known else None


def compare(candidate: InstalledModel, *, blind: bool = False) -> Comparison:
    """Against the model in service. A visit counts once both have seen all its photographs."""
    models = [locating.in_service(), candidate]
    versions = [switching.version_of(model) for model in models]
    visits, unanalysed = [], 0
    for cases in in_batches(islice(evidence.fair_cases(models, blind=blind), MOST_VISITS)):
        taken = defaultdict(list)
        chosen = evidence.photographs([case.visit for case in cases])
        for pk, visit in chosen.values_list("pk", "visit"):
            taken[visit].append(pk)
        said = _results([pk for keys in taken.values() for pk in keys], versions)
        for case in (case for case in cases if case.visit in taken):
            now, new = ([said.get((pk, name)) for pk in taken[case.visit]] for name in versions)
            if all(now) and all(new):
                visits.append((case, Call.of(now), Call.of(new)))
            else:
                unanalysed += 1
    return Comparison(visits, len(evidence.trained_on(models)), unanalysed)


def _results(photographs: list[int], versions: list[str]) -> dict[tuple[int, str], Any]:
    columns = ("photograph", "model_version", "verdict", "referable", "referable_score", "dr_grade")
    return {
        (row.photograph, row.model_version): row
        for table in (Analysis.objects, ShadowAnalysis.objects)
        for row in table.filter(photograph__in=photographs, model_version__in=versions).values_list(
            *columns, named=True
        )
    }
