"""What every command that uses the database does first."""

import os

import click


def start_django() -> None:
    """Load the settings and the apps, without touching the database."""
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "screening.config.settings")
    os.umask(0o077)
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(f"The data folder cannot be used: {error}") from error


def open_programme() -> None:
    """Set up Django and bring the database up to date."""
    start_django()
    from django.db import OperationalError

    from screening.config.schema import SchemaError, migrate

    try:
        migrate()
    except (OperationalError, SchemaError) as error:
        raise click.ClickException(f"The database cannot be opened: {error}") from error
