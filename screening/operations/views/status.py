"""The admin's status page, and `/metrics`."""

from http import HTTPStatus
from importlib.metadata import version

from django.conf import settings
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from screening.accounts.access import SignedInRequest, allow, public
from screening.accounts.models import Role, User
from screening.operations.engines import locating
from screening.operations.metrics import Programme
from screening.operations.status import status


@allow(Role.ADMIN)
def page(request: SignedInRequest) -> HttpResponse:
    context = {
        "status": status(),
        "version": version("sightline"),
        "database": connection.display_name,
        "embedded_broker": settings.BROKER_IS_EMBEDDED,
        "bucket": settings.STORAGES["default"].get("OPTIONS", {}).get("bucket_name"),
        "model": locating.in_service(),
        "metrics": bool(settings.METRICS_TOKEN),
    }
    return render(request, "operations/status.html", context)


def notice(request: SignedInRequest, _user: User) -> str:
    return render_to_string("operations/notice.html", {"status": status()}, request)


@public
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=HTTPStatus.UNAUTHORIZED, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Programme()), CONTENT_TYPE_PLAIN_0_0_4)
