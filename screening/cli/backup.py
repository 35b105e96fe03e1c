"""`sightline backup`."""

from pathlib import Path

import click

from screening.cli.refusals import explained, require_a_programme
from screening.cli.setup import open_programme


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--link-to",
    "earlier",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="An earlier backup on the same disk. Files that it holds are linked, and not copied.",
)
def command(folder: Path, earlier: Path | None) -> None:
    """Copy the database and the files into the new FOLDER. The service may be running."""
    open_programme()
    require_a_programme()
    from screening.operations.archive.backup import back_up
    from screening.operations.archive.manifest import KEY, BackupError

    with explained(BackupError):
        manifest = back_up(folder, earlier)
    click.echo(f"Backed up {manifest.rows:,} rows and {manifest.files:,} files to {folder}.")
    if not (folder / KEY).exists():
        click.echo("It does not hold SIGHTLINE_SECRET_KEY, which a restore needs. Keep that too.")
    if manifest.lost:
        raise click.ClickException(
            f"The backup can be restored, but {len(manifest.lost):,} of the programme's files were"
            " already missing or damaged. Keep your earlier backups, and run: sightline verify"
        )
