"""Figures that are not counts or shares: a median, a kappa, and the shift in a distribution."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from analysis.evaluation.metrics import Estimate, kappa_of_table
from screening.reports import measures
from screening.reports.facts.row import BANDS
from screening.reports.figures import NOTHING, Figure, Group, spread, whole
from screening.reports.periods import Period
from screening.reports.selection import Selection

NOTABLE_SHIFT = 0.1
_CHANCE = 0.01
_LEVELS = 5


@dataclass(frozen=True)
class Summary(Figure):
    number: float | None = None
    shifted: bool = False

    @property
    def value(self) -> float | None:
        return self.number

    @property
    def text(self) -> str:
        if self.number is None:
            return NOTHING
        if self.measure is measures.PACE:
            return _("%s s") % whole(self.number)
        return _decimal(self.number)

    @property
    def interval(self) -> str:
        """Empty for perfect agreement, which resampling cannot vary."""
        if self.estimate is None or self.estimate.low == self.estimate.high:
            return ""
        return f"{_decimal(self.estimate.low)}–{_decimal(self.estimate.high)}"

    @property
    def basis(self) -> str:
        return "" if self.number is None else _("from %s") % whole(self.total)

    @property
    def verdict(self) -> tuple[str, str] | None:
        return (_("Shifted"), "warning") if self.shifted else None


def median_times(selection: Selection) -> Iterator[tuple[int, Summary]]:
    for (grader,), counts in _split(
        spread(selection, measures.PACE, "staff", "seconds"), 1
    ).items():
        times, total = sorted(counts), counts.total()
        reached = zip(times, accumulate(counts[time] for time in times), strict=True)
        median = next(seconds for (seconds,), so_far in reached if 2 * so_far >= total)
        yield grader, Summary(measures.PACE, selection.within(staff=grader), total, number=median)


def kappas(selection: Selection) -> Iterator[tuple[int, Summary]]:
    """The weighted table is scaled to the number of equally weighted cases that it is worth."""
    cells = spread(selection, measures.KAPPA, "staff", "level", "final", "weight")
    for (grader,), counts in _split(cells, 1).items():
        table = np.zeros((_LEVELS, _LEVELS))
        for (level, final, weight), count in counts.items():
            table[level, final] += count * weight
        squares = sum(count * weight**2 for (*_levels, weight), count in counts.items())
        kappa = _kappa(tuple((table * round(table.sum() ** 2 / squares) / table.sum()).flat))
        theirs, number = selection.within(staff=grader), kappa.value if kappa else None
        yield grader, Summary(measures.KAPPA, theirs, counts.total(), kappa, number)


@lru_cache(500)
def _kappa(cells: tuple[float, ...]) -> Estimate | None:
    return kappa_of_table(np.reshape(cells, (_LEVELS, _LEVELS)))


def shifts(selection: Selection, column: str) -> Iterator[tuple[Group, Summary]]:
    """For each camera and model: the population stability index, with its chi-squared test."""
    from scipy.special import chdtrc

    measure, columns = measures.SHIFTS[column], ("camera", "model_version", column)
    earlier = selection.during(Period.year_to(selection.period.first - 1))
    before = _split(spread(earlier, measure, *columns), 2)
    for group, counts in _split(spread(selection, measure, *columns), 2).items():
        theirs = selection.within(camera=group[0], model_version=group[1])
        if group not in before:
            yield group, Summary(measure, theirs, counts.total())
            continue
        table = np.array([[c[(band,)] for band in range(BANDS)] for c in (counts, before[group])])
        # Half a case in each band keeps one that is empty on one side from making it infinite.
        table = table[:, table.any(0)] + 0.5
        now, then = table / table.sum(1, keepdims=True)
        index = float(((now - then) * np.log(now / then)).sum())
        surprise = index / (1 / table.sum(1)).sum()
        shifted = index >= NOTABLE_SHIFT and chdtrc(len(now) - 1, surprise) < _CHANCE
        yield group, Summary(measure, theirs, counts.total(), number=index, shifted=bool(shifted))


def _split(counts: Counter[Group], length: int) -> dict[Group, Counter[Group]]:
    parts: dict[Group, Counter[Group]] = defaultdict(Counter)
    for group, count in counts.items():
        parts[group[:length]][group[length:]] = count
    return parts


def _decimal(number: float) -> str:
    return number_format(f"{number:.2f}")
