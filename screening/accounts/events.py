"""Copies into the audit log what django-allauth's own views do, which they tell only by signal."""

from functools import partial
from typing import Any

from allauth.account import signals as account
from allauth.account.adapter import get_adapter
from allauth.mfa import signals as mfa
from django.contrib.auth.signals import user_logged_in
from django.http import HttpRequest

from screening.accounts.middleware import start_clock
from screening.accounts.models import User
from screening.audit.log import record

_ACTIONS = {
    account.user_logged_in: "user.signed_in",
    account.user_logged_out: "user.signed_out",
    account.password_changed: "user.password_changed",
    account.password_reset: "user.password_set",
    mfa.authenticator_added: "user.second_factor_added",
    mfa.authenticator_removed: "user.second_factor_removed",
    mfa.authenticator_reset: "user.recovery_codes_renewed",
    mfa.authentication_failed: "user.second_factor_failed",
}


def _record(action: str, request: HttpRequest | None, user: User | None, **_: Any) -> None:
    if request and user:
        address = get_adapter().get_client_ip(request) if "REMOTE_ADDR" in request.META else None
        record(user, action, target=user, address=address)


def _renew_session_key(request: HttpRequest, reauthenticated: bool = False, **_: Any) -> None:
    if reauthenticated:
        request.session.cycle_key()


user_logged_in.connect(start_clock)
account.authentication_step_completed.connect(_renew_session_key)
for _signal, _action in _ACTIONS.items():
    _signal.connect(partial(_record, _action), weak=False)
