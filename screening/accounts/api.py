"""Tokens and route policies, for REST framework."""

from typing import TYPE_CHECKING

from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions, permissions

from screening.accounts import tokens
from screening.accounts.access import policy_of
from screening.accounts.models import ApiToken, User

if TYPE_CHECKING:
    from rest_framework.request import Request
    from rest_framework.views import APIView


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = tokens.find(key)
        if token is None:
            raise exceptions.AuthenticationFailed(_("This token is unknown or has been revoked."))
        return token.user, token


class PolicyPermission(permissions.BasePermission):
    def has_permission(self, request: "Request", view: "APIView") -> bool:
        route = request.resolver_match
        policy = policy_of(route.func if route else view)
        return policy is not None and policy.permits(request.user, request.method)
