"""Reads dates as people type them, and never guesses between day-first and month-first."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from enum import StrEnum

from django.utils.translation import gettext as _


class Order(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class DateError(ValueError):
    """The text is not a date; the message says why."""


_MONTH_NAMES = (
    "january enero",
    "february febrero",
    "march marzo",
    "april abril",
    "may mayo",
    "june junio",
    "july julio",
    "august agosto",
    "september septiembre setiembre",
    "october octubre",
    "november noviembre",
    "december diciembre",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_FILLERS = re.compile(
    r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|del?)\b|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
)
_TIME = re.compile(r"[t\s,]+\d{1,2}:\d\d.*$")
_TOKENS = re.compile(r"[0-9]+|[^\W\d_]+")
SPREADSHEET_EPOCH = date(1899, 12, 30)
_LONGEST = 60


def orders_possible(text: str) -> set[Order]:
    """The orders under which the text is a date. Both, when it says nothing about order."""
    return {order for order in Order if _parts(text, order)}


def depends_on_order(text: str) -> bool:
    """Whether day-first and month-first give two different dates, as 03/04/1960 does."""
    day_first, month_first = (_parts(text, order) for order in Order)
    return bool(day_first and month_first and day_first != month_first)


def witnesses(texts: Iterable[str]) -> dict[Order, str]:
    """For each order, a text that can be read in that order alone."""
    found: dict[Order, str] = {}
    for text in texts:
        if len(orders := orders_possible(text)) == 1:
            found.setdefault(orders.pop(), text)
    return found


def parse_date(text: str, order: Order, *, latest: date) -> date:
    """Read a date. A two-digit year falls in the hundred years that end at `latest`."""
    parts = _parts(text, order)
    if parts is None:
        if orders_possible(text):
            raise DateError(
                _("“%s” has its day and month the other way round from the rest.") % text
            )
        raise DateError(_("“%s” is not a date.") % text)
    year, month, day = parts
    if year < 100:
        year += latest.year // 100 * 100
        if (year, month, day) > (latest.year, latest.month, latest.day):
            year -= 100
    return date(year, month, day)


def _parts(text: str, order: Order) -> tuple[int, int, int] | None:
    """Year, month and day, if the calendar has such a day."""
    for year, month, day in _arrange(_tokens(text), order):
        if len(year) in (2, 4) and (year + month + day).isdecimal() and len(month + day) <= 4:
            try:
                date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
            except ValueError:
                continue
            if len(year) == 2 or int(year) >= 1800:
                return int(year), int(month), int(day)
    return None


def _tokens(text: str) -> list[str]:
    if len(text) > _LONGEST:
        return []
    return _TOKENS.findall(_FILLERS.sub(" ", _TIME.sub("", text.casefold())))


def _arrange(tokens: list[str], order: Order) -> list[tuple[str, str, str]]:
    """The ways to take the tokens as year, month and day, likeliest first."""
    match tokens:
        case [digits] if len(digits) == 8:
            year_last = _arrange([digits[:2], digits[2:4], digits[4:]], order)
            return [(digits[:4], digits[4:6], digits[6:]), *year_last]
        case [digits] if len(digits) == 5 and digits.isdecimal():
            day = SPREADSHEET_EPOCH + timedelta(int(digits))
            return [(str(day.year), str(day.month), str(day.day))]
        case [year, month, day_of_month] if len(year) == 4 and year.isdecimal():
            return [(year, _month(month), day_of_month)]
        case [first, second, year] if second in _MONTHS:
            return [(year, _month(second), first)]
        case [first, second, year] if first in _MONTHS or order is Order.MONTH_FIRST:
            return [(year, _month(first), second)]
        case [first, second, year]:
            return [(year, second, first)]
    return []


def _month(token: str) -> str:
    return str(_MONTHS.get(token, token))
