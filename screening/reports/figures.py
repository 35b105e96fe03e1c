"""A measure's value for a selection, read from the sums."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.db.models import Aggregate, F, Max, Q, QuerySet, Sum
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from analysis.evaluation.metrics import Estimate
from screening.reports import intervals, rollups, standards
from screening.reports.intervals import Side
from screening.reports.measures import Measure
from screening.reports.models import Standard, Tally
from screening.reports.periods import Period
from screening.reports.selection import Selection

Group = tuple[Any, ...]
NOTHING = "–"


def whole(number: float) -> str:
    return number_format(round(number), force_grouping=True)


def percent(share: float, decimals: int = 1) -> str:
    return f"{number_format(f'{100 * share:.{decimals}f}')}%"


@dataclass(frozen=True)
class Figure:
    """A count, or with `met` a share. `total` is the number of facts behind it."""

    measure: Measure
    selection: Selection
    total: int = 0
    estimate: Estimate | None = None

    @property
    def value(self) -> float | None:
        if self.measure.met is None:
            return self.total
        return self.estimate.value if self.estimate else None

    @property
    def text(self) -> str:
        if self.value is None:
            return NOTHING
        return whole(self.value) if self.measure.met is None else percent(self.value)

    @property
    def interval(self) -> str:
        if self.estimate is None:
            return ""
        return f"{percent(self.estimate.low)[:-1]}–{percent(self.estimate.high)}"

    @property
    def basis(self) -> str:
        if self.estimate is None or self.estimate.count is None:
            return ""
        counts = {"count": whole(self.estimate.count), "total": whole(self.total)}
        return _("%(count)s of %(total)s") % counts

    @property
    def definition(self) -> str:
        return self.measure.explain(self.selection)

    @property
    def standard(self) -> Standard | None:
        return self.selection.standards.get(self.measure.key)

    @property
    def standard_text(self) -> str:
        return standards.describe(self.standard) if self.standard else ""

    @cached_property
    def provisional(self) -> bool:
        return self.selection.today <= self.measure.settles_on(self.selection)

    @cached_property
    def verdict(self) -> tuple[str, str] | None:
        """Words and a tone. People who still have time to come are not held against a standard."""
        if self.standard is None or self.estimate is None:
            return None
        if self.provisional:
            return _("Still open"), "neutral"
        return standards.verdict(self.standard, self.estimate.count or 0, self.total)

    @property
    def url(self) -> str:
        path = reverse("reports:people", args=[self.measure.key])
        return f"{path}?{urlencode(self.selection.query)}"


def figures(selection: Selection, measures: Sequence[Measure]) -> list[Figure]:
    return [series[0] for series in over_time(selection, measures, [selection.period])]


def over_time(
    selection: Selection, measures: Sequence[Measure], periods: Sequence[Period]
) -> list[list[Figure]]:
    """For each measure, its figure in each period."""
    asked = [(measure, selection.during(period)) for measure in measures for period in periods]
    found = _read(asked, ())[()]
    return [found[start : start + len(periods)] for start in range(0, len(found), len(periods))]


def by_group(
    selection: Selection, measures: Sequence[Measure], *columns: str
) -> dict[Group, list[Figure]]:
    """The figures of each group that has any facts behind them."""
    found = _read([(measure, selection) for measure in measures], columns)
    return {group: row for group, row in found.items() if any(figure.total for figure in row)}


def spread(selection: Selection, measure: Measure, *columns: str) -> Counter[Group]:
    """How many of a measure's facts have each combination of values."""
    rows = _tallies(selection, measure.family, columns).filter(measure.denominator(selection))
    sums = rows.values(*columns).annotate(sum=Sum("count")).values_list(*columns, "sum")
    return Counter({tuple(group): count for *group, count in sums})


def _tallies(selection: Selection, family: str, columns: Sequence[str]) -> QuerySet[Tally]:
    rollup = rollups.covering(family, [*columns, *selection.groups])
    if rollup is None:
        raise LookupError(f"No sums of {family} tell those groups apart.")
    return selection.narrow(Tally.objects.all()).filter(rollup=rollup)


def _read(
    asked: list[tuple[Measure, Selection]], columns: Sequence[str]
) -> dict[Group, list[Figure]]:
    """One query for each family of measures. The selections differ in their period alone."""
    sums: dict[Group, dict[str, Any]] = defaultdict(dict)
    for family in dict.fromkeys(measure.family for measure, _selection in asked):
        theirs = {n: ask for n, ask in enumerate(asked) if ask[0].family == family}
        wanted = {f"{name}{n}": sum for n, ask in theirs.items() for name, sum in _sums(*ask)}
        rows = _tallies(asked[0][1], family, columns)
        if not any(measure.timeless for measure, _selection in theirs.values()):
            periods = [selection.period for _measure, selection in theirs.values()]
            rows = rows.filter(month__range=(periods[0].first, periods[-1].last))
        for row in (
            rows.values(*columns).annotate(**wanted) if columns else [rows.aggregate(**wanted)]
        ):
            sums[tuple(row[column] for column in columns)].update(row)
    return {
        group: [
            _figure(measure, _of_group(selection, dict(zip(columns, group, strict=True))), row, n)
            for n, (measure, selection) in enumerate(asked)
        ]
        for group, row in sums.items()
    }


def _of_group(selection: Selection, group: dict[str, Any]) -> Selection:
    if month := group.pop("month", None):
        selection = selection.during(Period(month, month))
    return selection.within(**group)


def _sums(measure: Measure, selection: Selection) -> Iterator[tuple[str, Aggregate]]:
    among, weight = measure.denominator(selection), F(measure.weight_column(selection))
    sides: dict[str, Q] = {"all": among}
    if measure.met is not None:
        sides["met"] = among & measure.numerator(selection)
    for name, condition in sides.items():
        yield f"{name}_cases", Sum("count", filter=condition)
        if measure.weighted:
            yield f"{name}_weight", Sum(F("count") * weight, filter=condition)
            yield f"{name}_squares", Sum(F("count") * weight * weight, filter=condition)
    if measure.thin:
        yield "heaviest", Max(weight, filter=selection.in_period)


def _figure(measure: Measure, selection: Selection, sums: dict[str, Any], number: int) -> Figure:
    def side(name: str) -> Side:
        values = [sums.get(f"{name}_{part}{number}") or 0 for part in Side._fields]
        return Side(*values) if measure.weighted else Side.plain(values[0])

    everyone, met = side("all"), side("met")
    if measure.met is None:
        return Figure(measure, selection, everyone.cases)
    unmet = Side.plain(0)
    if everyone.cases > met.cases:
        unmet = Side._make(whole - part for whole, part in zip(everyone, met, strict=True))
    estimate = intervals.share(met, unmet, unseen_weight=sums.get(f"heaviest{number}") or 0)
    return Figure(measure, selection, everyone.cases, estimate)
