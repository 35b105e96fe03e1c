"""The one-time link that gives a new programme its first admin. There is no default password."""

from datetime import timedelta
from typing import Any

from django.core import signing
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F
from django.urls import reverse

from screening.accounts import services
from screening.accounts.models import Role, Site, User

LASTS = timedelta(days=1)


def is_needed() -> bool:
    return not User.objects.filter(role=Role.ADMIN).exists()


def link() -> str:
    return reverse("accounts:first_admin", args=[_signer().sign("admin")])


def accepts(key: str) -> bool:
    try:
        _signer().unsign(key, max_age=LASTS)
    except signing.BadSignature:
        return False
    return is_needed()


@transaction.atomic
def create(username: str, password: str, **details: Any) -> User:
    # Writing one row makes two people who submit together take turns.
    Site.objects.filter(pk=Site.objects.default().pk).update(name=F("name"))
    if not is_needed():
        raise PermissionDenied
    return services.create_user(username, Role.ADMIN, password, **details)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="first admin", sep=".")
