"""`sightline retention`."""

import click

from screening.cli.refusals import explained
from screening.cli.setup import open_programme


@click.command()
@click.option("--years", type=click.IntRange(1, 100), required=True, help="How long you keep them.")
@click.option(
    "--erase", "count", type=int, metavar="N", help="Erase them. N is how many are listed."
)
def command(years: int, count: int | None) -> None:
    """List the people who died or moved away over so many years ago, or erase them."""
    open_programme()
    from screening.audit.log import record_looks
    from screening.operations.people import erasure, retention

    if count is not None:
        with explained():
            click.echo(f"Records erased: {retention.erase_expired(years, count=count, by=None):,}.")
            erasure.delete_files()
        return
    people = list(retention.expired(years).values_list("pk", "identifier", "status"))
    record_looks(None, "retention.listed", [pk for pk, *_ in people])
    for _, identifier, status in people:
        click.echo(f"{identifier}\t{status}")
    advice = f" To erase them for good, add: --erase {len(people)}" if people else ""
    click.echo(f"Records past that period: {len(people)}.{advice}", err=True)
