"""`sightline web`."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from socket import socket
from typing import TYPE_CHECKING

import click

from screening.cli.setup import open_programme, start_django

if TYPE_CHECKING:
    from screening.service.supervisor import Child


def address_options(function: Callable[..., None]) -> Callable[..., None]:
    option = partial(click.option, show_default=True, show_envvar=True)
    function = option(
        "--web-processes",
        type=click.IntRange(1, 64),
        default=1,
        envvar="SIGHTLINE_WEB_PROCESSES",
        help="Processes that answer requests.",
    )(function)
    function = option(
        "--host",
        default="127.0.0.1",
        envvar="SIGHTLINE_HOST",
        help="The address to listen on. Any but loopback needs SIGHTLINE_URL.",
    )(function)
    port = option("--port", type=click.IntRange(1, 65535), default=8000, envvar="SIGHTLINE_PORT")
    return port(function)


@click.command()
@address_options
def command(host: str, port: int, web_processes: int) -> None:
    """Run the web server alone."""
    start_django(port)
    with listen(host, port) as listener:
        open_programme()
        from screening.service.supervisor import supervise

        greet()
        supervise(children(listener, web_processes))


def listen(host: str, port: int) -> socket:
    from django.conf import settings

    from screening.config.environment import LOOPBACK, remember_address
    from screening.service import web

    if host not in LOOPBACK and not os.environ.get("SIGHTLINE_URL"):
        raise click.ClickException(
            f"To listen on {host}, set SIGHTLINE_URL to the https:// address that staff will open."
        )
    try:
        listener = web.listen(host, port)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise click.ClickException(
            f"Cannot listen on {host} port {port}: {cause}. Choose another with --port or --host."
        ) from error
    remember_address(settings.BASE_URL)
    return listener


def children(listener: socket, count: int) -> list[Child]:
    from screening.service import web
    from screening.service.supervisor import Child

    return [Child("web", partial(web.run, listener)) for _ in range(count)]


def greet() -> None:
    from django.conf import settings

    from screening.accounts import first_admin
    from screening.config.environment import travels_in_the_clear

    if travels_in_the_clear(settings.BASE_URL):
        click.echo("SIGHTLINE_URL is not https://, so the network can read everything.", err=True)
    click.echo(f"Sightline is at {settings.BASE_URL}/ with its data in {settings.DATA_DIR}")
    if first_admin.is_needed():
        click.echo("Open this link to create the first admin. It works once, within a day:")
        click.echo(settings.BASE_URL + first_admin.link())
