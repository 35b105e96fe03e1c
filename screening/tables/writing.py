"""Writes rows as CSV or XLSX without holding them all in memory."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from typing import IO

from django.utils import timezone

from screening.tables.formulas import guard

Rows = Iterable[Sequence[object]]

_CHUNK_CHARACTERS = 64_000
_SHEET_ROWS = 1_048_576


def csv_chunks(header: Sequence[object], rows: Rows) -> Iterator[str]:
    """Yield the CSV text piece by piece, with ISO dates and formulas disarmed."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in chain([header], rows):
        writer.writerow([guard(c) if isinstance(c, str) else c for c in map(_plain, row)])
        if buffer.tell() > _CHUNK_CHARACTERS:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def write_xlsx(file: IO[bytes], header: Sequence[object], rows: Rows) -> None:
    """Write a workbook in which text is text, going on to a new sheet when one is full."""
    import xlsxwriter

    options = {
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd",
        "nan_inf_to_errors": True,
    }
    with xlsxwriter.Workbook(file, options) as book:
        bold = book.add_format({"bold": True})

        def new_sheet() -> xlsxwriter.worksheet.Worksheet:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, xlsxwriter.worksheet.Worksheet.write_string)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, max(len(header) - 1, 0), 18)
            sheet.write_row(0, 0, [str(name) for name in header], bold)
            return sheet

        sheet, line = new_sheet(), 1
        for row in rows:
            if line == _SHEET_ROWS:
                sheet, line = new_sheet(), 1
            sheet.write_row(line, 0, [_plain(cell) for cell in row])
            line += 1


def _plain(cell: object) -> object:
    """Numbers and dates stay what they are, moments go to local time, all else is text."""
    if isinstance(cell, datetime):
        local = timezone.localtime(cell) if timezone.is_aware(cell) else cell
        return local.isoformat(sep=" ", timespec="seconds")
    if cell is None or isinstance(cell, int | float | Decimal | date):
        return cell
    return str(cell)
