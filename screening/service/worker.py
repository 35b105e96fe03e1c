"""A Celery worker that beats for as long as it is listening to the broker."""

import logging
import os
import signal
import threading
import warnings

from celery import bootsteps
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from celery.signals import worker_ready
from celery.worker.consumer import Consumer
from django.conf import settings
from django.db import Error, connection

from screening.config.celery import app
from screening.service import heartbeats
from screening.service.models import Heartbeat

logger = logging.getLogger(__name__)

_NICENESS = 5  # Pages go first when photographs keep every core busy.
_EMBEDDED_POLL_SECONDS = 0.1
_connected = threading.Lock()


class Beating(bootsteps.StartStopStep):
    """Celery starts this step once it is consuming, and stops it when it loses the broker."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _stopped: threading.Event | None = None

    def start(self, parent: Consumer) -> None:
        self._stopped = threading.Event()
        arguments = (self._stopped, parent.controller.concurrency)
        threading.Thread(target=_beat_until, args=arguments, daemon=True).start()

    def stop(self, parent: Consumer) -> None:
        if self._stopped:
            self._stopped.set()
            self._stopped = None
            with _connected:
                heartbeats.withdraw(os.getpid())

    shutdown = stop


def run(processes: int) -> int:
    """Work until told to stop, and return the exit status."""
    os.nice(_NICENESS)
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Its advice names an option that this command lacks, and would bury the first-admin link.
    warnings.simplefilter("ignore", SecurityWarning)
    # It would give a paragraph about tasks acknowledged late, of which there are none, at each
    # loss of the broker.
    warnings.simplefilter("ignore", CPendingDeprecationWarning)
    if settings.BROKER_IS_EMBEDDED:
        from kombu.transport.sqlalchemy import Transport

        Transport.polling_interval = _EMBEDDED_POLL_SECONDS
    # A database connection must not be open when the pool forks a replacement process.
    connection.close()
    os.register_at_fork(
        before=_connected.acquire,
        after_in_parent=_connected.release,
        after_in_child=_connected.release,
    )
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        # Under a supervisor, Ctrl-C is the supervisor's to act on.
        worker_ready.connect(lambda **_: signal.signal(signal.SIGINT, signal.SIG_IGN), weak=False)
    app.steps["consumer"].add(Beating)
    worker = app.Worker(
        concurrency=processes,
        pool_cls="prefork",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    worker.start()
    return int(worker.exitcode or 0)


def _beat_until(stopped: threading.Event, slots: int) -> None:
    while True:
        with _connected:
            if stopped.is_set():
                return
            try:
                heartbeats.beat(Heartbeat.Kind.WORKER, slots)
            except Error:
                logger.warning("The database is not answering")
            connection.close()
        stopped.wait(heartbeats.EVERY_SECONDS)
