"""The programme against its standards: over time, by site and clinic, and by group."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.audit.log import record_look
from screening.reports import charts, counting, quarterly, standards, tables
from screening.reports.figures import figures
from screening.reports.forms import StandardForm
from screening.reports.measures import PROGRAMME, Measure
from screening.reports.periods import Period, month_of
from screening.reports.selection import Selection
from screening.reports.tables import Line, Table
from screening.reports.views.frame import Report, choices, last_settled_quarter, report

_MEASURES = {measure.key: measure for measure in PROGRAMME}
_CLINICS_A_PAGE = 60


@allow(*MANAGERS)
@report("programme", last_settled_quarter, ["clinic"])
def programme(request: SignedInRequest, selection: Selection) -> Report:
    trends = tables.programme(selection)
    now = Table(_("Programme"), "", [Line(_("All"), [trend.figure for trend in trends])])
    quarter = Period.quarter(min(selection.period.last, month_of(selection.today)))
    return Report([now, *(trend.table for trend in trends)], {"trends": trends, "quarter": quarter})


@allow(*MANAGERS)
@report("compare", last_settled_quarter)
def compare(request: SignedInRequest, selection: Selection) -> Report:
    """Clinics come worst first, since there may be hundreds."""
    measure = _chosen(request)
    sites, clinics = (tables.breakdown(selection, [measure], by) for by in ("site", "clinic"))
    clinics.lines.sort(
        key=lambda line: line.figures[0].value or 0, reverse=measure.key == "ungradable"
    )
    page = Paginator(clinics.lines, _CLINICS_A_PAGE).get_page(request.GET.get("page"))
    shown = [sites, replace(clinics, lines=list(page))]
    return Report([sites, clinics], _forest(selection, measure, shown) | {"page": page})


@allow(*MANAGERS)
@report("equity", last_settled_quarter)
def equity(request: SignedInRequest, selection: Selection) -> Report:
    measure = _chosen(request)
    found = list(tables.equity(selection, [measure]))
    return Report(found, _forest(selection, measure, found))


@allow(*MANAGERS)
def quarterly_report(request: SignedInRequest) -> HttpResponse:
    counting.freshen()
    form = choices(request, last_settled_quarter(request.user), ())
    if not form.is_valid():
        return render(request, "reports/frame.html", {"form": form}, status=400)
    selection = form.selection()
    quarter = Period.quarter(min(selection.period.last, month_of(selection.today)))
    record_look(request.user, "statistics.report_made", period=quarter.key)
    disposition = content_disposition_header(True, f"report-{quarter.key}.pdf") or ""
    return HttpResponse(
        quarterly.pdf(selection.during(quarter)),
        content_type="application/pdf",
        headers={"Content-Disposition": disposition},
    )


@allow(*MANAGERS)
def standard(request: SignedInRequest, key: str) -> HttpResponse:
    if key not in _MEASURES:
        raise Http404
    posted = request.POST if request.method == "POST" else None
    form = StandardForm(posted, instance=standards.in_force()[key])
    if form.is_valid():
        standards.change(request.user, key, **form.cleaned_data)
        messages.success(request, _("The standard is saved."))
        return redirect("reports:programme")
    context = {
        "form": form,
        "title": _("Standard: %s") % _MEASURES[key].label,
        "intro": _(
            "It holds for every site. Leave empty what does not apply. Figures shown as they stood"
            " on an earlier day keep the standard of that day."
        ),
        "cancel_url": reverse("reports:programme"),
    }
    return render(request, "components/form_page.html", context)


def _chosen(request: SignedInRequest) -> Measure:
    return _MEASURES.get(request.GET.get("measure", ""), PROGRAMME[0])


def _forest(selection: Selection, measure: Measure, shown: list[Table]) -> dict[str, Any]:
    """One axis for the whole page, so that its plots can be compared by eye."""
    axis = charts.Axis.around(line.figures[0] for table in shown for line in table.lines)
    overall = figures(selection, [measure])[0]
    return {"measures": PROGRAMME, "overall": overall, "shown": shown, "axis": axis}
