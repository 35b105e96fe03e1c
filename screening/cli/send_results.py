"""`sightline send-results`."""

from functools import partial

import click

from screening.cli.setup import open_programme


@click.command()
def command() -> None:
    """Send each final result, and each amendment, to the server at SIGHTLINE_FHIR_URL."""
    open_programme()
    from django.conf import settings

    from screening.integrations import running
    from screening.integrations.fhir import outbox, server
    from screening.integrations.models import Kind

    if not settings.FHIR_URL:
        raise click.ClickException("Set SIGHTLINE_FHIR_URL to the FHIR server's base address.")
    running.run(Kind.FHIR, server.shown_address(), partial(outbox.step, server.Server()), pause=3)
