"""API tokens: shown once, stored hashed, revocable."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from screening.accounts.models import ApiToken, User
from screening.audit.log import record

LAST_USED_STEP = timedelta(minutes=5)


@transaction.atomic
def issue(user: User, name: str, by: User | None = None) -> str:
    secret = f"sl_{secrets.token_hex(24)}"
    token = ApiToken.objects.create(user=user, name=name, digest=_digest(secret))
    record(by, "token.issued", target=token, owner=user.pk)
    return secret


@transaction.atomic
def revoke(token: ApiToken, by: User | None) -> None:
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record(by, "token.revoked", target=token, owner=token.user_id)


def find(secret: str) -> ApiToken | None:
    """The live token with this secret, if there is one."""
    live = ApiToken.objects.filter(revoked_at=None, user__is_active=True)
    token = live.select_related("user").filter(digest=_digest(secret)).first()
    now = timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > LAST_USED_STEP):
        live.filter(pk=token.pk).update(last_used_at=now)
    return token


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
