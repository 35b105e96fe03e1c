"""The loop that each connection's process runs, and how it tells the pages that it is alive."""

import logging
import signal
import threading
from collections.abc import Callable
from datetime import timedelta

from django.db import Error, close_old_connections
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.integrations.models import Connection, Kind

logger = logging.getLogger(__name__)

A_VISIT = 8  # more photographs than this together are a batch, which nobody is waiting for
_BEAT = timedelta(seconds=20)
_PAUSE_AFTER_TROUBLE = 5


class Trouble(Exception):
    """The connection cannot work. The message says why, and names no patient."""


def run(kind: Kind, address: str, step: Callable[[Connection], object], pause: float) -> None:
    """Repeat `step` until told to stop. It rests only after a step that returns nothing."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    logger.info("Started: %s", kind.label)
    while not stop.is_set():
        try:
            close_old_connections()
            stop.wait(take_turn(kind, address, step, pause))
        except Error:
            logger.warning("The database is not answering")
            stop.wait(_PAUSE_AFTER_TROUBLE)


def take_turn(
    kind: Kind, address: str, step: Callable[[Connection], object], pause: float = 0
) -> float:
    """One step, noted on the connection's row. Returns the seconds to rest."""
    connection = Connection.objects.get_or_create(kind=kind, defaults={"address": address})[0]
    row, started = Connection.objects.filter(pk=kind), timezone.now()
    try:
        busy = step(connection)
    except Exception as error:
        problem = str(error) if isinstance(error, Trouble) else _("A fault: the log has details.")
        if problem[:300] != connection.problem:
            logger.error("%s: %s", kind.label, problem, exc_info=not isinstance(error, Trouble))
            row.update(problem=problem[:300], address=address)
        return _PAUSE_AFTER_TROUBLE
    changed = connection.problem or connection.address != address
    if changed or started - connection.checked_at > _BEAT:
        row.update(checked_at=started, problem="", address=address)
    return 0 if busy else pause
