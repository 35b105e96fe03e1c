"""One run: photographs and grades arrive while faults are injected, and then all is checked."""

import os
import statistics
import time
from collections import defaultdict
from random import Random

import click

from tests.faults import rigged
from tests.faults.injection import Injector
from tests.faults.stacks import look_into
from tests.faults.traffic import Traffic
from tests.stack.servers import wait_for

RESUME_WITHIN = 60


def run(stack, images, faults, seed, minutes):
    """Print the figures, and return the promises that were broken."""
    look_into(stack.programme)
    from django.db import connection

    traffic, random, started = Traffic(stack.programme.url), Random(seed), time.monotonic()
    connection.close()  # or SQLite would never have to recover its log
    stack.start()
    traffic.start()
    injector = Injector(stack, traffic, random)
    resumed = _inject(injector, images, faults, started + 60 * minutes)
    traffic.catch_up()
    _drain()
    traffic.stop()
    _drain()
    stack.stop()
    verified = stack.programme.run("verify", "--grace", "0")
    _report(injector, resumed, verified, time.monotonic() - started)
    return list(_broken(injector, resumed, verified))


def _inject(injector, images, faults, deadline):
    """Seconds, by kind, from each fault's end until a new photograph is settled and all is well."""
    traffic, random = injector.traffic, injector.random
    resumed, waiting = defaultdict(list), []
    for number in range(1, faults + 1):
        if time.monotonic() > deadline:
            break
        traffic.catch_up()  # or the last photographs would meet no fault
        waiting = waiting or random.sample(list(injector.kinds), len(injector.kinds))
        kind, traffic.allowed = waiting.pop(), images * number // faults
        time.sleep(random.uniform(0.1, 1))
        injector.kinds[kind]()
        ended, probe = time.monotonic(), traffic.send()
        wait_for(lambda sent=probe: traffic.is_settled(sent), f"work after: {kind}", 600)
        injector.stack.wait_until_healthy()
        resumed[kind].append(time.monotonic() - ended)
        done = f"{len(traffic.images)} images, {len(traffic.grades)} grades"
        done += f", load {os.getloadavg()[0]:.0f}, at {time.strftime('%T', time.gmtime())}"
        click.echo(f"{number}. {kind}: resumed in {resumed[kind][-1]:.1f} s ({done})", err=True)
    return resumed


def _drain():
    """Wait for as long as jobs keep being settled."""
    from screening.processing.models import Job

    waiting = Job.objects.filter(finished_at=None)
    left, changed = None, time.monotonic()
    while (now := waiting.count()) and time.monotonic() - changed < 2 * RESUME_WITHIN:
        left, changed = now, changed if now == left else time.monotonic()
        time.sleep(1)


def _broken(injector, resumed, verified):
    from tests.faults import promises

    traffic, seen = injector.traffic, injector.stack.programme.folder / rigged.SIGHTINGS
    yield from injector.broken
    yield from dict.fromkeys(traffic.surprises)
    yield from promises.images_are_settled(
        traffic.images, seen.read_text() if seen.exists() else ""
    )
    yield from promises.grades_are_kept(traffic.grades)
    for kind, seconds in resumed.items():
        if max(seconds) > RESUME_WITHIN:
            yield f"Work took {max(seconds):.0f} s to resume after: {kind}"
    if verified.returncode:
        yield f"`sightline verify` is not clean: {verified.stderr[-500:]}"


def _report(injector, resumed, verified, seconds):
    from screening.imaging.models import Photograph, State
    from screening.processing.models import Analysis

    traffic = injector.traffic
    click.echo("| Fault | Times | Resumed in: median | Longest |\n|---|---|---|---|")
    every = [each for times in resumed.values() for each in times]
    for kind, times in [*((k, resumed[k]) for k in injector.kinds), ("All", every)]:
        if times:
            middle = statistics.median(times)
            click.echo(f"| {kind} | {len(times)} | {middle:.1f} s | {max(times):.1f} s |")
    figures = {
        "Images acknowledged": len(traffic.images),
        "With one result": Analysis.objects.count(),
        "Marked as failed, for a person": Photograph.objects.filter(state=State.FAILED).count(),
        "Images that kill their worker": sum(s.mark == rigged.DEADLY for s in traffic.images),
        "Grades acknowledged": len(traffic.grades),
        "Uploads refused with the cause": injector.refusals,
        "Losses that /healthz was checked to report": injector.truths.total(),
        "Answers to requests": dict(traffic.answers),
        "Engine": ", ".join(Analysis.objects.values_list("engine", flat=True).distinct()),
        "Minutes": round(seconds / 60, 1),
        "Load average, last 15 minutes": round(os.getloadavg()[2], 1),
    }
    click.echo("\n" + "\n".join(f"{name}: {value}" for name, value in figures.items()))
    click.echo(verified.stdout)
