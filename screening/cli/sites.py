"""The `--site` option of commands."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from screening.accounts.models import Site


def site_named(code: str | None) -> "Site":
    """The site with this code in any letter case, or the default site when none is named."""
    from screening.accounts.models import Site

    if code is None:
        return Site.objects.default()
    known = {site.code.lower(): site for site in Site.objects.all()}
    if code.lower() not in known:
        raise click.ClickException(f"No site has the code {code}. Use: {', '.join(known)}.")
    return known[code.lower()]
