"""Tables of figures as a spreadsheet: one figure to a row, with its definition."""

from collections.abc import Iterable, Iterator

from django.http import StreamingHttpResponse
from django.utils.translation import gettext as _

from screening.reports.figures import Figure
from screening.reports.tables import Table
from screening.tables.responses import table_response


def figures_response(name: str, tables: Iterable[Table], format: str) -> StreamingHttpResponse:
    header = [_("Table"), _("Group"), _("Site"), _("From"), _("To"), _("As it stood on")]
    header += [
        _("Measure"),
        _("Value"),
        _("Lower limit (95%)"),
        _("Upper limit (95%)"),
        _("Counted"),
    ]
    header += [_("Out of"), _("Standard"), _("Verdict"), _("Definition")]
    rows = [
        [table.title, f"{line.label} {line.note}".strip(), *_cells(figure)]
        for table in tables
        for line in table.lines
        for figure in line.figures
    ]
    return table_response(name, header, rows, format)


def _cells(figure: Figure) -> Iterator[object]:
    selection, estimate = figure.selection, figure.estimate
    yield selection.site.name if selection.site else ""
    timed = not figure.measure.timeless
    yield from (selection.period.start, selection.period.end) if timed else (None, None)
    yield from (selection.today, str(figure.measure.label))
    numbers = (figure.value, *((estimate.low, estimate.high) if estimate else (None, None)))
    yield from (None if number is None else round(number, 4) for number in numbers)
    yield from (estimate and estimate.count, figure.total, figure.standard_text)
    yield from (figure.verdict[0] if figure.verdict else "", figure.definition)
