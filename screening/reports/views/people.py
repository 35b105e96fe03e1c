"""The people behind a figure, as a page or a spreadsheet."""

from collections.abc import Iterator
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role
from screening.audit.log import record, record_look
from screening.reports import counting, people, rollups
from screening.reports.figures import figures
from screening.reports.measures import GRADER, MEASURES, Measure
from screening.reports.names import COLUMNS
from screening.reports.views.frame import FORMATS, choices, last_year, narrowed_to, own_work
from screening.tables.responses import table_response

_A_PAGE = 50
_PARTS = {"met": True, "unmet": False}
_IDENTITY = ("identifier", "family_name", "given_name", "date_of_birth")


@allow(*MANAGERS, Role.OPHTHALMOLOGIST)
def people_behind(request: SignedInRequest, key: str) -> HttpResponseBase:
    measure = MEASURES.get(key)
    if measure is None or (request.user.role not in MANAGERS and measure not in GRADER):
        raise Http404
    counting.freshen()
    form = choices(request, last_year(request.user), COLUMNS)
    if not form.is_valid():
        return render(request, "reports/frame.html", {"form": form}, status=400)
    selection = own_work(form.selection())
    if rollups.covering(measure.family, selection.groups) is None:
        raise Http404
    part = request.GET.get("part", "") if measure.met is not None else ""
    facts = people.behind(measure, selection, _PARTS.get(part))
    about: dict[str, Any] = {"measure": key, "period": selection.period.key}
    if (format := request.GET.get("format")) in FORMATS:
        record(request.user, "statistics.people_exported", **about)
        rows = _rows(measure, facts)
        return table_response(f"{key}-{selection.period.key}", next(rows), rows, format)
    record_look(request.user, "statistics.people_listed", **about)
    [figure] = figures(selection, [measure])
    met = (figure.estimate and figure.estimate.count) or 0
    counts = {"met": met, "unmet": figure.total - met}
    # The sums know the count already, which spares the database counting the facts.
    page = Paginator(range(counts.get(part, figure.total)), _A_PAGE).get_page(
        request.GET.get("page")
    )
    context = {
        "figure": figure,
        "selection": selection,
        "narrowed": narrowed_to(selection),
        "part": part if part in _PARTS else "",
        "counts": counts,
        "page": page,
        "listing": listing(measure, facts[max(page.start_index() - 1, 0) : page.end_index()]),
    }
    return render(request, "reports/people.html", context)


def listing(measure: Measure, facts: QuerySet[Any]) -> dict[str, Any]:
    columns = list(people.columns(measure))
    found = facts.prefetch_related("patient")
    return {
        "day": people.day_heading(measure),
        "headings": [heading for heading, _cell in columns],
        "meaning": "" if measure.met is None else measure.meaning,
        "rows": [(fact, [cell(fact) for _heading, cell in columns]) for fact in found],
    }


def _rows(measure: Measure, facts: QuerySet[Any]) -> Iterator[list[object]]:
    """The header, then each fact."""
    columns = [(people.day_heading(measure), lambda fact: fact.day), *people.columns(measure)]
    if measure.met is not None:
        yes, no = _("Yes"), _("No")
        columns.append((measure.meaning, lambda fact: yes if fact.met else no))
    identity = [_("Patient ID"), _("Family name"), _("Given name"), _("Date of birth")]
    yield [*identity, *(heading for heading, _cell in columns)]
    names = [f"patient__{name}" for name in _IDENTITY]
    for fact in facts.values_list(*names, "met", *people.SHOWN, named=True).iterator(2000):
        yield [*fact[: len(names)], *(cell(fact) for _heading, cell in columns)]
