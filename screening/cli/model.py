"""`sightline model`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from screening.cli.refusals import explained
from screening.cli.setup import open_programme

if TYPE_CHECKING:
    from screening.operations.models import InstalledModel

_SHIPPED = "shipped"


@click.group()
def command() -> None:
    """Install a model, run it in shadow, compare it and switch to it."""


@command.command("list")
def list_models() -> None:
    """Show each model's version and use."""
    open_programme()
    from screening.operations.engines import locating
    from screening.operations.models import InstalledModel, Use

    use = Use.IDLE if locating.in_service() else Use.SERVICE
    click.echo(f"{locating.shipped_version():14}{use.label!s:12}{_SHIPPED}")
    for model in InstalledModel.objects.order_by("pk"):
        click.echo(f"{model.version:14}{model.get_use_display():12}{model.name}")


@command.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def install(file: Path) -> None:
    """Check and store a file that `sightline train` wrote, and print its version."""
    open_programme()
    from screening.operations.engines import switching

    with explained():
        click.echo(switching.install(file, file.name, None).version)


@command.command()
@click.argument("version")
@click.option(
    "--visits",
    type=click.IntRange(min=0),
    default=2000,
    show_default=True,
    help="How many of the latest graded visits it analyses too.",
)
def shadow(version: str, visits: int) -> None:
    """Have VERSION analyse photographs too, unseen by staff. `off` stops it."""
    open_programme()
    from screening.operations.engines import switching

    if version == "off":
        switching.stop_shadow(None)
        click.echo("No model is in shadow.")
        return
    with explained():
        queued = switching.start_shadow(_installed(version), None, visits)
    click.echo(f"{version} is in shadow. Graded visits for the workers to go through: {queued:,}.")


@command.command()
@click.argument("version")
@click.option("--blind", is_flag=True, help="Only visits graded without the machine's result.")
def compare(version: str, blind: bool) -> None:
    """Compare VERSION with the model in service, on people that neither was trained on."""
    open_programme()
    from analysis.pipeline import EngineError
    from screening.operations.engines import comparison
    from screening.operations.templatetags.operations import estimate

    with explained(EngineError):
        found = comparison.compare(_installed(version), blind=blind)
    click.echo(f"People compared: {len(found.visits):,}.")
    click.echo(f"Left out: {found.trained_on:,} trained on, {found.unanalysed:,} not analysed yet.")
    click.echo(f"\n{'':38}{'In service':38}{version}")
    for label, *both, is_share in found.lines:
        current, candidate = (estimate(each, bool(is_share)) for each in both)
        click.echo(f"{label:38}{current:38}{candidate}")
    click.echo(f"\nReferable visits that only {version} calls normal: {len(found.newly_missed)}.")
    click.echo(f"That only the model in service calls normal: {len(found.newly_caught)}.")


@command.command()
@click.argument("version")
def switch(version: str) -> None:
    """Put VERSION in service. `shipped` names the model that came with Sightline."""
    open_programme()
    from screening.operations.engines import locating, switching

    shipped = version in (_SHIPPED, locating.shipped_version())
    with explained():
        switching.switch(None if shipped else _installed(version), None)
    click.echo(f"{version} is in service. Each camera must earn its autonomy again.")


def _installed(version: str) -> InstalledModel:
    from screening.operations.models import InstalledModel

    if model := InstalledModel.objects.filter(version=version).first():
        return model
    raise click.ClickException(f"{version} is not an installed model. See: sightline model list")
