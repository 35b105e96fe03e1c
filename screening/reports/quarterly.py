"""The quarterly report, as a PDF."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.formats import date_format
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from screening.accounts.models import Site
from screening.reports import charts, tables
from screening.reports.figures import Figure
from screening.reports.measures import PROGRAMME
from screening.reports.selection import Selection
from screening.reports.tables import Table
from screening.ui.typesetting import typeset

_SOURCE = Path(__file__).with_name("quarterly.typ")


def pdf(selection: Selection) -> bytes:
    trends = tables.programme(selection)
    sites = [selection.site] if selection.site else Site.objects.visible_to(selection.user)
    access = [measure for measure in PROGRAMME if measure.family in ("due", "offer")]
    sections = {
        _("Sites"): [tables.breakdown(selection, PROGRAMME, "site")],
        _("Equity"): list(tables.equity(selection, access)),
        _("The machine"): [*tables.machine(selection), tables.drift(selection)],
        _("Staff"): [tables.graders(selection), tables.photographers(selection)],
        _("Clinics"): [tables.breakdown(selection, access, "clinic")],
    }
    shown = [table for section in sections.values() for table in section]
    defined = {each.measure.key: each for table in shown for each in table.columns}
    data = {
        "language": (get_language() or "en")[:2],
        "programme": settings.PROGRAMME_NAME,
        "title": _("Quarterly report, %s") % selection.period,
        "sites": ", ".join(site.name for site in sites),
        "note": _(
            "Figures as they stood on %s. Intervals are 95%%. An open point, or “Still open”, marks"
            " a figure that can yet change because people still have time."
        )
        % date_format(selection.today),
        "trends": [
            _figure(trend.figure) | {"chart": f"chart-{n}.svg"} for n, trend in enumerate(trends)
        ],
        "sections": [
            {"title": title, "tables": [_table(table) for table in section if table.lines]}
            for title, section in sections.items()
            if any(table.lines for table in section)
        ],
        "definitions_title": _("Definitions"),
        "definitions": [[figure.measure.label, figure.definition] for figure in defined.values()],
    }
    files = {
        f"chart-{n}.svg": charts.trend(trend.series).encode() for n, trend in enumerate(trends)
    }
    return typeset(_SOURCE, data, files)


def _table(table: Table) -> dict[str, Any]:
    return {
        "title": table.title,
        "headings": [table.heading, *(figure.measure.label for figure in table.columns)],
        "lines": [
            {"label": line.label, "note": line.note, "figures": [_figure(f) for f in line.figures]}
            for line in table.lines
        ],
    }


def _figure(figure: Figure) -> dict[str, Any]:
    words, tone = figure.verdict or ("", "")
    return {
        "label": figure.measure.label,
        "text": figure.text,
        "interval": figure.interval,
        "basis": figure.basis,
        "standard": figure.standard_text,
        "verdict": words,
        "tone": tone,
    }
