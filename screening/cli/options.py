"""Arguments and options that the commands for photographs share."""

from pathlib import Path

import click

from analysis import pipeline

folders = click.argument(
    "folders",
    metavar="FOLDER...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
engine = click.option(
    "--engine",
    type=click.Choice(pipeline.ENGINES),
    default=pipeline.DEFAULT_ENGINE,
    show_default=True,
)
model = click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A weights file for that engine, in place of the shipped one.",
)
jobs = click.option(
    "--jobs", type=click.IntRange(min=1), help="Processes. Default: one for each core."
)
parity = click.option(
    "--parity", type=click.Choice(["odd", "even"]), help="Only odd or even patient numbers."
)
