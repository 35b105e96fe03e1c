"""`sightline import-register`."""

import gc
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from screening.cli.setup import open_programme
from screening.cli.sites import site_named

if TYPE_CHECKING:
    from screening.patients.register.plan import Plan
    from screening.patients.register.sheet import Sheet

_MOST_LISTED = 200


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--site", "code", help="The code of the site for new people. Default: the first.")
@click.option("--clinic", default="", help="Reconcile: the file is this clinic's whole list.")
@click.option(
    "--dates",
    type=click.Choice(["day-first", "month-first"], case_sensitive=False),
    help="Needed only when the file cannot settle it.",
)
@click.option("--encoding", help="Needed only when the file cannot settle it: cp1250, say.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="HEADING=NAME",
    help="Take a heading as this column of the export; with no NAME, leave it out.",
)
@click.option("--skip-refused", is_flag=True, help="Import the other rows if some are refused.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
def command(
    file: BinaryIO,
    code: str | None,
    clinic: str,
    dates: str | None,
    encoding: str | None,
    columns: tuple[str, ...],
    skip_refused: bool,
    dry_run: bool,
) -> None:
    """Add and update people from a CSV or XLSX file, whole or not at all.

    Nobody is removed, and an empty cell never blanks what the register holds.
    """
    open_programme()
    from screening.patients.models import RegisterImport
    from screening.patients.register.importing import apply_plan
    from screening.patients.register.plan import Plan, usual_spelling
    from screening.patients.register.sheet import OrderUnsettled, Sheet
    from screening.tables.dates import Order
    from screening.tables.reading import MAX_BYTES, TableError

    # Rows hold no cycles, and looking for some is a quarter of the time spent reading them.
    gc.set_threshold(200_000)
    site = site_named(code)
    plan = Plan(site, clinic=usual_spelling(clinic, site))
    try:
        sheet = Sheet.read(file.read(MAX_BYTES + 1), encoding)
        steps = plan.compare(sheet, _mapping(sheet, columns), Order(dates) if dates else None)
        _show_progress(steps, len(sheet.rows), "Comparing")
        del sheet, steps
        _list_remarks(plan)
        if plan.refused and not skip_refused:
            raise TableError(
                f"Nothing was imported. Rows refused: {len(plan.refused)}. "
                "Mend them, or add --skip-refused."
            )
        if not dry_run:
            upload = RegisterImport(
                site=site, file_name=Path(getattr(file, "name", "-")).name[:255]
            )
            steps = apply_plan(plan, upload, skip_refused=skip_refused)
            _show_progress(steps, len(plan.added) + len(plan.changed), "Importing")
    except OrderUnsettled as error:
        raise click.ClickException(f"{error} Add --dates day-first or month-first.") from error
    except TableError as error:
        raise click.ClickException(str(error)) from error
    summary = "{added} added, {changed} changed, {unchanged} left alone, {refused} refused"
    summary += ", {absent} missing from the list." if plan.clinic else "."
    click.echo(("Dry run, nothing saved: " if dry_run else "") + summary.format(**plan.counts))


def _mapping(sheet: "Sheet", columns: tuple[str, ...]) -> list[str]:
    from screening.patients.register.columns import BY_NAME

    mapping, headings = sheet.guess_mapping(), [cell.casefold() for cell in sheet.header.cells]
    for choice in columns:
        heading, _equals, name = (part.strip().casefold() for part in choice.rpartition("="))
        if heading not in headings:
            raise click.ClickException(f"--column {choice}: the file has no such heading.")
        if name and name not in BY_NAME:
            raise click.ClickException(f"--column {choice}: use one of {', '.join(BY_NAME)}.")
        mapping = ["" if other == name != "address" else other for other in mapping]
        mapping[headings.index(heading)] = name
    pairs = zip(sheet.header.cells, mapping, strict=True)
    if unused := [heading for heading, name in pairs if heading and not name]:
        click.echo(f"Columns left out: {', '.join(unused)}"[:500], err=True)
    return mapping


def _show_progress(steps: Iterator[int], total: int, label: str) -> None:
    from tqdm import tqdm

    with tqdm(total=total, desc=label, unit=" rows", delay=1, leave=False) as bar:
        for done in steps:
            bar.update(done - bar.n)


def _list_remarks(plan: "Plan") -> None:
    for word, remarks in (("left alone", plan.notes), ("refused", plan.refused)):
        for remark in remarks[:_MOST_LISTED]:
            click.echo(f"Row {remark.row}, {word}: {remark.text}", err=True)
        if len(remarks) > _MOST_LISTED:
            click.echo(f"…and {len(remarks) - _MOST_LISTED} more {word}.", err=True)
    if plan.kept_values:
        click.echo(f"Empty cells where the register keeps its value: {plan.kept_values}.", err=True)
