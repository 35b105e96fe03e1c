"""Whether the service can do its work."""

from django.db import Error

from screening.service import heartbeats
from screening.service.models import Heartbeat


def parts() -> dict[str, bool]:
    """A worker beats only while it has its weights and hears the broker."""
    try:
        beating, database = set(heartbeats.alive().values_list("kind", flat=True)), True
    except Error:
        beating, database = set(), False
    return {"database": database} | {kind: kind in beating for kind in Heartbeat.Kind.values}
