"""Limits a query to the sites that a user may see."""

from typing import Any, Self, TypeVar

from django.db import models

from screening.accounts.models import User

Row = TypeVar("Row", bound=models.Model)
Rows = TypeVar("Rows", bound=models.QuerySet[Any, Any])


def scoped(rows: Rows, user: User, site_path: str = "site") -> Rows:
    """`site_path` is the lookup that leads from a row to its site, such as `patient__site`."""
    if user.sees_every_site:
        return rows
    return rows.filter(**{f"{site_path}__in": user.site_ids})


class SiteScopedQuerySet(models.QuerySet[Row]):
    site_path = "site"

    def visible_to(self, user: User) -> Self:
        return scoped(self, user, self.site_path)
