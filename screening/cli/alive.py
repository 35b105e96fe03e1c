"""`sightline alive`."""

import click

from screening.cli.setup import start_django


@click.command()
@click.argument("kind", type=click.Choice(["worker", "sweeper"]))
def command(kind: str) -> None:
    """Exit with status 0 if a worker, or a sweeper, is at work on this machine."""
    start_django()
    from django.db import Error

    from screening.service import heartbeats

    try:
        found = (heartbeats.alive() & heartbeats.on_this_machine()).filter(kind=kind).exists()
    except Error as error:
        raise click.ClickException(f"The database cannot be opened: {error}") from error
    if not found:
        raise click.ClickException(f"No {kind} is at work on this machine.")
