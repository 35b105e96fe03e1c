"""What every report shares: reading the choices, the tabs, and the export."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.access import MANAGERS, SignedInRequest
from screening.accounts.models import Role, User
from screening.reports import counting
from screening.reports.exporting import figures_response
from screening.reports.facts.calls import GRACE
from screening.reports.forms import SelectionForm
from screening.reports.models import Tally
from screening.reports.names import COLUMNS, Names
from screening.reports.periods import Period, month_of
from screening.reports.selection import GROUP_PREFIX, Selection
from screening.reports.tables import Table

FORMATS = ("csv", "xlsx")
_WITH_GRADERS = (*MANAGERS, Role.OPHTHALMOLOGIST)
_TABS = (
    ("programme", _("Programme"), MANAGERS),
    ("compare", _("Sites and clinics"), MANAGERS),
    ("equity", _("Equity"), MANAGERS),
    ("machine", _("The machine"), MANAGERS),
    ("drift", _("Drift"), MANAGERS),
    ("graders", _("Graders"), _WITH_GRADERS),
    ("test_sets", _("Test sets"), _WITH_GRADERS),
    ("photographers", _("Photographers"), MANAGERS),
)


@dataclass(frozen=True)
class Report:
    """`tables` are what the export holds."""

    tables: list[Table]
    context: dict[str, Any] = field(default_factory=dict)


def last_year(user: User) -> Period:
    return Period.year_to(month_of(timezone.localdate()))


def last_settled_quarter(user: User) -> Period:
    """The latest whose six weeks are up, unless the programme is younger than that."""
    return _if_active(user, Period.quarter(month_of(timezone.localdate() - GRACE) - 3))


def recent_quarter(user: User) -> Period:
    """The present one, once it is a month old."""
    return _if_active(user, Period.quarter(month_of(timezone.localdate()) - 1))


def _if_active(user: User, period: Period) -> Period:
    visits = Selection(user, period, {}).narrow(Tally.objects.filter(rollup="visit"))
    return period if visits.filter(month__in=period.months).exists() else last_year(user)


def choices(request: SignedInRequest, usual: Period, groups: Collection[str]) -> SelectionForm:
    """A grader sees today's figures only: an earlier day's may hold a grade since hidden."""
    form = SelectionForm(request.GET, request.user, usual, groups)
    if request.user.role not in MANAGERS:
        del form.fields["as_of"]
    return form


def own_work(selection: Selection) -> Selection:
    """A grader sees no figures but their own."""
    user = selection.user
    return selection if user.role in MANAGERS else selection.within(staff=user.pk)


def tabs(request: SignedInRequest, current: str) -> list[dict[str, Any]]:
    kept = {
        name: request.GET[name] for name in ("period", "site", "as_of") if request.GET.get(name)
    }
    query = f"?{urlencode(kept)}" if kept else ""
    return [
        {"label": label, "url": reverse(f"reports:{name}") + query, "current": name == current}
        for name, label, roles in _TABS
        if request.user.role in roles
    ]


def narrowed_to(selection: Selection) -> list[dict[str, Any]]:
    """Each group that the selection is limited to, with the query that lifts that limit."""
    names = Names()
    return [
        {
            "label": f"{COLUMNS[column]}: {names.of(column, value)}",
            "query": urlencode(
                {k: v for k, v in selection.query.items() if k != GROUP_PREFIX + column}
            ),
        }
        for column, value in selection.groups.items()
    ]


def report(
    name: str, usual: Callable[[User], Period], groups: Collection[str] = ()
) -> Callable[[Callable[[SignedInRequest, Selection], Report]], Callable[..., HttpResponseBase]]:
    """Make a view of a function that gives the report for a selection."""

    def decorate(build: Callable[[SignedInRequest, Selection], Report]) -> Any:
        @wraps(build)
        def view(request: SignedInRequest) -> HttpResponseBase:
            fresh, form = counting.freshen(), choices(request, usual(request.user), groups)
            context = {"form": form, "tabs": tabs(request, name), "behind": not fresh}
            if not form.is_valid():
                return render(request, "reports/frame.html", context, status=400)
            selection = form.selection()
            if name != "machine":
                selection = replace(selection, blind=False)
            built = build(request, own_work(selection))
            if (format := request.GET.get("format")) in FORMATS:
                return figures_response(f"{name}-{selection.period.key}", built.tables, format)
            context |= {"selection": selection, "narrowed": narrowed_to(selection)}
            context |= {"tables": built.tables, **built.context}
            return render(request, f"reports/{name}.html", context)

        return view

    return decorate
