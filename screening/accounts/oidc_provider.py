"""django-allauth's OpenID Connect provider, with the checks that it leaves out."""

import secrets
from typing import Any

from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.http import HttpRequest


class Provider(OpenIDConnectProvider):
    def get_redirect_from_request_kwargs(self, request: HttpRequest) -> dict[str, Any]:
        """The nonce goes to the provider, and into the state that the session keeps."""
        asked = super().get_redirect_from_request_kwargs(request)
        nonce = secrets.token_urlsafe(24)
        return {**asked, "scope": self.get_scope(), "auth_params": {"nonce": nonce}, "nonce": nonce}

    def vouches_for(self, login: SocialLogin) -> bool:
        """Whether the ID token is from our issuer, for this sign-in, and about this user."""
        token = login.account.extra_data.get("id_token", {})
        found = (token.get("iss", "").rstrip("/"), token.get("nonce"), token.get("sub"))
        return found == (self.app.settings["issuer"], login.state["nonce"], login.account.uid)
