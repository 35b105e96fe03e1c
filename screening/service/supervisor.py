"""Keeps child processes running, and takes them all down with it."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.process import BaseProcess

from django.db import connections
from setproctitle import setproctitle

from screening.service import heartbeats

logger = logging.getLogger(__name__)

_TICK = 0.1
_LONGEST_PAUSE = 20
# A child that ran this long before failing is not stuck in a loop of failures.
_SETTLED = 30


@dataclass
class Child:
    name: str
    run: Callable[[], object]
    grace: float = 6
    """Seconds that it is given to finish what it is doing, when the service stops."""
    process: BaseProcess | None = None
    start_at: float = 0
    pause: float = 0


def supervise(children: list[Child]) -> None:
    """Return after SIGINT, SIGTERM or SIGHUP, once every child has stopped."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda received, _frame: signals.append(received))
    try:
        while not signals:
            for child in children:
                _tend(child)
            time.sleep(_TICK)
    finally:
        _stop([(child.process, child.grace) for child in children if child.process])


def _tend(child: Child) -> None:
    now = time.monotonic()
    if child.process is None:
        if now >= child.start_at:
            # Forking spares each child the second or so that loading Django takes.
            connections.close_all()
            fork = multiprocessing.get_context("fork")
            child.process = fork.Process(target=_live, args=(child, os.getpid()), name=child.name)
            child.process.start()
    elif (status := child.process.exitcode) is not None:
        looping = status > 0 and now - child.start_at < _SETTLED
        child.pause = min(2 * child.pause + 1, _LONGEST_PAUSE) if looping else 0.5
        message = "The %s stopped with status %s, and starts again in %s s"
        logger.error(message, child.name, status, child.pause)
        heartbeats.withdraw(child.process.pid or 0)
        child.process.close()
        child.process, child.start_at = None, now + child.pause


def _live(child: Child, supervisor: int) -> None:
    setproctitle(f"sightline {child.name}")
    # Ctrl-C reaches every process of the terminal. The supervisor passes it on as SIGTERM.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with, args=(supervisor,), daemon=True).start()
    child.run()


def _die_with(supervisor: int) -> None:
    """An orphan would hold the port against the next start. Nothing is lost by a kill."""
    while os.getppid() == supervisor:
        time.sleep(2 * _TICK)
    os.kill(os.getpid(), signal.SIGKILL)


def _stop(running: list[tuple[BaseProcess, float]]) -> None:
    asked = time.monotonic()
    for process, grace in running:
        if grace:
            process.terminate()
    for process, grace in running:
        process.join(max(0, asked + grace - time.monotonic()))
        process.kill()
        process.join()
        heartbeats.withdraw(process.pid or 0)
