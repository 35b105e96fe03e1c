"""`sightline alive`."""

from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException

import click

from screening.cli.setup import start_django


@click.command()
@click.argument("part", type=click.Choice(["web", "worker", "sweeper"]))
@click.option("--port", default=8000, envvar="SIGHTLINE_PORT", help="The web server's.")
def command(part: str, port: int) -> None:
    """Exit with status 0 if that part is at work on this machine. It suits a container's check."""
    if not (_answers(port) if part == "web" else _beats(part)):
        raise click.ClickException(f"The {part} is not at work on this machine.")


def _answers(port: int) -> bool:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as web:
            web.request("GET", "/healthz?only=web")
            return web.getresponse().status == HTTPStatus.OK
    except (OSError, HTTPException):
        return False


def _beats(kind: str) -> bool:
    start_django()
    from django.db import Error

    from screening.service import heartbeats

    try:
        return (heartbeats.alive() & heartbeats.on_this_machine()).filter(kind=kind).exists()
    except Error as error:
        raise click.ClickException(f"The database cannot be opened: {error}") from error
