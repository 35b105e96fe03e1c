"""Upload a register, see what it would do, and apply it; and export the register."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import User
from screening.audit.log import record_look
from screening.patients.models import Patient, RegisterImport
from screening.patients.register import report
from screening.patients.register.columns import BY_NAME, Mapping
from screening.patients.register.exporting import HEADER, export_rows
from screening.patients.register.forms import ReadingForm, UploadForm, column_choices
from screening.patients.register.importing import apply_plan
from screening.patients.register.plan import Plan, usual_spelling
from screening.patients.register.sheet import OrderUnsettled, Sheet
from screening.tables.reading import TableError
from screening.tables.responses import table_response
from screening.ui.progress import Events, Finished, Progress, progress_response

_ROWS_SHOWN = 25
_SUGGESTED_FROM = 10_000


@allow(*MANAGERS)
def upload(request: SignedInRequest) -> HttpResponse:
    user = request.user
    posted = request.method == "POST"
    form = UploadForm(user, *([request.POST, request.FILES] if posted else []))
    if form.is_valid():
        file, site = form.cleaned_data["file"], form.cleaned_data["site"]
        waiting = RegisterImport.objects.create(
            site=site,
            file_name=file.name[:255],
            content=file.read(),
            uploaded_by=user,
            clinic=usual_spelling(form.cleaned_data["clinic"], site),
        )
        return redirect("register:preview", waiting.pk)
    newest = Patient.objects.visible_to(user).order_by("-pk")
    earlier = RegisterImport.objects.visible_to(user).exclude(applied_at=None)
    context = {
        "form": form,
        "clinics": sorted(set(newest.values_list("clinic", flat=True)[:_SUGGESTED_FROM]) - {""}),
        "earlier": earlier.select_related("uploaded_by").order_by("-pk")[:20],
    }
    return render(request, "register/upload.html", context)


@dataclass
class Reading:
    """A waiting file, read as the preview's choices say, for as far as they allow."""

    upload: RegisterImport
    user: User
    choices: QueryDict
    sheet: Sheet | None = None
    mapping: Mapping = field(default_factory=list)
    plan: Plan | None = None

    def read(self) -> Iterator[Progress]:
        form = ReadingForm(self.choices)
        form.is_valid()
        yield Progress(_("Reading the file…"))
        encoding = form.cleaned_data.get("encoding", "")
        self.sheet = sheet = Sheet.read(bytes(self.upload.content), encoding)
        chosen = [name if name in BY_NAME else "" for name in self.choices.getlist("column")]
        # Another encoding gives other headings, which are matched afresh.
        still_fits = self.choices.get("read_as", "") == encoding
        still_fits &= len(chosen) == len(sheet.header.cells)
        self.mapping = chosen if still_fits else sheet.guess_mapping()
        plan = Plan(self.upload.site, self.user, self.upload.clinic)
        for done in plan.compare(sheet, self.mapping, form.cleaned_data.get("order")):
            yield Progress(_("Comparing with the register…"), done, len(sheet.rows))
        self.plan = plan

    def preview(self, problem: TableError | None = None) -> str:
        form = ReadingForm(self.choices)
        if isinstance(problem, OrderUnsettled):
            form.add_error("order", _("Choose the order, and then update the preview."))
        context: dict[str, Any] = {"form": form, "problem": problem, "plan": self.plan}
        if sheet := self.sheet:
            context["choices"] = column_choices()
            context["columns"] = [
                (heading, list(islice(sheet.column(place), 3)), self.mapping[place])
                for place, heading in enumerate(sheet.header.cells)
            ]
        if plan := self.plan:
            context["sections"] = [
                (title, count, list(islice(rows, _ROWS_SHOWN)))
                for title, count, rows in report.sections(plan)
                if count
            ]
            query = QueryDict(mutable=True)
            query.update({name: self.choices.get(name, "") for name in ("order", "encoding")})
            query["read_as"] = self.choices.get("encoding", "")
            query.setlist("column", self.mapping)
            url = reverse("register:report", args=[self.upload.pk])
            context["report_url"] = f"{url}?{query.urlencode()}"
        return render_to_string("register/plan.html", context)


def _waiting(request: SignedInRequest, pk: int) -> RegisterImport:
    return get_object_or_404(RegisterImport.objects.visible_to(request.user), pk=pk)


@allow(*MANAGERS)
def preview(request: SignedInRequest, pk: int) -> HttpResponseBase:
    waiting = _waiting(request, pk)
    if request.method != "POST":
        page = "imported" if waiting.applied_at else "preview"
        return render(request, f"register/{page}.html", {"upload": waiting})
    record_look(request.user, "register.previewed", target=waiting)
    return progress_response(_run(Reading(waiting, request.user, request.POST)))


def _run(reading: Reading) -> Events:
    choices, waiting = reading.choices, reading.upload
    done = Finished(url=reverse("register:preview", args=[waiting.pk]))
    if waiting.applied_at:
        yield done
        return
    try:
        yield from reading.read()
        plan = reading.plan
        assert plan is not None
        if "apply" not in choices:
            yield Finished(html=reading.preview())
            return
        if choices.get("fingerprint") != plan.fingerprint:
            raise TableError(
                _("Nothing was imported, because the preview has changed. Check it again.")
            )
        total = len(plan.added) + len(plan.changed)
        for count in apply_plan(plan, waiting, skip_refused="skip_refused" in choices):
            yield Progress(_("Importing…"), count, total)
        yield done
    except TableError as problem:
        yield Finished(html=reading.preview(problem))


@allow(*MANAGERS)
def plan_report(request: SignedInRequest, pk: int) -> HttpResponseBase:
    """Every row of the preview, for mending the file or sending back to the clinic."""
    reading = Reading(_waiting(request, pk), request.user, request.GET)
    try:
        list(reading.read())
    except TableError:
        return redirect("register:preview", pk)
    assert reading.plan is not None
    record_look(request.user, "register.previewed", target=reading.upload)
    rows = (
        (title, remark.row or "", remark.identifier, remark.text)
        for title, _count, remarks in report.sections(reading.plan)
        for remark in remarks
    )
    return table_response("import-preview", [_("Result"), _("Row"), _("ID"), _("Detail")], rows)


@allow(*MANAGERS)
@require_POST
def discard(request: SignedInRequest, pk: int) -> HttpResponse:
    RegisterImport.objects.filter(pk=_waiting(request, pk).pk, applied_at=None).delete()
    return redirect("register:import")


@allow(*MANAGERS)
def export(request: SignedInRequest) -> HttpResponseBase:
    name, rows = f"register-{timezone.localdate()}", export_rows(request.user)
    return table_response(name, HEADER, rows, request.GET.get("format", "csv"))
