"""`sightline serve`."""

import fcntl
import os
from collections.abc import Callable
from socket import socket
from typing import IO

import click

from screening.cli import main, sweeper, web, worker
from screening.cli.setup import open_programme, start_django


@click.command()
@web.address_options
@worker.processes_option
def command(host: str, port: int, web_processes: int, workers: int) -> None:
    """Migrate, then run the web server, a worker and the sweeper until Ctrl-C.

    Each connection that is configured runs too, and whatever dies is started again.
    """
    start_django(port)
    with _sole_use_of_the_folder(), web.listen(host, port) as listener:
        open_programme()
        from django.conf import settings

        from screening.service import broker, heartbeats
        from screening.service.supervisor import Child, supervise
        from screening.service.sweeper import announce_start

        heartbeats.on_this_machine().delete()
        broker.recreate()
        announce_start()
        children = [
            # A job that is cut short is taken up again at the next start, and is no failure.
            Child("worker", _without(listener, worker.work, workers), grace=0),
            Child("sweeper", _without(listener, sweeper.sweep)),
            *web.children(listener, web_processes),
        ]
        for service in settings.SERVICES:
            if os.environ.get(service.when):
                run = _without(listener, main, [service.command])
                children.append(Child(service.command, run))
        web.greet()
        supervise(children)
    click.echo("Sightline has stopped.")


def _without(
    listener: socket, run: Callable[..., object], *arguments: object
) -> Callable[[], None]:
    """A child's work, begun by closing its copy of the web server's port."""

    def work() -> None:
        listener.close()
        run(*arguments)

    return work


def _sole_use_of_the_folder() -> IO[str]:
    from django.conf import settings

    lock = (settings.DATA_DIR / "serve.lock").open("w")
    try:
        fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        lock.close()
        raise click.ClickException(f"Sightline is already serving {settings.DATA_DIR}.") from error
    return lock
