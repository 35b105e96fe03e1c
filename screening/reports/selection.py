"""Whom a figure is about: a period, some sites, perhaps a group, as things stood on some day."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self, TypeVar

from django.db.models import Q
from django.utils import timezone

from screening.accounts.models import Site, User
from screening.accounts.scoping import scoped
from screening.reports import standards
from screening.reports.models import Standard
from screening.reports.models.counts import CellQuerySet
from screening.reports.periods import Period

Cells = TypeVar("Cells", bound=CellQuerySet[Any])
GROUP_PREFIX = "is_"


@dataclass(frozen=True)
class Selection:
    """`groups` maps columns to values. `blind` limits accuracy to the blind sample."""

    user: User
    period: Period
    standards: Mapping[str, Standard]
    site: Site | None = None
    as_of: date | None = None
    blind: bool = False
    groups: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, user: User, period: Period, as_of: date | None = None, **more: Any) -> Self:
        return cls(user, period, standards.in_force(as_of), as_of=as_of, **more)

    @property
    def today(self) -> date:
        return self.as_of or timezone.localdate()

    @property
    def in_period(self) -> Q:
        return Q(month__range=(self.period.first, self.period.last))

    def within(self, **groups: Any) -> Self:
        return replace(self, groups={**self.groups, **groups})

    def during(self, period: Period) -> Self:
        return replace(self, period=period)

    def narrow(self, cells: Cells) -> Cells:
        """Everything but the period."""
        cells = scoped(cells.as_of(self.as_of), self.user).filter(**self.groups)
        return cells.filter(site=self.site.pk) if self.site else cells

    @property
    def query(self) -> dict[str, Any]:
        """The parameters of a URL that selects this again."""
        chosen = {"site": self.site and self.site.pk, "as_of": self.as_of, "blind": int(self.blind)}
        return {
            "period": self.period.key,
            **{name: value for name, value in chosen.items() if value},
            **{GROUP_PREFIX + name: "" if v is None else v for name, v in self.groups.items()},
        }
