"""`sightline evaluate`."""

import json
import sys
from pathlib import Path
from typing import Literal

import click

from analysis import pipeline
from screening.cli import options


@click.command()
@options.folders
@options.engine
@options.model
@click.option(
    "--split",
    default="test",
    show_default=True,
    help="The split to score, or `all`. A folder without splits is scored whole.",
)
@options.parity
@click.option(
    "--limit", type=click.IntRange(min=1), help="Score only this many photographs of each folder."
)
@click.option("--stress", is_flag=True, help="Also try altered, spoiled and non-retinal pictures.")
@click.option(
    "--stress-limit",
    type=click.IntRange(min=1),
    default=50,
    show_default=True,
    help="Photographs of each folder to alter and spoil.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="evaluation",
    show_default=True,
    help="The folder for report.html, figures.json and results.jsonl.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@options.jobs
def command(
    folders: tuple[Path, ...],
    engine: str,
    model: Path | None,
    split: str,
    parity: Literal["odd", "even"] | None,
    limit: int | None,
    stress: bool,
    stress_limit: int,
    out: Path,
    as_json: bool,
    jobs: int | None,
) -> None:
    """Score an engine on labelled folders.

    Each FOLDER holds labels.csv, with a `file` column, the pictures in images/ and any tracings in
    masks/<kind>/. Every figure that the labels allow is given. A file that cannot be read counts as
    unknown, and makes the exit status 1.
    """
    pipeline.use_one_thread()
    from analysis.batch import BatchError
    from analysis.evaluation.accuracy import report
    from analysis.evaluation.accuracy.cases import Engine
    from analysis.evaluation.accuracy.run import evaluate
    from analysis.evaluation.folders import FolderError, read_folders

    try:
        examples = read_folders(folders, None if split.casefold() == "all" else split, parity)
        pipeline.check(engine, model)
        out.mkdir(parents=True, exist_ok=True)
        evaluation = evaluate(
            Engine(engine, model), examples, limit=limit, stressed=stress * stress_limit, jobs=jobs
        )
        report.write(evaluation, out)
    except (FolderError, pipeline.EngineError, BatchError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(
        json.dumps(evaluation.as_json()) if as_json else "\n".join(report.summary(evaluation))
    )
    click.echo(f"Report: {out / 'report.html'}", err=True)
    for file, cause in evaluation.unreadable.items():
        click.echo(f"{file}: {cause}", err=True)
    sys.exit(1 if evaluation.unreadable else 0)
