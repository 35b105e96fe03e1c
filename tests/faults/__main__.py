"""`scripts/faults`."""

import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import click

from analysis.pipeline import use_one_thread
from tests.faults import ordeal, stacks, workers
from tests.faults.pictures import SMALL

_IN_NAMESPACE = "FAULTS_OWN_MOUNTS"


def _size(name, default, least, help):
    kind = click.IntRange(min=least)
    return click.option(name, type=kind, default=default, show_default=True, help=help)


_side = _size("--side", SMALL, 256, "Each photograph's width and height.")


@click.group()
def main():
    """Each run starts its own servers on loopback, and exits with 1 if a promise is broken."""
    use_one_thread()
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@main.command()
@click.argument("stack", type=click.Choice(["embedded", "production"]))
@_size("--images", 2000, 1, "Photographs to send.")
@_size("--faults", 200, 1, "Faults to inject.")
@_size("--minutes", 600, 1, "After this long, inject no more and check what was done.")
@_size("--seed", 0, 0, "Decides the order and timing of the faults.")
def inject(stack, images, faults, minutes, seed):
    """Inject faults while photographs arrive and graders submit."""
    if stack == "embedded" and _IN_NAMESPACE not in os.environ:
        os.environ[_IN_NAMESPACE] = "1"  # The disk that fills up is mounted for this run alone.
        os.execvp("unshare", ["unshare", "--mount", "--map-root-user", *sys.orig_argv])

    def run(folder):
        with getattr(stacks, stack)(folder) as running:
            return ordeal.run(running, images, faults, seed, minutes)

    _judge(run)


@main.command()
@_size("--images", 5000, 20, "Photographs to analyse.")
@_side
def memory(images, side):
    """Follow one worker's memory."""
    _judge(lambda folder: workers.memory(folder, images, side))


@main.command()
@_size("--images", 200, 8, "Photographs to time, half with one worker and half with two.")
@_side
def scaling(images, side):
    """Compare processor time per photograph with one worker and with two."""
    _judge(lambda folder: workers.scaling(folder, images, side))


def _judge(run):
    folder = Path(tempfile.mkdtemp(prefix="sightline-faults-"))
    click.echo(f"The log is {folder / 'log'}, and is kept if the run fails.", err=True)
    if broken := run(folder):
        raise click.ClickException("\n".join([f"{len(broken)} promises were broken:", *broken]))
    shutil.rmtree(folder)
    click.echo("Every promise was kept.")


main(prog_name="scripts/faults")
