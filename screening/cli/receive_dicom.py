"""`sightline receive-dicom`."""

import click

from screening.cli.setup import open_programme


@click.command()
def command() -> None:
    """Take photographs from listed cameras, and give them a worklist, on SIGHTLINE_DICOM_PORT."""
    open_programme()
    from django.conf import settings

    from screening.integrations import running
    from screening.integrations.dicom.receiver import Receiver
    from screening.integrations.models import Kind

    if not settings.DICOM_PORT:
        raise click.ClickException("Set SIGHTLINE_DICOM_PORT to the port to listen on.")
    receiver = Receiver(settings.DICOM_HOST, settings.DICOM_PORT, settings.DICOM_AE_TITLE)
    try:
        running.run(Kind.DICOM, str(receiver), lambda _: receiver.listen(), pause=5)
    finally:
        receiver.stop()
