"""Runs of whole months, in the programme's time zone. A month is numbered year × 12 + (0 to 11)."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

LONGEST = 12  # months

_KEY = re.compile(r"(2\d{3})(?:-Q([1-4])|-(0[1-9]|1[0-2])(-year)?)?", re.ASCII)


def month_of(day: date) -> int:
    return day.year * 12 + day.month - 1


def first_day(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def local_day(moment: datetime) -> date:
    return moment.astimezone(timezone.get_default_timezone()).date()


@dataclass(frozen=True)
class Period:
    first: int
    last: int

    @classmethod
    def parse(cls, key: str) -> Self:
        """2026, 2026-Q3, 2026-07, or 2026-07-year for the twelve months that end with that one."""
        match = _KEY.fullmatch(key)
        if match is None:
            raise ValueError(key)
        year, quarter, month, rolling = match.groups()
        january = int(year) * 12
        if quarter:
            return cls.quarter(january + 3 * (int(quarter) - 1))
        last = january + int(month or 12) - 1
        return cls(last, last) if month and not rolling else cls.year_to(last)

    @classmethod
    def quarter(cls, month: int) -> Self:
        first = month - month % 3
        return cls(first, first + 2)

    @classmethod
    def year_to(cls, month: int) -> Self:
        return cls(month - 11, month)

    @property
    def months(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def start(self) -> date:
        return first_day(self.first)

    @property
    def end(self) -> date:
        return first_day(self.last + 1) - timedelta(1)

    @property
    def key(self) -> str:
        if len(self.months) == 1:
            return f"{self.end:%Y-%m}"
        if len(self.months) == 3:
            return f"{self.end.year}-Q{self.end.month // 3}"
        return str(self.end.year) if self.end.month == 12 else f"{self.end:%Y-%m}-year"

    def quarters(self, count: int) -> list["Period"]:
        """The last `count` quarters, ending with the one in which this period ends."""
        return [Period.quarter(self.last - 3 * back) for back in reversed(range(count))]

    def __str__(self) -> str:
        last = date_format(self.end, "M Y")
        if len(self.months) == 1:
            return last
        first = date_format(self.start, "M" if self.start.year == self.end.year else "M Y")
        return _("%(first)s to %(last)s") % {"first": first, "last": last}

    @property
    def short_label(self) -> str:
        if len(self.months) == 1:
            return date_format(self.end, "M y")
        return _("Q%(quarter)s %(year)s") % {
            "quarter": self.end.month // 3,
            "year": f"{self.end:%y}",
        }
