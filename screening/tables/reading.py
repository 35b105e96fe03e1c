"""Turns a CSV or XLSX file into rows of text, whatever its name says it is."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from itertools import islice
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from screening.tables.formulas import unguard
from screening.tables.spelling import not_western

MAX_BYTES = 250_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_ROWS = 1_100_000
MAX_COLUMNS = 300
HEADER_SEARCH_ROWS = 30

# Windows code pages cannot be told apart from a few names, so only the Western one is assumed.
_ASSUMED_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_SEPARATORS = ",;\t|"
_PADDED_NUMBER = re.compile(r"0+")


class TableError(ValueError):
    """The file cannot be read as a table; the message says why."""


class Row(NamedTuple):
    """A row that is not empty, with the number that a spreadsheet shows beside it."""

    number: int
    cells: list[str]


HeaderScore = Callable[[list[str]], int]


def read_table(
    content: bytes, score: HeaderScore, *, encoding: str | None = None
) -> tuple[Row, Iterator[Row]]:
    """Return the header and the rows beneath it.

    `score` counts the headings that the caller knows in a row. The best row, under any separator
    or on any sheet, is the header, so titles and cover sheets are passed over.
    """
    if len(content) > MAX_BYTES:
        raise TableError(_("The file is larger than %d MB.") % (MAX_BYTES // 1_000_000))
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError(
            _("This is an old or password-protected Excel file. Save it as XLSX or CSV.")
        )
    readings = _sheets(content) if content.startswith(b"PK\x03\x04") else _splits(content, encoding)
    candidates = [
        (row, reading) for reading in readings for row in _opening(reading, len(readings) > 1)
    ]
    if not candidates:
        raise TableError(_("The file is empty."))
    header, reading = max(candidates, key=lambda c: (score(c[0].cells), _filled(c[0])))
    return header, (row for row in reading() if row.number > header.number)


Reading = Callable[[], Iterator[Row]]


def _opening(reading: Reading, may_be_wrong: bool) -> Iterator[Row]:
    """The first rows. A wrong separator can break quoting; the right one reports it later."""
    try:
        yield from islice(reading(), HEADER_SEARCH_ROWS)
    except TableError:
        if not may_be_wrong:
            raise


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _splits(content: bytes, encoding: str | None) -> list[Reading]:
    from charset_normalizer import from_bytes

    # Lists of names look like noise to it, so nothing is ruled out for that, and UTF-8 that is
    # valid beyond ASCII is never so by chance.
    allowed = [encoding] if encoding else _ASSUMED_ENCODINGS
    matches = from_bytes(content, cp_isolation=allowed, threshold=1)
    match = max(matches, key=lambda m: m.encoding == "utf_8" and m.multi_byte_usage, default=None)
    if match is None:
        raise TableError(
            _(
                "The file is not a workbook, nor text in the expected encoding. "
                "Name its encoding, or save it as XLSX or as CSV UTF-8."
            )
        )
    if not encoding and match.encoding == "cp1252" and (word := not_western(str(match))):
        raise TableError(
            _(
                "Read as Western European, the file has “%s”, which looks garbled. "
                "Name its encoding, or save it as XLSX or as CSV UTF-8."
            )
            % word[:40]
        )
    text = match.output()

    def split_at(separator: str) -> Reading:
        return lambda: _numbered(_records(text, separator))

    return [split_at(separator) for separator in _SEPARATORS]


def _records(text: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8-sig", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    count = 0
    try:
        for count, record in enumerate(reader, 1):  # noqa: B007 - names the row that fails
            yield [unguard(cell) for cell in record]
    except csv.Error as error:
        raise TableError(
            _("Row %(row)d has a stray quotation mark or an overlong cell (%(cause)s).")
            % {"row": count + 1, "cause": error}
        ) from error


def _sheets(content: bytes) -> list[Reading]:
    import openpyxl

    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise TableError(_("The workbook unpacks to more than 2 GB. Save it as CSV."))
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except TableError:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise
        raise _damaged_workbook() from error

    def rows_of(sheet: Any) -> Reading:
        return lambda: _numbered(_sheet_records(sheet))

    return [rows_of(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _sheet_records(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state a size that would cut the sheet short
    try:
        for cells in sheet.iter_rows():
            yield [_shown(cell) for cell in cells]
    except Exception as error:
        raise _damaged_workbook() from error


def _damaged_workbook() -> TableError:
    return TableError(_("The file is damaged, or is an archive and not an XLSX workbook."))


def _shown(cell: Any) -> str:
    """A cell as text: ISO dates, and whole numbers with the leading zeros their format shows."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        padded = _PADDED_NUMBER.fullmatch(cell.number_format or "")
        return str(int(value)).zfill(len(padded.group()) if padded else 0)
    return str(value)


def _numbered(records: Iterable[list[str]]) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        cells = [cell.strip() for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if number > MAX_ROWS:
            raise TableError(_("The file has more than %d rows. Split it.") % MAX_ROWS)
        if len(cells) > MAX_COLUMNS:
            raise TableError(
                _("Row %(row)d has more than %(limit)d columns.")
                % {"row": number, "limit": MAX_COLUMNS}
            )
        if cells:
            yield Row(number, cells)
