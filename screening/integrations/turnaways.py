"""Keeps the list of refused files and senders. Names may be people's, so they stay out of logs."""

from datetime import timedelta

from django.utils import timezone

from screening.accounts.models import Site
from screening.integrations.models import Kind, Turnaway
from screening.processing.upload import printable

KEPT = timedelta(days=30)
MOST = 5000


def note(kind: Kind, name: str, cause: str, site: Site | None = None) -> None:
    """With one site there is no doubt whose it is, so its coordinators see it too."""
    if site is None and Site.objects.count() == 1:
        site = Site.objects.default()
    said = {"cause": printable(cause)[:300], "site": site, "at": timezone.now()}
    Turnaway.objects.update_or_create(kind=kind, name=_storable(name), defaults=said)


def clear(kind: Kind, name: str) -> None:
    for row in Turnaway.objects.filter(kind=kind, name=_storable(name)):
        row.delete()


def forget_old() -> None:
    Turnaway.objects.filter(at__lt=timezone.now() - KEPT).delete()
    Turnaway.objects.filter(pk__in=Turnaway.objects.order_by("-at").values("pk")[MOST:]).delete()


def _storable(name: str) -> str:
    return printable(name)[-500:]
