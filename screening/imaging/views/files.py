"""The only routes to a photograph's pixels."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404

from screening.accounts.access import EVERYONE, SignedInRequest, allow
from screening.audit.log import record_look
from screening.imaging import derivatives, holds
from screening.imaging.models import Photograph


def visible_photograph(request: SignedInRequest, pk: int) -> Photograph:
    rows = Photograph.objects.visible_to(request.user).select_related("visit")
    return get_object_or_404(rows, pk=pk)


@allow(*EVERYONE)
def picture(request: SignedInRequest, pk: int, kind: str) -> HttpResponse:
    from analysis.reading import UnreadableError

    photograph = visible_photograph(request, pk)
    if kind not in derivatives.KINDS:
        raise Http404
    try:
        content = derivatives.picture(photograph, kind)
    except (UnreadableError, FileNotFoundError):
        raise Http404 from None
    record_look(request.user, "photographs.viewed", patient=photograph.patient_pk)
    return HttpResponse(content, "image/jpeg")


@allow(*EVERYONE)
def original(request: SignedInRequest, pk: int) -> FileResponse:
    """Always as a download, so that a browser never interprets a file that came from outside."""
    photograph = visible_photograph(request, pk)
    try:
        file = default_storage.open(str(photograph.original))
    except FileNotFoundError:
        raise Http404 from None
    holds.audit(request.user, "photograph.downloaded", photograph)
    return FileResponse(
        file,
        as_attachment=True,
        filename=photograph.file_name,
        content_type="application/octet-stream",
    )
