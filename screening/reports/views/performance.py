"""How well the machine, the graders and the photographers do."""

from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role
from screening.reports import measures, people, tables
from screening.reports.figures import figures
from screening.reports.selection import Selection
from screening.reports.views.frame import Report, last_year, recent_quarter, report
from screening.reports.views.people import listing

_MISSES_SHOWN = 10


@allow(*MANAGERS)
@report("machine", last_year)
def machine(request: SignedInRequest, selection: Selection) -> Report:
    [misses] = figures(selection, [measures.MISSES])
    latest = people.behind(measures.MISSES, selection)[: min(misses.total, _MISSES_SHOWN)]
    context = {"misses": misses, "listing": listing(measures.MISSES, latest), "offers_blind": True}
    return Report(tables.machine(selection), context)


@allow(*MANAGERS)
@report("drift", recent_quarter, ["camera", "model_version"])
def drift(request: SignedInRequest, selection: Selection) -> Report:
    table, trends = tables.drift(selection), tables.drift_by_month(selection)
    context = {"table": table, "trends": trends, "follow": _("Show its months")}
    return Report([table, *(trend.table for trend in trends)], context)


@allow(*MANAGERS, Role.OPHTHALMOLOGIST)
@report("graders", last_year)
def graders(request: SignedInRequest, selection: Selection) -> Report:
    return Report([tables.graders(selection)])


@allow(*MANAGERS)
@report("photographers", last_year)
def photographers(request: SignedInRequest, selection: Selection) -> Report:
    return Report([tables.photographers(selection)])
