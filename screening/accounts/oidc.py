"""Sign-in through the organisation's OpenID Connect provider.

The provider says who someone is. Only an admin, by adding the user, says that they may come in.
"""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record

logger = logging.getLogger(__name__)


class ProviderAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """A first sign-in is matched by verified address, and later ones by the provider's id."""
        if not sociallogin.provider.vouches_for(sociallogin):
            self.on_authentication_error(request, error="the ID token's issuer, nonce or subject")
        sociallogin.state["process"] = "login"
        if sociallogin.is_existing:
            return
        verified = [found.email.lower() for found in sociallogin.email_addresses if found.verified]
        user = User.objects.filter(email__in=verified, is_active=True, socialaccount=None).first()
        if user is None:
            record(None, "user.sign_in_failed", method="provider")
            _refuse(request, _("You have no account here under that address. Ask an admin."))
        with transaction.atomic():
            sociallogin.connect(request, user)
            record(user, "user.provider_linked", target=user)

    def on_authentication_error(self, request: HttpRequest, *args: Any, **more: Any) -> None:
        logger.warning("A sign-in through the provider failed (%s)", more.get("error"))
        _refuse(request, _("Signing in through your organisation did not work. Try again."))


def _refuse(request: HttpRequest, why: str) -> NoReturn:
    messages.error(request, why)
    raise ImmediateHttpResponse(redirect("account_login"))
