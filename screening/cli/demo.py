"""`sightline demo`."""

import os
import shlex
from pathlib import Path

import click

from screening.cli.setup import open_programme


@click.command()
@click.option(
    "--images",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Use photographs from this folder, in place of simulated ones.",
)
def command(images: Path | None) -> None:
    """Fill an empty data folder with a fictional programme, and print a sign-in for each role.

    The folder is SIGHTLINE_DATA, or without it ~/.sightline-demo.
    """
    os.environ["SIGHTLINE_DATA"] = os.environ.get("SIGHTLINE_DATA") or "~/.sightline-demo"
    open_programme()
    from django.conf import settings

    from screening.demo import filling

    folder, sign_ins = settings.DATA_DIR, settings.DATA_DIR / "demo.txt"
    if filling.is_empty():
        _fill(images)
    elif not sign_ins.exists():
        raise click.ClickException(
            f"The programme in {folder} is in use. Set SIGHTLINE_DATA to an empty folder,"
            " and leave DATABASE_URL unset."
        )
    elif images:
        click.echo(f"The demo is already made. To use {images}, delete {folder} first.", err=True)
    click.echo(sign_ins.read_text())
    click.echo(f"To start it: SIGHTLINE_DATA={shlex.quote(str(folder))} sightline serve")


def _fill(images: Path | None) -> None:
    from analysis.batch import BatchError
    from analysis.evaluation.folders import FolderError
    from analysis.pipeline import EngineError
    from screening.demo import filling, pictures
    from screening.processing import engine

    try:
        engine.check()
        pool = pictures.from_folder(images) if images else pictures.simulated()
    except (BatchError, EngineError, FolderError, pictures.NoPictures) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Writing two years of history for {filling.PEOPLE:,} people…", err=True)
    filling.fill(pool)
