"""The home page's figures, and charts."""

from typing import Any
from urllib.parse import urlencode

from django import template
from django.db.models import Count, Min
from django.utils import timezone

from screening.reports import charts, counting, measures
from screening.reports.figures import Figure, figures, percent
from screening.reports.selection import Selection
from screening.reports.tables import Table
from screening.reports.views.frame import last_year
from screening.review import claims

register = template.Library()
register.simple_tag(charts.trend, name="trend_chart")
register.simple_tag(charts.interval, name="interval_chart")
register.simple_tag(charts.scale, name="scale_chart")
register.filter(percent)


@register.inclusion_tag("reports/parts/home.html", takes_context=True)
def programme_figures(context: template.RequestContext) -> dict[str, Any]:
    user = context.request.user
    behind = not counting.freshen()
    shown = (
        *measures.PEOPLE,
        *measures.VERDICTS,
        *measures.REFERABLE[:2],
        *measures.ANY_RETINOPATHY,
    )
    selection = Selection(user, last_year(user), {})  # type: ignore[arg-type]
    queue = claims.waiting(user).aggregate(size=Count("pk"), oldest=Min("queued_at"))  # type: ignore[arg-type]
    if queue["oldest"]:
        queue["days"] = (timezone.localdate() - timezone.localdate(queue["oldest"])).days
    found = {figure.measure.key: figure for figure in figures(selection, shown)}
    return {"figures": found, "definitions": found.values(), "queue": queue, "behind": behind}


@register.filter
def query_of(figure: Figure) -> str:
    return urlencode(figure.selection.query)


@register.filter
def columns_of(tables: list[Table]) -> list[Figure]:
    """One figure of each measure in these tables."""
    return list({each.measure.key: each for table in tables for each in table.columns}.values())
