"""The visits on which two models can fairly be compared."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import Q, QuerySet

from screening.imaging.models import Photograph
from screening.integrations.models import Pseudonym
from screening.integrations.research import labels
from screening.operations.engines import locating
from screening.operations.models import InstalledModel
from screening.review.models import Case, CaseState


class Graded(NamedTuple):
    visit: int
    patient: int
    icdr: int | None
    referable: bool
    sight_threatening: bool


def trained_on(models: Iterable[InstalledModel | None]) -> set[int]:
    """The people whose research pseudonyms are listed in any of these models' files."""
    from analysis.learned.model import Model

    opened = [Model.open(locating.local_copy(model)) for model in models if model]
    everyone = Pseudonym.objects.values_list("patient", "code").iterator()
    return {person for person, code in everyone if any(each.has_seen(code) for each in opened)}


def fair_cases(models: Iterable[InstalledModel | None], *, blind: bool = False) -> Iterator[Graded]:
    """The latest finally graded visit of each person that none of them has seen, newest first.

    An ungradable visit has no known answer, unless the grader saw enough to refer it.
    """
    passed = trained_on(models)
    cases = Case.objects.filter(
        Q(final_grade__ungradable=False) | Q(final_grade__referable=True), state=CaseState.FINAL
    )
    if blind:
        cases = cases.filter(final_grade__machine_hidden=True)
    grade = (f"final_grade__{name}" for name in Graded._fields[2:])
    rows = cases.order_by("-visit_id").values_list("visit", "visit__patient", *grade)
    for case in map(Graded._make, rows.iterator()):
        if case.patient not in passed:
            passed.add(case.patient)
            yield case


def photographs(visits: list[int]) -> QuerySet[Photograph]:
    return labels.graded().filter(visit__in=visits)
