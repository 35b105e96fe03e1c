"""Writes rows as CSV without holding them all in memory."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain

from django.utils import timezone

from screening.tables.formulas import guard

Rows = Iterable[Sequence[object]]

_CHUNK_CHARACTERS = 64_000


def csv_chunks(header: Sequence[object], rows: Rows) -> Iterator[str]:
    """Yield the CSV text piece by piece, with ISO dates and formulas disarmed."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in chain([header], rows):
        writer.writerow([guard(c) if isinstance(c, str) else c for c in map(plain, row)])
        if buffer.tell() > _CHUNK_CHARACTERS:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def plain(cell: object) -> object:
    """Numbers and dates stay what they are, moments go to local time, all else is text."""
    if isinstance(cell, datetime):
        local = timezone.localtime(cell) if timezone.is_aware(cell) else cell
        return local.isoformat(sep=" ", timespec="seconds")
    if cell is None or isinstance(cell, int | float | Decimal | date):
        return cell
    return str(cell)
