"""Each report as tables of figures, which the pages, the exports and the PDF all draw from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from screening.reports import measures, summaries
from screening.reports.figures import Figure, Group, by_group, figures, over_time
from screening.reports.measures import Measure
from screening.reports.names import COLUMNS, Names
from screening.reports.periods import Period, month_of
from screening.reports.rollups import EQUITY
from screening.reports.selection import Selection
from screening.reports.summaries import Summary

QUARTERS_SHOWN = 8
MONTHS_SHOWN = 24
_SOURCE = ("camera", "model_version")


@dataclass(frozen=True)
class Line:
    label: str
    figures: list[Figure]
    note: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    heading: str
    lines: list[Line]

    @property
    def columns(self) -> list[Figure]:
        return self.lines[0].figures if self.lines else []


@dataclass(frozen=True)
class Trend:
    """A figure, and the same measure in the periods that lead up to it."""

    figure: Figure
    series: list[Figure]

    @property
    def table(self) -> Table:
        lines = [Line(str(figure.selection.period), [figure]) for figure in self.series]
        return Table(str(self.figure.measure.label), _("Period"), lines)


def everyone(selection: Selection, title: str, chosen: Sequence[Measure]) -> Table:
    return Table(title, "", [Line(_("All"), figures(selection, chosen))])


def programme(selection: Selection) -> list[Trend]:
    latest = min(selection.period.last, month_of(selection.today))
    quarters = Period(latest, latest).quarters(QUARTERS_SHOWN)
    series = over_time(selection, measures.PROGRAMME, quarters)
    if selection.period == quarters[-1]:
        return [Trend(each[-1], each) for each in series]
    return [
        Trend(*pair) for pair in zip(figures(selection, measures.PROGRAMME), series, strict=True)
    ]


def breakdown(selection: Selection, chosen: Sequence[Measure], column: str) -> Table:
    lines = _lines(by_group(selection, chosen, column), (column,))
    return Table(_("By %s") % str(COLUMNS[column]).lower(), str(COLUMNS[column]), lines)


def equity(selection: Selection, chosen: Sequence[Measure]) -> Iterator[Table]:
    """Leaves out what the programme records for nobody."""
    for column in EQUITY:
        table = breakdown(selection, chosen, column)
        if any(line.figures[0].selection.groups[column] for line in table.lines):
            yield table


def machine(selection: Selection) -> list[Table]:
    workload = (measures.UNKNOWN_RATE, measures.WORK_SAVED, measures.MISSES)
    chosen = (*measures.REFERABLE, *measures.ANY_RETINOPATHY, *workload)
    lines = _lines(by_group(selection, chosen, *_SOURCE), _SOURCE)
    if len(lines) > 1:
        lines.insert(0, Line(_("All"), figures(selection, chosen)))
    cut = len(measures.REFERABLE)
    return [
        Table(title, _("Camera and model"), [Line(a.label, a.figures[part], a.note) for a in lines])
        for title, part in (
            (_("Referable disease"), slice(cut)),
            (_("Any retinopathy, and workload"), slice(cut, None)),
        )
    ]


def drift(selection: Selection) -> Table:
    found = by_group(selection, measures.DRIFT, *_SOURCE)
    for column, measure in measures.SHIFTS.items():
        shifts = dict(summaries.shifts(selection, column))
        for group, row in found.items():
            row.append(shifts.get(group) or Summary(measure, row[0].selection))
    return Table(_("Drift"), _("Camera and model"), _lines(found, _SOURCE))


def drift_by_month(selection: Selection) -> list[Trend]:
    chosen, last = (*measures.DRIFT, measures.UNKNOWN_RATE), selection.period.last
    last = min(last, month_of(selection.today))
    span = Period(last - MONTHS_SHOWN + 1, last)
    found = by_group(selection.during(span), chosen, "month")
    months = [
        found.get((month,))
        or [Figure(each, selection.during(Period(month, month))) for each in chosen]
        for month in span.months
    ]
    return [
        Trend(figure, [month[number] for month in months])
        for number, figure in enumerate(figures(selection, chosen))
    ]


def graders(selection: Selection) -> Table:
    found = by_group(selection, (measures.VOLUME, *measures.GRADER_ACCURACY), "staff")
    times, kappas = dict(summaries.median_times(selection)), dict(summaries.kappas(selection))
    for (grader,), row in found.items():
        row[1:1] = [
            times.get(grader) or Summary(measures.PACE, row[0].selection),
            kappas.get(grader) or Summary(measures.KAPPA, row[0].selection),
        ]
    return Table(_("Graders"), _("Grader"), _lines(found, ("staff",)))


def photographers(selection: Selection) -> Table:
    lines = _lines(by_group(selection, measures.PHOTOGRAPHER, "staff"), ("staff",))
    return Table(_("Photographers"), _("Photographer"), lines)


def _lines(found: dict[Group, list[Figure]], columns: Sequence[str]) -> list[Line]:
    """In the order of their names, with what was not recorded last."""
    names, lines = Names(), []
    for group, row in found.items():
        label, *rest = (names.of(*pair) for pair in zip(columns, group, strict=True))
        lines.append((group[0] in ("", None), Line(capfirst(label), row, " ".join(rest))))
    lines.sort(key=lambda pair: (pair[0], pair[1].label.casefold(), pair[1].note))
    return [line for _unrecorded, line in lines]
