"""What a real worker costs: its memory over a long run, and its processor time alone and paired."""

import statistics
import time
from contextlib import contextmanager
from itertools import count
from unittest import mock

import click
import psutil

from tests.faults.pictures import picture
from tests.faults.stacks import look_into
from tests.stack.service import Programme

MOST_GROWTH = 0.05
MOST_SLOWING = 0.10
_WARM_UP = 3  # photographs for each process, which loads the weights with its first
_numbers = count()


def memory(folder, images, side):
    """Resident memory of one analysing process, after each tenth of the photographs."""
    sizes, step = [], max(1, images // 10)
    with Programme(folder) as programme:
        _open(programme)
        worker = _start(programme, 1)
        (process,) = worker.children()
        click.echo("| Photographs | Memory |\n|---|---|")
        for done in range(step, images + 1, step):
            _queue(step, side)
            sizes.append(statistics.median(_sampled(lambda: _own_bytes(process))) / 2**20)
            click.echo(f"| {done} | {sizes[-1]:.0f} MB |")
    growth = max(sizes[1:]) / sizes[1] - 1
    click.echo(f"\nGrowth after the second tenth: {growth:.1%}, in one process. {_engine()}")
    return [f"Memory grew by {growth:.1%}"] if growth > MOST_GROWTH else []


def scaling(folder, images, side):
    """Runs go one, two, two, one, so that a drift in the machine's speed favours neither."""
    spent = {1: 0.0, 2: 0.0}
    with Programme(folder) as programme:
        _open(programme)
        empty = _database_bytes()
        for processes in (1, 2, 2, 1):
            worker = _start(programme, processes)
            while min(each.cpu_times().user for each in worker.children()) < 1:
                _queue(_WARM_UP * processes, side)
                _sampled(time.monotonic)
            family = [worker, *worker.children()]
            with _jobs_held_back():
                _queue(images // 4, side)
                spent[processes] -= _processor_time(family)
            _sampled(time.monotonic)
            spent[processes] += _processor_time(family)
            worker.terminate()
            worker.wait()
    one, two = (seconds / (images // 4 * 2) for seconds in spent.values())
    click.echo(f"Processor time per photograph: {one:.3f} s with one worker, {two:.3f} s with two")
    click.echo(f"Ratio: {two / one:.3f}. {_engine()}")
    _report_storage(folder / "data" / "files", empty)
    return [f"Two workers cost {two / one - 1:.0%} more"] if two > one * (1 + MOST_SLOWING) else []


def _open(programme):
    look_into(programme)
    from screening.service import broker

    broker.recreate()


def _own_bytes(process):
    """Less the libraries' pages, which the kernel may drop at any time, and so hide a leak."""
    used = process.memory_info()
    return used.rss - getattr(used, "shared", 0)


def _start(programme, processes):
    worker = psutil.Process(programme.start("worker", "--workers", str(processes)).pid)
    programme.wait_for(lambda: len(worker.children()) == processes, "the worker")
    return worker


def _queue(photographs, side):
    from django.core.files.base import ContentFile

    from screening.accounts.models import Site
    from screening.patients.models import Patient
    from screening.processing.identity import Claim
    from screening.processing.upload import Arrival, accept

    details = {"family_name": "Fictional", "date_of_birth": "1960-02-03"}
    details["site"] = Site.objects.default()
    for _ in range(photographs):
        number = next(_numbers)
        patient = Patient.objects.get_or_create(identifier=f"F{number // 2}", defaults=details)[0]
        file = ContentFile(picture(number, side), f"{number}.jpg")
        accept(Arrival(file, "api", patient=patient, claim=Claim(eye="RL"[number % 2])))


@contextmanager
def _jobs_held_back():
    """The workers get them all at once, so that none of the time measured is spent idle."""
    from screening.processing import jobs

    with mock.patch.object(jobs, "queue") as held:
        yield
    for call in held.call_args_list:
        jobs.queue(*call.args)


def _sampled(measure):
    """Take a measure twice a second until every photograph has its result."""
    from screening.processing import jobs
    from screening.processing.models import Job, JobState

    samples = [measure()]
    while Job.objects.filter(finished_at=None).exists():
        jobs.sweep()
        time.sleep(0.5)
        samples.append(measure())
    if Job.objects.filter(state=JobState.FAILED).exists():
        raise click.ClickException("An analysis failed, so the figures would mean nothing.")
    return samples


def _processor_time(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _engine():
    from screening.processing.models import Analysis

    return f"Engine: {Analysis.objects.values_list('engine', flat=True).first()}"


def _database_bytes():
    from django.db import connection

    used = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return connection.cursor().execute(used).fetchone()[0]


def _report_storage(files, empty):
    photographs = next(_numbers)
    rows = _database_bytes() - empty
    click.echo(f"Stored per photograph in the database: {rows / photographs / 1000:.0f} kB")
    for kind in ("originals", "layers", "cache"):
        size = sum(path.stat().st_size for path in (files / kind).rglob("*") if path.is_file())
        click.echo(f"Stored per photograph in {kind}/: {size / photographs / 1000:.0f} kB")
