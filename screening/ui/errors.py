"""The answer to a request that failed. It needs neither the database nor the session."""

import sys
from errno import EDQUOT, ENOSPC
from http import HTTPStatus

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        status, headers = HTTPStatus.SERVICE_UNAVAILABLE, {"Retry-After": "10"}
        title = _("The database is not answering")
        text = _("Try again in a moment. If this goes on, ask an admin to check it and its disk.")
    elif getattr(sys.exception(), "errno", None) in (ENOSPC, EDQUOT):
        status, headers = HTTPStatus.SERVICE_UNAVAILABLE, {"Retry-After": "60"}
        title = _("The storage is full")
        text = _("Keep any file that you were sending, and tell your admin.")
    else:
        status, headers = HTTPStatus.INTERNAL_SERVER_ERROR, {}
        title = _("Something went wrong")
        text = _(
            "The fault is logged. Go back, check whether your change was saved, and try again."
        )
    if "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse({"detail": f"{title}. {text}"}, status=status, headers=headers)
    page = render_to_string("500.html", {"title": title, "text": text})
    return HttpResponse(page, status=status, headers=headers)
