"""What the desk's lists share: pages of rows, and downloads of people."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.access import SignedInRequest
from screening.audit.log import record
from screening.patients.models import Patient
from screening.tables.responses import table_response

PAGE_SIZE = 50
_CONTACT = ("identifier", "family_name", "given_name", "date_of_birth", "phone", "clinic")


def page_of(request: HttpRequest, rows: QuerySet[Any], count: int | None = None) -> Page:
    """Pass `count` when it is known already, which saves counting a large list twice."""
    paginator = Paginator(rows, PAGE_SIZE)
    if count is not None:
        paginator.count = count
    return paginator.get_page(request.GET.get("page"))


def wants_download(request: HttpRequest) -> bool:
    return request.GET.get("format") in ("csv", "xlsx")


def download(
    request: SignedInRequest,
    name: str,
    header: Sequence[str],
    rows: Iterable[tuple[Patient | None, Sequence[object]]],
) -> StreamingHttpResponse:
    """Each row is a person, who comes first with what is needed to reach them, and more cells."""
    record(request.user, "list.exported", list=name)
    contact = [_("ID"), _("Family name"), _("Given name"), _("Born"), _("Phone"), _("Clinic")]
    cells = ([*(getattr(person, f, "") for f in _CONTACT), *more] for person, more in rows)
    name = f"{name}-{timezone.localdate()}"
    return table_response(name, [*contact, *header], cells, request.GET["format"])


def download_people(
    request: SignedInRequest, name: str, people: QuerySet[Patient]
) -> StreamingHttpResponse:
    rows = (
        (person, [person.get_status_display(), person.due_on, person.status_review_on])
        for person in people.iterator(2000)
    )
    return download(request, name, [_("Status"), _("Due"), _("Review on")], rows)
