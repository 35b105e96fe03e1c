"""What every command that uses the database does first."""

import os

import click
from setproctitle import getproctitle


def start_django(port: int | None = None) -> None:
    """Load the settings and the apps, without touching the database."""
    import django
    from django.apps import apps
    from django.core.exceptions import ImproperlyConfigured

    from screening.config import scratch

    if apps.ready:
        return
    getproctitle()  # It finds the title through the environment, so must look before that changes.
    for library in ("OMP", "OPENBLAS", "MKL"):
        # NumPy's thread pools size themselves on import, and do not survive a fork.
        os.environ[f"{library}_NUM_THREADS"] = "1"
    if port:
        os.environ["SIGHTLINE_PORT"] = str(port)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "screening.config.settings")
    os.umask(0o077)
    try:
        django.setup()
        scratch.keep_in_the_data_folder()
    except OSError as error:
        raise click.ClickException(f"The data folder cannot be used: {error}") from error
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from error


def open_programme() -> None:
    """Set up Django and bring the database up to date."""
    start_django()
    from django.db import OperationalError

    from screening.config.schema import SchemaError, migrate

    try:
        migrate()
    except (OperationalError, SchemaError) as error:
        raise click.ClickException(f"The database cannot be opened: {error}") from error
