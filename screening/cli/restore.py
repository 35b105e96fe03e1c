"""`sightline restore`."""

from pathlib import Path

import click

from screening.cli.refusals import explained
from screening.cli.setup import start_django


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--check", "only_check", is_flag=True, help="Verify the backup, and restore nothing.")
def command(folder: Path, only_check: bool) -> None:
    """Verify the backup in FOLDER, and put it into an empty programme.

    It goes wherever SIGHTLINE_DATA, DATABASE_URL and SIGHTLINE_S3_BUCKET point, so this also moves
    a programme between SQLite and PostgreSQL, and between a disk and a bucket.
    """
    start_django()
    from screening.config.schema import SchemaError
    from screening.operations.archive.manifest import BackupError
    from screening.operations.archive.restore import check, restore

    with explained(BackupError, SchemaError):
        manifest = (check if only_check else restore)(folder)
    size = f"{manifest.rows:,} rows and {manifest.files:,} files, as of {manifest.made_at}"
    click.echo(f"The backup is whole: {size}." if only_check else f"Restored {size}.")
    for name in manifest.lost:
        click.echo(f"Already missing or damaged when it was backed up: {name}", err=True)
