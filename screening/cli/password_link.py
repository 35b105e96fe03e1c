"""`sightline password-link`."""

import click

from screening.cli.setup import open_programme


@click.command()
@click.argument("name")
@click.option("--remove-second-factor", is_flag=True, help="For a user who has lost their phone.")
def command(name: str, remove_second_factor: bool) -> None:
    """Print a one-time link that sets a user's password: the way back in for a locked-out admin."""
    open_programme()
    from django.conf import settings

    from screening.accounts import services
    from screening.accounts.models import User

    user = User.objects.filter(username=name.strip().lower(), is_active=True).first()
    if user is None:
        raise click.ClickException(f"No active user is called {name}.")
    if remove_second_factor:
        services.remove_second_factor(user, by=None)
    click.echo(settings.BASE_URL + services.password_link(user, by=None))
