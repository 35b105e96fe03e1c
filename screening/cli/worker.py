"""`sightline worker`."""

import sys

import click

from analysis.batch import cores
from screening.cli.setup import open_programme

EXIT_NO_ENGINE = 78  # EX_CONFIG

processes_option = click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=min(cores(), 4),
    envvar="SIGHTLINE_WORKERS",
    show_default="one per core, up to 4",
    show_envvar=True,
    help="Photographs analysed at once, on one core each.",
)


@click.command()
@processes_option
def command(workers: int) -> None:
    """Run a Celery worker alone. Any number may run, on any machine that reaches the data."""
    open_programme()
    _require_the_programmes_key_and_files()
    work(workers)


def work(processes: int) -> None:
    from analysis import pipeline
    from screening.processing import engine
    from screening.service import worker

    pipeline.use_one_thread()
    try:
        engine.check()
    except pipeline.EngineError as error:
        click.echo(f"Error: The worker cannot start. {error}", err=True)
        sys.exit(EXIT_NO_ENGINE)
    sys.exit(worker.run(processes))


def _require_the_programmes_key_and_files() -> None:
    """On a machine that has only the database, a worker would fail every job that it took."""
    from screening.audit import signing
    from screening.audit.models import Entry
    from screening.processing import outages

    entries = Entry.objects.order_by("-pk")[:5]
    if entries and not any(signing.is_signed(signing.content(e), e.signature) for e in entries):
        raise click.ClickException(
            "The worker cannot start. SIGHTLINE_SECRET_KEY is not the one that this programme uses."
        )
    if not outages.originals_are_there():
        raise click.ClickException(
            "The worker cannot start. It cannot find the programme's photographs: give it the web "
            "server's SIGHTLINE_S3_BUCKET, or share its SIGHTLINE_DATA folder."
        )
