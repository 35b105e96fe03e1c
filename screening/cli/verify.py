"""`sightline verify`."""

from datetime import timedelta
from pathlib import Path

import click

from screening.cli.refusals import explained, require_a_programme
from screening.cli.setup import open_programme


@click.command()
@click.option(
    "--grace",
    type=click.IntRange(0, 10**6),
    default=60,
    show_default=True,
    help="Minutes for which a new file may lack its row. Use 0 only while the service is stopped.",
)
@click.option(
    "--move-orphans",
    "aside",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="Move files that no row names into this folder, and delete unfinished writes.",
)
def command(grace: int, aside: Path | None) -> None:
    """Re-hash the originals, find missing and orphaned files, and check the audit log."""
    open_programme()
    require_a_programme()
    from screening.operations.integrity import verify

    with explained():
        found = verify(timedelta(minutes=grace), aside)
    for fault in found.faults:
        click.echo(fault)
    if aside:
        click.echo(f"Orphans moved to {aside}: {len(found.orphans):,}.")
    if found.leftovers:
        fate = "deleted" if aside else "harmless"
        click.echo(f"Unfinished writes of stopped processes, {fate}: {len(found.leftovers):,}.")
    if found.faults:
        raise click.ClickException(
            f"Files checked: {found.files:,}. Faults: {len(found.faults):,}."
        )
    click.echo(f"Clean: {found.files:,} files, the database and the audit log.")
