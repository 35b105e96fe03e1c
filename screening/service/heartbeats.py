"""How workers and sweepers say they are alive, by the database's clock, which they all share."""

import logging
import os
import socket
from datetime import timedelta

from django.db import Error, connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from screening.service.models import Heartbeat

logger = logging.getLogger(__name__)

EVERY_SECONDS = 4
LASTS = timedelta(seconds=15)


def beat(kind: Heartbeat.Kind, slots: int = 1) -> None:
    row = Heartbeat(
        kind=kind,
        host=socket.gethostname(),
        pid=os.getpid(),
        slots=slots,
        started_at=Now(),
        at=Now(),
    )
    Heartbeat.objects.bulk_create(
        [row],
        update_conflicts=True,
        unique_fields=["host", "pid"],
        update_fields=["kind", "slots", "at"],
    )


def alive() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(at__gt=Now() - LASTS).order_by("kind", "host", "pid")


def on_this_machine() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(host=socket.gethostname())


def withdraw(pid: int) -> None:
    """Say at once that a process has stopped. Failing that, its last beat soon lapses."""
    try:
        on_this_machine().filter(pid=pid).delete()
    except Error:
        logger.warning("The database is not answering")
    finally:
        connection.close()


def forget_lapsed() -> None:
    Heartbeat.objects.filter(at__lt=Now() - timedelta(days=1)).delete()
