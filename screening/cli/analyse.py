"""`sightline analyse`."""

import json
import sys
from pathlib import Path

import click

from analysis import pipeline
from screening.cli import options


@click.command()
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(readable=False, path_type=Path),
)
@options.engine
@options.model
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write DIR/<stem>/overlay.jpg and the probability maps.",
)
@options.jobs
def command(
    paths: tuple[Path, ...], engine: str, model: Path | None, out: Path | None, jobs: int | None
) -> None:
    """Analyse photographs, or folders of them, and print one line of JSON for each.

    No database is needed. A file that cannot be read gets a line with `error` set, the rest go on,
    and the exit status is 1.
    """
    pipeline.use_one_thread()
    from analysis.batch import BatchError
    from analysis.files import analyse_files, find_photographs

    files = find_photographs(paths, out)
    if not files:
        raise click.ClickException(f"There are no photographs in {', '.join(map(str, paths))}.")
    failures = 0
    try:
        pipeline.check(engine, model)
        if out:
            out.mkdir(parents=True, exist_ok=True)
        for line in analyse_files(files, engine=engine, model=model, out=out, jobs=jobs):
            failures += line["error"] is not None
            click.echo(json.dumps(line))
    except BrokenPipeError:
        raise  # click ends quietly when the reader has had enough
    except (pipeline.EngineError, BatchError, OSError) as error:
        raise click.ClickException(str(error)) from error
    if failures:
        click.echo(f"{failures} of {len(files)} files could not be analysed.", err=True)
        sys.exit(1)
