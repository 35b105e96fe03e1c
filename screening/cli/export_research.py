"""`sightline export-research`."""

from datetime import datetime
from pathlib import Path

import click

from screening.cli import options
from screening.cli.setup import open_programme
from screening.cli.sites import site_named

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--from", "first", type=_DAY, help="The first day of the visits.")
@click.option("--to", "last", type=_DAY, help="The last day of the visits.")
@click.option("--site", "code", help="A site's code. Default: every site.")
@click.option("--camera", help="A camera's name. Default: every camera.")
@options.jobs
def command(
    folder: Path,
    first: datetime | None,
    last: datetime | None,
    code: str | None,
    camera: str | None,
    jobs: int | None,
) -> None:
    """Write graded photographs without identity into FOLDER, for `evaluate` and `train`."""
    if folder.exists() and any(folder.iterdir()):
        raise click.ClickException(f"{folder} is not empty. Name a new folder.")
    open_programme()
    from tqdm import tqdm

    from analysis.batch import cores
    from screening.integrations.research import labels
    from screening.integrations.research.export import Export

    site = site_named(code) if code else None
    photographs = labels.graded(first and first.date(), last and last.date(), site)
    if camera:
        photographs = photographs.filter(camera__name__iexact=camera)
    if not (count := photographs.count()):
        raise click.ClickException("No photograph with a grader's final grade matches.")
    export = Export(photographs, None, jobs or cores())
    try:
        (folder / "images").mkdir(parents=True)
        for name, pieces in tqdm(export.files(), total=count + 2, unit="file", disable=None):
            with (folder / name).open("wb") as file:
                file.writelines(pieces)
    except OSError as error:
        raise click.ClickException(f"The export stopped, and has no labels: {error}") from error
    click.echo(f"Wrote {export.written} photographs to {folder}.")
    for cause, number in export.left_out.items():
        click.echo(f"Left out {number}: {cause}.")
