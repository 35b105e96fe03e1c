"""`/healthz`, for load balancers and monitors."""

from http import HTTPStatus

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from screening.accounts.access import public
from screening.service import health


@public
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    parts = {"web": True, **health.parts()}
    # A load balancer must go on sending people to a web server whose workers have stopped.
    healthy = parts["database"] if request.GET.get("only") == "web" else all(parts.values())
    status = HTTPStatus.OK if healthy else HTTPStatus.SERVICE_UNAVAILABLE
    response = JsonResponse({"healthy": healthy, **parts}, status=status)
    # Django logs every 503 as a failed request, and this one has only answered a question.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response
