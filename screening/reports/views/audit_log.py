"""Who looked at whom, and who changed what."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.audit.log import record, record_look
from screening.audit.models import Entry
from screening.patients.models import Patient
from screening.reports.audit_search import AuditSearch
from screening.reports.audit_words import ACTIONS
from screening.reports.views.frame import FORMATS
from screening.tables.responses import table_response
from screening.ui.searching import AGAIN, searched

_A_PAGE = 50
_LAST_PAGE = 2000
_BATCH = 900


class Line(NamedTuple):
    """`patient` is None for an entry about nobody, or about someone since erased."""

    entry: Entry
    patient: Patient | None

    @property
    def action(self) -> str:
        """The log outlives versions, so it may hold a code that is no longer written."""
        return str(ACTIONS.get(self.entry.action, self.entry.action))

    @property
    def detail(self) -> str:
        said = [f"{name}: {value}" for name, value in self.entry.detail.items()]
        return ", ".join(filter(None, [self.entry.target, *said]))


@allow(*MANAGERS)
def log(request: SignedInRequest) -> HttpResponseBase:
    """The log is too long to count, so a page only knows whether another follows it."""
    person = searched(request, "person")
    if request.method == "POST":
        rest = {
            name: request.POST.get(name, "") for name in AuditSearch.base_fields if name != "person"
        }
        return redirect(f"{request.path}?{AGAIN}&{urlencode(rest)}")
    form = AuditSearch({**request.GET.dict(), "person": person}, request.user)
    if not form.is_valid():
        return render(request, "reports/audit_log.html", {"form": form}, status=400)
    entries = form.entries()
    subject = form.people.filter(pk=form.cleaned_data["patient"]).first()
    if (format := request.GET.get("format")) in FORMATS:
        record(request.user, "audit.exported", patient=subject)
        header = [_("When"), _("User"), _("Action"), _("Patient ID"), _("Detail")]
        rows = (
            (a.entry.at, a.entry.user, a.entry.action, a.patient and a.patient.identifier, a.detail)
            for a in _lines(entries.iterator(_BATCH))
        )
        return table_response("audit-log", header, rows, format)
    asked = request.GET.get("page", "")
    page = min(max(int(asked), 1), _LAST_PAGE) if asked.isdecimal() and len(asked) < 9 else 1
    lines = list(_lines(entries[(page - 1) * _A_PAGE : page * _A_PAGE + 1]))
    record_look(request.user, "audit.searched", patient=subject)
    context = {
        "form": form,
        "subject": subject,
        "lines": lines[:_A_PAGE],
        "newer": page - 1,
        "older": page + 1 if len(lines) > _A_PAGE and page < _LAST_PAGE else None,
    }
    return render(request, "reports/audit_log.html", context)


def _lines(entries: Iterable[Entry]) -> Iterator[Line]:
    rest = iter(entries)
    people = Patient.objects.only("identifier", "family_name", "given_name")
    while batch := list(islice(rest, _BATCH)):
        found = people.in_bulk({entry.patient_pk for entry in batch if entry.patient_pk})
        yield from (Line(entry, found.get(entry.patient_pk)) for entry in batch)
