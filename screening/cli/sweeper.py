"""`sightline sweeper`."""

import click

from screening.cli.setup import open_programme


@click.command()
def command() -> None:
    """Run the sweeper alone. It takes back lost jobs and does everything that has a schedule."""
    open_programme()
    from screening.service.sweeper import announce_start

    announce_start()
    sweep()


def sweep() -> None:
    from screening.service import sweeper

    sweeper.run()
