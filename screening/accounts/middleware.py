"""Enforces each route's policy, and ends sessions that are idle or old."""

import logging
import time
from http import HTTPStatus
from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from screening.accounts.access import policy_of

logger = logging.getLogger(__name__)

# Activity is written to the session at most this often, to keep reads from becoming writes.
ACTIVITY_STEP_SECONDS = 30
OPEN_BEFORE_SECOND_FACTOR = {"mfa_activate_totp", "account_reauthenticate", "session"}


class AccessMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if settings.BEHIND_TLS and request.path.startswith("/api/") and not request.is_secure():
            # A program would follow a redirect unnoticed, and go on sending its token in the clear.
            return JsonResponse({"detail": "Use https://."}, status=HTTPStatus.FORBIDDEN)
        policy = policy_of(view)
        if policy is None:
            raise PermissionDenied("This route declares no access policy.")
        if policy.is_public:
            return None
        if not request.user.is_authenticated:
            return None if _checks_tokens(view) else _ask_to_sign_in(request)
        if _checks_tokens(view) and "Authorization" in request.headers:
            return None
        if not policy.permits(request.user, request.method):
            raise PermissionDenied
        return _ask_for_second_factor(request)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # Clinics share computers: the Back button must not show a patient after sign-out.
        response.headers.setdefault("Cache-Control", "no-store")
        # Another site's row answers 404, so that is a refusal too.
        if 400 <= response.status_code < 500 and (match := request.resolver_match):
            fields = {"route": match.route, "method": request.method, "user": request.user.pk}
            logger.info("refused", extra={"fields": fields | {"status": response.status_code}})
        return response


class IdleTimeoutMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        if auth.SESSION_KEY not in request.session:
            return
        now = time.time()
        if seconds_left(request) <= 0:
            auth.logout(request)
            messages.info(request, _("Your session timed out. Sign in to carry on."))
            return
        idle = now - request.session["active"]
        if idle > ACTIVITY_STEP_SECONDS and "X-Background" not in request.headers:
            request.session["active"] = now
        request.seconds_left = str(int(seconds_left(request)))  # type: ignore[attr-defined]


def start_clock(request: HttpRequest, **_: Any) -> None:
    request.session["started"] = request.session["active"] = time.time()


def seconds_left(request: HttpRequest) -> float:
    idle_at = request.session.get("active", 0) + settings.IDLE_TIMEOUT_SECONDS
    old_at = request.session.get("started", 0) + settings.SESSION_COOKIE_AGE
    return float(min(idle_at, old_at) - time.time())


def _checks_tokens(view: Any) -> bool:
    """An API view learns its user from a token, and applies the policy itself after that."""
    if not hasattr(view, "cls"):
        return False
    from screening.accounts.api import PolicyPermission

    permissions = view.initkwargs.get("permission_classes", view.cls.permission_classes)
    return PolicyPermission in permissions


def _ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    scripted = "HX-Request" in request.headers or request.headers.get("Sec-Fetch-Dest") == "empty"
    if request.method == "GET" and not scripted:
        return redirect_to_login(request.get_full_path())
    # Afterwards the user returns to the page that they were on, not to where it was sending.
    sign_in = redirect_to_login("/" + "".join(request.headers.get("Referer", "").split("/", 3)[3:]))
    if scripted:
        return HttpResponse(status=HTTPStatus.UNAUTHORIZED, headers={"HX-Redirect": sign_in.url})
    return sign_in


def _ask_for_second_factor(request: HttpRequest) -> HttpResponse | None:
    if not settings.REQUIRE_SECOND_FACTOR or is_mfa_enabled(request.user):
        return None
    if request.resolver_match and request.resolver_match.url_name in OPEN_BEFORE_SECOND_FACTOR:
        return None
    methods = request.session.get("account_authentication_methods", [])
    if any(method["method"] == "socialaccount" for method in methods):
        return None  # The identity provider applies its own rules.
    return redirect("mfa_activate_totp")
