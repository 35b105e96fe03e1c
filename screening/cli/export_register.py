"""`sightline export-register`."""

import click

from screening.cli.setup import open_programme
from screening.cli.sites import site_named


@click.command()
@click.option("--site", "code", help="Only the site with this code. Default: every site.")
def command(code: str | None) -> None:
    """Write the register to standard output as UTF-8 CSV, which import-register reads back."""
    open_programme()
    from screening.patients.register.exporting import HEADER, export_rows
    from screening.tables.writing import csv_chunks

    rows = export_rows(None, **({"site": site_named(code)} if code else {}))
    for chunk in csv_chunks(HEADER, rows):
        click.echo(chunk.encode(), nl=False)
