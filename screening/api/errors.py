"""Turns the services' refusals into answers that name the cause."""

from http import HTTPStatus
from typing import Any

from django.core import exceptions as django
from django.http import Http404, HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from screening.accounts.access import public
from screening.processing import upload
from screening.review.errors import Refused


class Conflict(exceptions.APIException):
    status_code = HTTPStatus.CONFLICT


class TooLarge(exceptions.APIException):
    status_code = HTTPStatus.REQUEST_ENTITY_TOO_LARGE


class Unavailable(exceptions.APIException):
    status_code = HTTPStatus.SERVICE_UNAVAILABLE
    wait = 30  # becomes Retry-After


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    return exception_handler(_for_the_api(error), context)


def _for_the_api(error: Exception) -> Exception:
    match error:
        case upload.NotStored():
            return Unavailable(str(error))
        case upload.Refused():
            return exceptions.ValidationError({"file": [str(error)]})
        case Refused():
            return Conflict(str(error))
        case django.ValidationError():
            causes = error.message_dict.items()
            return exceptions.ValidationError(
                {"patient_id" if name == "identifier" else name: cause for name, cause in causes}
            )
        case django.RequestDataTooBig():
            return TooLarge(_("The request is too large."))
        case django.TooManyFieldsSent() | django.TooManyFilesSent():
            return exceptions.ParseError(_("The request has too many parts."))
        case Http404():
            return exceptions.NotFound(_("There is no such record at your sites."))
    return error


@public
@csrf_exempt
def no_such_route(request: HttpRequest, rest: str) -> JsonResponse:
    """Also stops Django from redirecting to a trailing slash, which turns a POST into a GET."""
    detail = _("There is no such route. Paths end with a slash, except under /api/v1/fhir/.")
    return JsonResponse({"detail": detail}, status=HTTPStatus.NOT_FOUND)
