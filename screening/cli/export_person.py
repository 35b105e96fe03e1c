"""`sightline export-person`."""

from pathlib import Path

import click

from screening.cli.refusals import explained, person_with
from screening.cli.setup import open_programme


@click.command()
@click.argument("patient_id")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(patient_id: str, file: Path) -> None:
    """Write everything held on one person to the new ZIP archive FILE."""
    open_programme()
    from screening.operations.people import export
    from screening.tables.zipping import zipped

    patient = person_with(patient_id)
    with explained(), file.open("xb") as archive:
        archive.writelines(zipped(export.files(patient, None)))
    click.echo(f"Wrote {file}. Open record.html in it.")
