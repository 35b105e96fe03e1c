"""The `sightline` command, with the three faults that cannot be caused from outside a process."""

import hashlib
import os
import signal
import time
from pathlib import Path

from analysis import pipeline
from screening.cli import main

DEADLY, TWICE = b"kills-its-worker", b"delivered-twice"
SIGHTINGS, STAY_DOWN = "sightings", "stay-down"

_load = pipeline.load


def _rigged_load(source, **options):
    if isinstance(source, bytes) and (DEADLY in source or TWICE in source):
        sha256 = hashlib.sha256(source).hexdigest()
        with Path(SIGHTINGS).open("a") as sightings:
            print(sha256, file=sightings)
        if DEADLY in source:
            os.kill(os.getpid(), signal.SIGKILL)
        elif _times_seen(sha256) == 1:
            _deliver_again(sha256)
    return _load(source, **options)


def _times_seen(sha256):
    return Path(SIGHTINGS).read_text().count(sha256)


def _deliver_again(sha256):
    """Hand this job to a second worker too, and go on with it once that one has begun."""
    from screening.processing import jobs
    from screening.processing.models import Job, JobState

    Job.objects.filter(photograph__sha256=sha256).update(state=JobState.QUEUED)
    jobs.ring()
    jobs.ring()
    deadline = time.monotonic() + 10
    while _times_seen(sha256) == 1 and time.monotonic() < deadline:
        time.sleep(0.05)


def _wait_while_held_down():
    while Path(STAY_DOWN).exists():
        time.sleep(0.05)


if __name__ == "__main__":
    pipeline.load = _rigged_load
    _wait_while_held_down()
    os.register_at_fork(after_in_child=_wait_while_held_down)
    main()
