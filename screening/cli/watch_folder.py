"""`sightline watch-folder`."""

from pathlib import Path

import click

from screening.cli.setup import open_programme


@click.command()
def command() -> None:
    """Store the photographs that arrive in the folder named by SIGHTLINE_WATCH_FOLDER."""
    open_programme()
    from django.conf import settings

    from screening.integrations import running
    from screening.integrations.folder.watcher import Watcher
    from screening.integrations.models import Kind

    if not settings.WATCH_FOLDER:
        raise click.ClickException("Set SIGHTLINE_WATCH_FOLDER to the folder to watch.")
    watcher = Watcher(Path(settings.WATCH_FOLDER))
    running.run(Kind.FOLDER, str(watcher.root), lambda _: watcher.step(), pause=0.5)
