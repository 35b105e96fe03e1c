import io
import itertools
import tempfile
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from screening.tables import workbooks
from screening.tables.dates import DateError, Order, depends_on_order, parse_date
from screening.tables.reading import TableError, read_table
from screening.tables.responses import table_response
from screening.tables.writing import csv_chunks

TODAY = date(2025, 6, 1)


def read(content):
    header, rows = read_table(content, lambda cells: "id" in cells)
    return [header.cells, *(row.cells for row in rows)]


def workbook(rows):
    return openpyxl.load_workbook(io.BytesIO(b"".join(workbooks.xlsx_chunks(["id", "text"], rows))))


@pytest.mark.parametrize(
    "text",
    [
        "1960-04-03",
        "1960/4/3",
        "19600403",
        "03/04/1960",
        "3.4.60",
        "3-Apr-60",
        "3rd April 1960",
        "April 3, 1960",
        "Sunday, 3 April 1960",
        "3 de abril de 1960",
        "1960-04-03T00:00:00",
        "22009",
    ],
)
def test_spellings_of_one_date(text):
    assert parse_date(text, Order.DAY_FIRST, latest=TODAY) == date(1960, 4, 3)


@pytest.mark.parametrize("text", ["31/02/1960", "1960", "April 1960", "soon", "04/13/1960"])
def test_what_is_not_a_day_first_date_is_refused(text):
    with pytest.raises(DateError):
        parse_date(text, Order.DAY_FIRST, latest=TODAY)


@settings(max_examples=60)
@given(st.dates(date(1926, 1, 1), TODAY))
def test_any_date_survives_either_order_and_a_short_year(day):
    for order, spelling in ((Order.DAY_FIRST, "%d/%m/%y"), (Order.MONTH_FIRST, "%m/%d/%Y")):
        text = day.strftime(spelling)
        assert parse_date(text, order, latest=TODAY) == day
        assert depends_on_order(text) == (day.day <= 12 and day.day != day.month)


@settings(max_examples=60)
@given(st.lists(st.text("ab'\"=+-@,;é李\n", min_size=1).map(lambda t: f"{t}z".strip()), min_size=1))
def test_written_text_reads_back_and_is_never_a_formula(texts):
    content = "".join(csv_chunks(["id", "text"], enumerate(texts))).encode()
    assert read(content)[1:] == [[str(number), text] for number, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["דוד", "Ng"]),
        ("cp1252", ["Ñúñez", "Éloïse", "ÁLVAREZ", "Hélène", "Søren", "Conceição", "Niccolò"]),
        ("utf-16-le", ["Muñoz", "Øystein"]),
    ],
)
def test_a_few_unusual_names_do_not_mislead_the_decoding(encoding, names):
    text = "id\tsurname\tfirst name\tdob\n" + "\t".join(["000", *names, "1960-01-01\n"])
    assert read(text.encode(encoding))[1][1:-1] == names


def test_a_formula_is_disarmed_in_csv_and_stays_text_in_xlsx():
    rows = [["007", "=1+1"]]
    assert "".join(csv_chunks(["id", "text"], rows)).splitlines()[1] == "007,'=1+1"
    cells = workbook(rows).active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("007", "s"), ("=1+1", "s")]


def test_a_workbook_keeps_each_kind_of_value():
    row = [7, 0.25, True, None, " <b>&李\n", date(1960, 4, 3), date(1900, 1, 1), "bell\a"]
    assert list(workbook([row]).active.values)[1] == (
        *row[:5],
        datetime(1960, 4, 3),
        "1900-01-01",
        "bell_x0007_",
    )


@pytest.mark.parametrize(("count", "lengths"), [(0, [1]), (4, [3, 3]), (5, [3, 3, 2])])
def test_a_full_sheet_goes_on_to_another(monkeypatch, count, lengths):
    monkeypatch.setattr(workbooks, "SHEET_ROWS", 3)
    sheets = [list(sheet.values) for sheet in workbook([n, "a"] for n in range(count))]
    assert list(map(len, sheets)) == lengths
    assert [row[0] for rows in sheets for row in rows[1:]] == list(range(count))


def test_a_workbook_leaves_as_it_is_made_and_touches_no_disk(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    rows = ([number] for number in range(100_000))
    sent = itertools.accumulate(map(len, table_response("people", ["id"], rows, "xlsx")))
    assert any(size > 10_000 for size in sent)
    assert next(rows)[0] < 20_000


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xd0\xcf\x11\xe0 old workbook", "old or password-protected"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b'id,name\n1,"never closed\n2,b\n', "Row 2"),
    ],
)
def test_unreadable_files_name_the_cause(content, cause):
    with pytest.raises(TableError, match=cause):
        read(content)
