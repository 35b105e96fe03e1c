"""What the upload scripts are told when a file is not taken."""

from http import HTTPStatus

from django.forms import Form
from django.http import JsonResponse

from screening.processing.batches.staging import Closed
from screening.processing.upload import NotStored, Refused, cause_of

_STATUSES: dict[type[Refused], HTTPStatus] = {
    NotStored: HTTPStatus.INSUFFICIENT_STORAGE,
    Closed: HTTPStatus.CONFLICT,
}


def refusal(error: Refused) -> JsonResponse:
    """The status tells a bad file, after which the rest go on, from a reason to stop."""
    status = _STATUSES.get(type(error), HTTPStatus.UNPROCESSABLE_ENTITY)
    return JsonResponse({"error": error.cause}, status=status)


def form_refusal(form: Form) -> JsonResponse:
    causes = (f"{name}: {error}" for name, errors in form.errors.items() for error in errors)
    return JsonResponse({"error": " ".join(causes)}, status=HTTPStatus.BAD_REQUEST)


def upload_limit() -> dict[str, object]:
    """For the browser, which refuses an oversized file without sending it."""
    from analysis import reading

    message = cause_of(reading.UnreadableError(reading.Refusal.TOO_LARGE))
    return {"bytes": str(reading.MAX_BYTES), "message": message}
