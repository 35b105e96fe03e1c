"""`sightline adduser`."""

import click

from screening.cli.setup import open_programme
from screening.cli.sites import site_named

ROLES = ["uploader", "ophthalmologist", "coordinator", "admin"]


@click.command()
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(ROLES, case_sensitive=False))
@click.option("--site", "codes", multiple=True, help="A site's code. Default: the first site.")
@click.option("--all-sites", is_flag=True, help="Let the user see every site.")
@click.option("--full-name", default="")
@click.option("--email", default="")
@click.option("--token", is_flag=True, help="Print an API token as the last line.")
def command(
    name: str,
    role: str,
    codes: tuple[str, ...],
    all_sites: bool,
    full_name: str,
    email: str,
    token: bool,
) -> None:
    """Add a member of staff, and print a one-time link that sets their password."""
    open_programme()
    from django.conf import settings
    from django.core.exceptions import ValidationError

    from screening.accounts import services, tokens

    sites = [site_named(code) for code in codes] or None
    try:
        user = services.create_user(
            name, role, full_name=full_name, email=email, sites=sites, all_sites=all_sites
        )
    except ValidationError as error:
        raise click.ClickException(f"{name}: {' '.join(error.messages)}") from error
    click.echo(f"Added {user.username} as {role}. This link sets the password, once, within a day:")
    click.echo(settings.BASE_URL + services.password_link(user, by=None))
    if token:
        click.echo("API token (it is not shown again):")
        click.echo(tokens.issue(user, "Made with adduser"))
