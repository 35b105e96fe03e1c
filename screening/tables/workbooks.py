"""Writes XLSX as a stream.

openpyxl and XlsxWriter keep a sheet either in memory or in a temporary file, which a crash leaves
behind with people's details in it. One plain table needs little of the format (ECMA-376, part 1).
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, count, islice
from math import isfinite
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED

from screening.tables.dates import SPREADSHEET_EPOCH
from screening.tables.writing import Rows, plain
from screening.tables.zipping import Files, zipped

SHEET_ROWS = 1_048_576
_ROWS_A_PIECE = 500
_FIRST_SAFE_DAY = date(1900, 3, 1)  # spreadsheets count a 29 February 1900, and no earlier year
# What XML cannot hold is written _xHHHH_, and so is the first mark of text that looks like that.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_MEDIA = "application/vnd.openxmlformats-officedocument.spreadsheetml"
MEDIA_TYPE = f"{_MEDIA}.sheet"
_DATE, _BOLD = ' s="1"', ' s="2"'
_STYLES = (
    f'<styleSheet xmlns="{_MAIN}">'
    '<numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts>'
    '<fonts><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    "<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>"
    '<cellXfs><xf xfId="0"/><xf xfId="0" numFmtId="164" applyNumberFormat="1"/>'
    '<xf xfId="0" fontId="1" applyFont="1"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
_SHEET_START = (
    f'<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    '</sheetView></sheetViews><sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/>'
    "<sheetData>"
)


def xlsx_chunks(header: Sequence[object], rows: Rows) -> Iterator[bytes]:
    """A workbook in which text is text, going on to a new sheet when one is full."""
    return zipped(_parts(header, iter(rows)), ZIP_DEFLATED)


def _parts(header: Sequence[object], rows: Iterator[Sequence[object]]) -> Files:
    sheets: list[str] = []
    while (first := list(islice(rows, 1))) or not sheets:
        sheets.append(f"worksheets/sheet{len(sheets) + 1}.xml")
        yield f"xl/{sheets[-1]}", _sheet(header, islice(chain(first, rows), SHEET_ROWS - 1))
    for name, text in _contents(sheets).items():
        yield name, [text.encode()]


def _sheet(header: Sequence[object], rows: Rows) -> Iterator[bytes]:
    from openpyxl.utils import get_column_letter

    def written(number: int, cells: Sequence[object], style: str = "") -> str:
        filled = (
            _cell(f"{get_column_letter(column)}{number}", plain(cell), style)
            for column, cell in enumerate(cells, 1)
            if cell is not None and cell != ""
        )
        return f'<row r="{number}">{"".join(filled)}</row>'

    yield (_SHEET_START + written(1, header, _BOLD)).encode()
    lines = map(written, count(2), rows)
    while piece := "".join(islice(lines, _ROWS_A_PIECE)):
        yield piece.encode()
    yield b"</sheetData></worksheet>"


def _cell(place: str, value: object, style: str) -> str:
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float | Decimal) and isfinite(value):
        return f'<c r="{place}"><v>{value}</v></c>'
    if isinstance(value, date) and value >= _FIRST_SAFE_DAY:
        return f'<c r="{place}"{_DATE}><v>{(value - SPREADSHEET_EPOCH).days}</v></c>'
    text = escape(_UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value)))
    return f'<c r="{place}"{style} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _contents(sheets: list[str]) -> dict[str, str]:
    """The parts that say what the workbook holds."""
    parts = {**dict.fromkeys(sheets, "worksheet"), "styles.xml": "styles"}
    tabs = "".join(
        f'<sheet name="Sheet{number}" sheetId="{number}" r:id="rId{number}"/>'
        for number in range(1, len(sheets) + 1)
    )
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_MEDIA}.{kind}+xml"/>'
        for name, kind in {**parts, "workbook.xml": "sheet.main"}.items()
    )
    return {
        "xl/styles.xml": _STYLES,
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{tabs}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "_rels/.rels": _relations({"xl/workbook.xml": "officeDocument"}),
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels"'
        f' ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
    }


def _relations(parts: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{name}"/>'
        for number, (name, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
