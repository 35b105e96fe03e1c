"""Check a batch, correct it, confirm it, and watch it being filed."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.forms import Form
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from screening.accounts.access import EVERYONE, SignedInRequest, allow
from screening.accounts.scoping import scoped
from screening.audit.log import record_look
from screening.imaging.models import State
from screening.patients.keys import fold_identifier
from screening.patients.models import Eye, Patient
from screening.processing.batches import closing, parts, staging
from screening.processing.forms import CameraChoice, ConfirmForm, CorrectionForm
from screening.processing.models import Batch, BatchFile, BatchState, FileState
from screening.processing.upload import Refused
from screening.processing.views.answers import upload_limit
from screening.processing.views.receiving import open_archive, open_batch

_WAITING, _FILED = Q(state=FileState.WAITING), Q(state=FileState.FILED)
_UNDECIDED = (FileState.WAITING, FileState.LEFT_OUT)
_TABS = {
    "all": (gettext_lazy("All"), Q(pk__isnull=False)),
    "doubted": (gettext_lazy("To check"), _WAITING & ~Q(doubt="")),
    "held": (gettext_lazy("Held"), _FILED & Q(photograph__held=True)),
    "refused": (gettext_lazy("Refused"), Q(state=FileState.REFUSED)),
    "repeats": (gettext_lazy("Counted once"), Q(state=FileState.REPEAT)),
}


@allow(*EVERYONE)
def batch_list(request: SignedInRequest) -> HttpResponse:
    batches = Batch.objects.visible_to(request.user).select_related("created_by", "camera")
    recent = batches.filter(state=BatchState.DONE).order_by("-pk")[:20]
    context = {
        "batches": [*batches.unfiled().order_by("pk"), *recent],
        "choice": CameraChoice(request.user),
        "limit": upload_limit(),
    }
    return render(request, "processing/batches/list.html", context)


@allow(*EVERYONE)
def batch_page(request: SignedInRequest, pk: int) -> HttpResponse:
    """A POST confirms it."""
    batch = get_object_or_404(Batch.objects.visible_to(request.user), pk=pk)
    record_look(request.user, "batch.viewed", target=batch)
    posted = request.POST if request.method == "POST" else None
    form = ConfirmForm(posted, initial={"day": timezone.localdate(batch.created_at)})
    if form.is_valid():
        try:
            closing.confirm(request.user, batch, **form.cleaned_data)
        except Refused as error:
            messages.error(request, str(error).lstrip(": "))
        return redirect(batch)
    context = _progress(batch)
    tab = request.GET.get("show", "all")
    tab = tab if tab in _TABS else "all"
    rows = batch.files.filter(_TABS[tab][1]).select_related("camera", "photograph__visit__patient")
    page = Paginator(rows.order_by("identifier", "path", "pk"), 50).get_page(
        request.GET.get("page")
    )
    context |= {
        "form": form,
        "tab": tab,
        "tabs": [(name, label, context["counts"][name]) for name, (label, _rows) in _TABS.items()],
        "page": page,
        "rows": _entries(request, list(page)),
        "eyes": Eye.choices,
        "undated": closing.undated(batch).count(),
        "dated_long_ago": closing.dated_long_ago(batch).count(),
        "choice": CameraChoice(request.user, initial={"camera": batch.camera_id}),
        "limit": upload_limit(),
    }
    return render(request, "processing/batches/page.html", context)


@allow(*EVERYONE)
def progress(request: SignedInRequest, pk: int) -> HttpResponse:
    """Polled while there is work in hand. The page reloads when a stage of it ends."""
    context = _progress(get_object_or_404(Batch.objects.visible_to(request.user), pk=pk))
    if request.GET.get("stage", context["stage"]) != context["stage"]:
        return HttpResponse(status=HTTPStatus.NO_CONTENT, headers={"HX-Refresh": "true"})
    return render(request, "processing/batches/progress.html", context)


@allow(*EVERYONE)
@require_POST
def correct(request: SignedInRequest, pk: int) -> HttpResponse:
    row = _staged(request, pk, state__in=_UNDECIDED)
    day = row.taken_at and timezone.localdate(row.taken_at)
    form = CorrectionForm(request.POST, initial={"day": day})
    errors = [error for errors in form.errors.values() for error in errors]
    if not errors:
        staging.correct(row, **form.cleaned_data)
    context = {**_entries(request, [row])[0], "errors": errors}
    response = render(request, "processing/batches/finding.html", context)
    response["HX-Trigger"] = "corrected"
    return response


@allow(*EVERYONE)
def thumbnail(request: SignedInRequest, pk: int) -> HttpResponse:
    from analysis import overlays, reading

    try:
        decoded = staging.decode(_staged(request, pk, size__gt=0))
    except (reading.UnreadableError, FileNotFoundError):
        raise Http404 from None
    return HttpResponse(overlays.display_jpeg(decoded, 160), "image/jpeg")


@allow(*EVERYONE)
@require_POST
def read_again(request: SignedInRequest, pk: int) -> HttpResponse:
    batch, form = open_batch(request, pk), CameraChoice(request.user, request.POST)
    if form.is_valid():
        staging.read_again(batch, form.cleaned_data["camera"])
        messages.success(request, _("The files were checked against the register again."))
    return redirect(batch)


@allow(*EVERYONE)
@require_POST
def abandon_archive(request: SignedInRequest, pk: int) -> HttpResponse:
    archive = open_archive(request, pk)
    if not archive.whole:
        parts.abandon(archive)
    return redirect(archive.batch)


@allow(*EVERYONE)
def discard(request: SignedInRequest, pk: int) -> HttpResponse:
    batch = open_batch(request, pk)
    if request.method == "POST":
        closing.discard(request.user, batch)
        messages.success(request, _("The batch was discarded. Nothing in it was filed."))
        return redirect("processing:batches")
    context = {
        "title": _("Discard this batch?"),
        "intro": _("Its files are deleted here and reach nobody's record. Keep your own copies."),
        "form": Form(),
        "submit": _("Discard the batch"),
        "danger": True,
        "cancel_url": batch.get_absolute_url(),
    }
    return render(request, "components/form_page.html", context)


def _staged(request: SignedInRequest, pk: int, **conditions: Any) -> BatchFile:
    rows = scoped(BatchFile.objects.exclude(staged=""), request.user, "batch__site")
    return get_object_or_404(rows, pk=pk, batch__state=BatchState.OPEN, **conditions)


def _entries(request: SignedInRequest, rows: Sequence[BatchFile]) -> list[dict[str, Any]]:
    """Each file with the person whom it is, or would be, filed under."""
    register = Patient.objects.visible_to(request.user)
    keys = {fold_identifier(row.identifier) for row in rows}
    known = {
        patient.identifier_key: patient for patient in register.filter(identifier_key__in=keys)
    }

    def person(row: BatchFile) -> Patient | None:
        if row.photograph:
            visit = row.photograph.visit
            return visit.patient if visit and request.user.can_see(visit.patient.site_id) else None
        found = known.get(fold_identifier(row.identifier))
        return register.identified_by(row.identifier) if found and found.merged_into_id else found

    return [
        {
            "row": row,
            "patient": person(row),
            "editable": row.state in _UNDECIDED and row.batch.state == BatchState.OPEN,
        }
        for row in rows
    ]


def _progress(batch: Batch) -> dict[str, Any]:
    counts = batch.files.aggregate(
        **{name: Count("pk", filter=rows) for name, (_label, rows) in _TABS.items()},
        waiting=Count("pk", filter=_WAITING),
        filed=Count("pk", filter=_FILED),
        analysed=Count("pk", filter=_FILED & ~Q(photograph__state=State.QUEUED)),
        people=Count("identifier", filter=(_WAITING | _FILED) & ~Q(identifier=""), distinct=True),
    )
    unfinished = list(batch.archives.filter(finished=False).annotate(received=Count("parts")))
    if batch.state == BatchState.OPEN:
        stage = "unpacking" if any(archive.whole for archive in unfinished) else "open"
    elif batch.state == BatchState.FILING:
        stage = "filing"
    else:
        stage = "analysing" if counts["analysed"] < counts["filed"] else "done"
    return {
        "batch": batch,
        "counts": counts,
        "to_file": counts["waiting"] + counts["filed"],
        "stage": stage,
        "archives": [(archive, parts.count_of(archive)) for archive in unfinished],
    }
