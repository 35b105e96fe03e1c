"""`sightline erase`."""

import click

from screening.cli.refusals import explained, person_with
from screening.cli.setup import open_programme


@click.command()
@click.argument("patient_id")
@click.option("--reason", type=click.Choice(["request", "error", "retention"]), required=True)
@click.option("--confirm", metavar="ID", help="Their ID again. Without it, nothing is erased.")
def command(patient_id: str, reason: str, confirm: str | None) -> None:
    """Erase everything held on one person, for good."""
    open_programme()
    from screening.followup.models import Obligation
    from screening.imaging.models import Photograph
    from screening.operations.people import erasure
    from screening.operations.people.holdings import holdings

    patient = person_with(patient_id)
    if confirm is None:
        photographs = len(holdings(patient).get(Photograph, ()))
        click.echo(
            f"{patient.full_name}, born {patient.date_of_birth}. Photographs: {photographs}."
        )
        for owed in Obligation.objects.open().filter(patient=patient):
            click.echo(f"Still open, and nobody will be reminded: {owed.get_kind_display()}")
        raise click.ClickException(f"Nothing was erased. Add: --confirm {patient.identifier}")
    with explained():
        erasure.erase(patient, typed=confirm, reason=erasure.Reason(reason), by=None)
        click.echo("The record is erased.")
        erasure.delete_files()
