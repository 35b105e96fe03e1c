"""`sightline worker`."""

import os
import sys

import click

from screening.cli.setup import open_programme

EXIT_NO_ENGINE = 78  # EX_CONFIG

processes_option = click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=min(os.cpu_count() or 1, 4),
    envvar="SIGHTLINE_WORKERS",
    show_default="one per core, up to 4",
    show_envvar=True,
    help="Photographs analysed at once, on one core each.",
)


@click.command()
@processes_option
def command(workers: int) -> None:
    """Run a Celery worker alone. Any number may run, on any machine that reaches the data."""
    limit_threads()
    open_programme()
    work(workers)


def limit_threads() -> None:
    """NumPy's thread pools size themselves on import, and do not survive a fork."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"


def work(processes: int) -> None:
    from analysis import pipeline
    from screening.processing import engine
    from screening.service import worker

    pipeline.use_one_thread()
    try:
        pipeline.check(*engine.locate())
    except pipeline.EngineError as error:
        click.echo(f"Error: The worker cannot start. {error}", err=True)
        sys.exit(EXIT_NO_ENGINE)
    sys.exit(worker.run(processes))
