"""What the browser calls while it sends a batch."""

from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from screening.accounts.access import EVERYONE, SignedInRequest, allow
from screening.accounts.scoping import scoped
from screening.processing.batches import archives, parts, staging
from screening.processing.forms import ArchiveForm, BatchFileForm, CameraChoice, PartForm
from screening.processing.models import Archive, Batch, BatchState
from screening.processing.upload import Refused
from screening.processing.views.answers import form_refusal, refusal, upload_limit


def open_batch(request: SignedInRequest, pk: int) -> Batch:
    return get_object_or_404(Batch.objects.visible_to(request.user), pk=pk, state=BatchState.OPEN)


@allow(*EVERYONE)
@require_POST
def start(request: SignedInRequest, pk: int | None = None) -> JsonResponse:
    """Where to send the files, and which of them need not be sent again."""
    form = CameraChoice(request.user, request.POST)
    if not form.is_valid():
        return form_refusal(form)
    batch = (
        open_batch(request, pk) if pk else staging.start(request.user, form.cleaned_data["camera"])
    )
    received = batch.files.exclude(stamp="").values_list("path", "size", "stamp")
    return JsonResponse(
        {
            "page": batch.get_absolute_url(),
            "files": reverse("processing:batch_files", args=[batch.pk]),
            "archives": reverse("processing:batch_archives", args=[batch.pk]),
            "received": list(received),
        }
    )


@allow(*EVERYONE)
@require_POST
def add_file(request: SignedInRequest, pk: int) -> JsonResponse:
    batch, form = open_batch(request, pk), BatchFileForm(request.POST, request.FILES)
    if not form.is_valid():
        return form_refusal(form)
    file, path, stamp = (form.cleaned_data[name] for name in ("file", "path", "stamp"))
    if archives.is_clutter(path):
        return JsonResponse({})
    try:
        if batch.files.count() >= archives.MOST_ENTRIES:
            raise staging.Closed(path, str(archives.too_many_files()))
        if file is None:
            staging.refuse(batch, path, str(upload_limit()["message"]))
        else:
            staging.add(batch, file, path, stamp)
    except Refused as error:
        return refusal(error)
    return JsonResponse({})


@allow(*EVERYONE)
@require_POST
def begin_archive(request: SignedInRequest, pk: int) -> JsonResponse:
    batch, form = open_batch(request, pk), ArchiveForm(request.POST)
    if not form.is_valid():
        return form_refusal(form)
    said = form.cleaned_data
    try:
        archive = parts.begin(batch, said["path"], said["size"], said["stamp"])
        missing = parts.missing(archive)
        if not (missing or archive.whole):  # interrupted just after its last part
            parts.complete(archive)
    except Refused as error:
        return refusal(error)
    url = reverse("processing:archive_parts", args=[archive.pk])
    return JsonResponse({"parts": url, "partBytes": parts.PART_BYTES, "missing": missing})


@allow(*EVERYONE)
@require_POST
def add_part(request: SignedInRequest, pk: int) -> JsonResponse:
    archive, form = open_archive(request, pk), PartForm(request.POST, request.FILES)
    if not form.is_valid():
        return form_refusal(form)
    try:
        parts.receive(archive, form.cleaned_data["number"], form.cleaned_data["file"])
    except Refused as error:
        return refusal(error)
    return JsonResponse({})


def open_archive(request: SignedInRequest, pk: int) -> Archive:
    archives_seen = scoped(Archive.objects.all(), request.user, "batch__site")
    return get_object_or_404(archives_seen, pk=pk, batch__state=BatchState.OPEN)
