"""Turns what a service refuses, or the storage cannot do, into a message and an exit status."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from screening.patients.models import Patient


@contextmanager
def explained(*others: type[Exception]) -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError
    from django.core.exceptions import ValidationError
    from django.db import OperationalError

    try:
        yield
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from error
    except others as error:
        raise click.ClickException(str(error)) from error
    except (OSError, BotoCoreError, ClientError) as error:
        raise click.ClickException(f"A file could not be read or written: {error}") from error
    except OperationalError as error:
        raise click.ClickException(f"The database failed: {error}") from error


def person_with(identifier: str) -> "Patient":
    from screening.patients.models import Patient

    if patient := Patient.objects.identified_by(identifier):
        return patient
    raise click.ClickException(f"Nobody on the register has the ID {identifier}.")


def require_a_programme() -> None:
    """A scheduled job without the service's variables would back up nothing, and report success."""
    from django.conf import settings

    from screening.accounts.models import User
    from screening.patients.models import Patient

    if not (User.objects.exists() or Patient.objects.exists()):
        raise click.ClickException(
            f"The programme in {settings.DATA_DIR} is empty. Give this command the same"
            " SIGHTLINE_DATA and DATABASE_URL as the service."
        )
