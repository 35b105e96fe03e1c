"""Calls each of the registry's duties on its schedule. It needs no broker, only the database."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable

from django.conf import settings
from django.db import close_old_connections, connection
from django.utils.module_loading import import_string

from screening.config.entries import Duty
from screening.service import heartbeats
from screening.service.models import Heartbeat

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 30
_SETTLING_SECONDS = 10
_GRACE_SECONDS = 3


class Rota:
    """Duties that take turns on one thread. One that fails is tried again and stops no other."""

    def __init__(self, duties: Iterable[Duty], clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._due = dict.fromkeys(duties, clock())

    def do_what_is_due(self) -> None:
        for duty, due in self._due.items():
            if due <= self._clock():
                wait = duty.seconds if _attempt(duty.path) else min(duty.seconds, _RETRY_SECONDS)
                self._due[duty] = self._clock() + wait

    def work_until(self, stop: threading.Event) -> None:
        while self._due and not stop.wait(max(0, min(self._due.values()) - self._clock())):
            self.do_what_is_due()
            if min(self._due.values()) - self._clock() > heartbeats.EVERY_SECONDS:
                connection.close()  # PostgreSQL has few, and there are many threads.
        connection.close()


def run() -> None:
    """Sweep until told to stop. The beat is itself a duty, so a stuck sweeper falls silent."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    errands = [
        threading.Thread(target=_alone, args=(duty, stop), daemon=True)
        for duty in settings.DUTIES
        if duty.slow
    ]
    for errand in errands:
        errand.start()
    quick = [duty for duty in settings.DUTIES if not duty.slow]
    Rota([Duty(f"{__name__}.beat", heartbeats.EVERY_SECONDS), *quick]).work_until(stop)
    heartbeats.withdraw(os.getpid())
    deadline = time.monotonic() + _GRACE_SECONDS
    for errand in errands:
        errand.join(max(0, deadline - time.monotonic()))


def _alone(duty: Duty, stop: threading.Event) -> None:
    """A seldom duty waits a little at first, so as not to compete with starting up."""
    stop.wait(min(duty.seconds, _SETTLING_SECONDS))
    Rota([duty]).work_until(stop)


def beat() -> None:
    heartbeats.beat(Heartbeat.Kind.SWEEPER)


def announce_start() -> None:
    for path in settings.ON_START:
        _attempt(path)


def _attempt(path: str) -> bool:
    try:
        close_old_connections()
        import_string(path)()
    except Exception:
        logger.exception("The duty %s failed", path)
        return False
    return True
