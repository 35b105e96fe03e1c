"""The lists as one user sees them today: counts, deadlines, and what is worst."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, reduce
from typing import Any, NamedTuple

from django.db.models import Count, Min, Q
from django.utils import timezone

from screening.accounts.models import User
from screening.followup.failsafe.lists import LISTS, Action, FailsafeList, Rows
from screening.followup.models import ListSetting
from screening.patients.models import Patient
from screening.protocols.outcomes import next_working_day


class Item(NamedTuple):
    sheet: "Sheet"
    patient: Patient | None
    detail: str
    deadline: date
    urgent: bool
    actions: list[Action]

    @property
    def days_late(self) -> int:
        return max((self.sheet.today - self.deadline).days, 0)


class Counts(NamedTuple):
    waiting: int
    overdue: int
    pressing: int
    """Urgent, and overdue or due by the next working day."""
    earliest: date | None


@dataclass
class Sheet:
    """One list, for one user on one day."""

    definition: FailsafeList
    user: User
    today: date
    setting: ListSetting | None = None

    @property
    def days(self) -> int:
        if self.definition.days is None:
            return 0
        chosen = self.setting.days if self.setting else None
        return self.definition.days if chosen is None else chosen

    @property
    def owner(self) -> str:
        """Someone who has left owns nothing: the list goes back to the role."""
        named = self.setting.owner if self.setting else None
        return named.display_name if named and named.is_active else str(self.definition.owner.label)

    @property
    def overdue(self) -> Q:
        return Q(since__lt=self.today - timedelta(self.days))

    @property
    def pressing(self) -> Q:
        if self.definition.urgent is None:
            return Q(pk__in=[])
        soon = next_working_day(self.today) - timedelta(self.days)
        return self.definition.urgent & Q(since__lte=soon)

    @cached_property
    def counts(self) -> Counts:
        found = self._rows.aggregate(
            waiting=Count("*"),
            overdue=Count("since", filter=self.overdue),
            pressing=Count("since", filter=self.pressing),
            earliest=Min("since"),
        )
        earliest = found.pop("earliest")
        return Counts(**found, earliest=earliest and earliest + timedelta(self.days))

    def rows(self, which: Q | None = None) -> Rows:
        """Urgent rows first, and then those that have waited longest."""
        definition = self.definition
        order = ["-urgent", "since", "pk"] if definition.urgent else ["since", "pk"]
        related = [*filter(None, [definition.person]), *definition.related]
        rows = self._rows.filter(which or Q()).order_by(*order)
        return rows.select_related(*related) if related else rows

    def items(self, rows: Iterable[Any]) -> Iterator[Item]:
        definition = self.definition
        path = [name for name in (definition.person or "").split("__") if name]
        for row in rows:
            start = None if definition.person is None else row
            yield Item(
                self,
                reduce(lambda holder, name: holder and getattr(holder, name), path, start),
                str(definition.detail(row)),
                row.since + timedelta(self.days),
                definition.urgent is not None and row.urgent,
                definition.actions(row),
            )

    @cached_property
    def _rows(self) -> Rows:
        return self.definition.rows(self.user, self.today).annotate(since=self.definition.since)


def sheets(user: User) -> dict[str, Sheet]:
    today = timezone.localdate()
    settings = {row.key: row for row in ListSetting.objects.select_related("owner")}
    return {key: Sheet(item, user, today, settings.get(key)) for key, item in LISTS.items()}


def needing_attention(everything: Iterable[Sheet]) -> list[Sheet]:
    """Lists with something urgent come first; otherwise they keep their order of harm."""
    late = [sheet for sheet in everything if sheet.counts.overdue or sheet.counts.pressing]
    return sorted(late, key=lambda sheet: not sheet.counts.pressing)


def worst(late: list[Sheet], limit: int) -> list[Item]:
    """Everything urgent and then everything overdue, each in the lists' order of harm."""
    by_harm = sorted(late, key=lambda sheet: list(LISTS).index(sheet.definition.key))
    parts = [(sheet, sheet.pressing) for sheet in by_harm if sheet.counts.pressing]
    parts += [(sheet, sheet.overdue & ~sheet.pressing) for sheet in by_harm if sheet.counts.overdue]
    found: list[Item] = []
    for sheet, which in parts:
        if len(found) < limit:
            found += sheet.items(sheet.rows(which)[: limit - len(found)])
    return found
