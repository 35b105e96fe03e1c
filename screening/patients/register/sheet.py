"""Reads a clinic's file into one entry for each row, without looking at the register."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from screening.patients.register import cells
from screening.patients.register.columns import (
    BY_NAME,
    REQUIRED,
    Mapping,
    count_known,
    guess_mapping,
)
from screening.tables.dates import Order, depends_on_order, witnesses
from screening.tables.reading import Row, TableError, read_table

_TOTAL = re.compile(r"(?:grand )?total(?: patients| people| rows)?:?[\d\s,.]*", re.IGNORECASE)


class OrderUnsettled(TableError):
    """The file does not show whether its dates put the day or the month first."""


class Entry(NamedTuple):
    """A row's values by field of `Patient`, empty cells left out, or why it cannot be read."""

    row: int
    values: dict[str, Any]
    problems: list[str]


def _is_total(row: Row) -> bool:
    """The line under a report, such as "Total patients: 412", which holds nobody."""
    return bool(_TOTAL.fullmatch(" ".join(row.cells)[:200].strip()))


@dataclass
class Sheet:
    header: Row
    rows: list[Row]

    @classmethod
    def read(cls, content: bytes, encoding: str | None = None) -> "Sheet":
        header, rows = read_table(content, count_known, encoding=encoding)
        # Printed reports repeat their header on every page.
        kept = [row for row in rows if row.cells != header.cells]
        if kept and _is_total(kept[-1]):
            kept.pop()
        return cls(header, kept)

    def guess_mapping(self) -> Mapping:
        return guess_mapping(self.header.cells)

    def column(self, place: int) -> Iterator[str]:
        """The cells of a column that are not empty."""
        return (row.cells[place] for row in self.rows if any(row.cells[place : place + 1]))

    def entries(self, mapping: Mapping, order: Order | None, today: date) -> Iterator[Entry]:
        self._check(mapping)
        places = {
            name: [place for place, mapped in enumerate(mapping) if mapped == name]
            for name in mapping
            if name
        }
        dates = [at[0] for name, at in places.items() if BY_NAME[name].is_date]
        orders = dict.fromkeys(dates, order) if order else self._orders(dates)
        readers = [
            (
                BY_NAME[name].field_name,
                at,
                cells.reader_for(BY_NAME[name], orders.get(at[0], Order.DAY_FIRST), today),
                name in REQUIRED,
            )
            for name, at in places.items()
        ]
        return (self._entry(row, readers) for row in self.rows)

    def _check(self, mapping: Mapping) -> None:
        if missing := [name for name in REQUIRED if name not in mapping]:
            raise TableError(
                _("No column was found for %(missing)s. Row %(row)d has the headings: %(found)s.")
                % {
                    "missing": ", ".join(missing),
                    "row": self.header.number,
                    "found": ", ".join(self.header.cells)[:300],
                }
            )
        for name in mapping:
            if name not in ("", "address") and mapping.count(name) > 1:
                raise TableError(_("More than one column is marked as %s.") % name)

    def _orders(self, places: list[int]) -> dict[int, Order]:
        """Settle each date column from all its cells, or else from the other date columns."""
        texts = {place: dict.fromkeys(self.column(place)) for place in places}
        shown = {place: witnesses(texts[place]) for place in places}
        in_file = {order for found in shown.values() for order in found}
        orders = {}
        for place, found in shown.items():
            if len(found) > 1:
                raise OrderUnsettled(
                    _("The dates disagree: %(one)s is day-first but %(other)s is month-first.")
                    % {
                        "one": self._cite(place, found[Order.DAY_FIRST]),
                        "other": self._cite(place, found[Order.MONTH_FIRST]),
                    }
                )
            if len(candidates := set(found) or in_file) == 1:
                orders[place] = next(iter(candidates))
            elif doubtful := next(filter(depends_on_order, texts[place]), None):
                raise OrderUnsettled(
                    _("%s could be day-first or month-first, and no other date settles it.")
                    % self._cite(place, doubtful)
                )
        return orders

    def _cite(self, place: int, text: str) -> str:
        row = next(row for row in self.rows if row.cells[place : place + 1] == [text])
        return _("“%(text)s” (row %(row)d, %(column)s)") % {
            "text": text,
            "row": row.number,
            "column": self.header.cells[place],
        }

    def _entry(self, row: Row, readers: list[tuple[str, list[int], cells.Reader, bool]]) -> Entry:
        spare = len(self.header.cells) - len(row.cells)
        if spare < 0:
            cause = _("It has more cells than the header; a name or address may hold a separator.")
            return Entry(row.number, {}, [cause])
        texts = row.cells + [""] * spare
        values, problems = {}, []
        for field, at, read, required in readers:
            text = texts[at[0]] if len(at) == 1 else "\n".join(texts[p] for p in at if texts[p])
            try:
                value = read(text) if text else None
                if value is not None:
                    values[field] = value
                elif required:
                    raise ValueError(_("it is empty."))
            except ValueError as error:
                problems.append(f"{self.header.cells[at[0]]}: {error}")
        return Entry(row.number, values, problems)
