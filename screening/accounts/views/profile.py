"""A user's own account."""

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts import services
from screening.accounts.access import EVERYONE, SignedInRequest, allow
from screening.audit.models import Entry


@allow(*EVERYONE)
def profile(request: SignedInRequest) -> HttpResponse:
    user = request.user
    sign_ins = Entry.objects.filter(user=user, action="user.signed_in").order_by("-at")
    context = {
        "member": user,
        "has_second_factor": is_mfa_enabled(user),
        "second_factor_required": settings.REQUIRE_SECOND_FACTOR,
        "sign_ins": sign_ins[:5],
        "tokens": user.api_tokens.filter(revoked_at=None),
    }
    return render(request, "accounts/profile.html", context)


@allow(*EVERYONE)
@require_POST
def sign_out_elsewhere(request: SignedInRequest) -> HttpResponse:
    services.sign_out_everywhere(request.user, by=request.user)
    update_session_auth_hash(request, request.user)
    messages.success(request, _("You are signed out everywhere but here."))
    return redirect("accounts:profile")
