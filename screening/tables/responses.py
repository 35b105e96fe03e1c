"""Offers rows as a download."""

from collections.abc import Iterator, Sequence
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from screening.tables import workbooks
from screening.tables.writing import Rows, csv_chunks


def table_response(
    name: str, header: Sequence[object], rows: Rows, format: str = "csv"
) -> StreamingHttpResponse:
    """Stream `name`.xlsx or `name`.csv; the CSV's byte order mark tells Excel it is UTF-8."""
    if format == "xlsx":
        return _download(f"{name}.xlsx", workbooks.xlsx_chunks(header, rows), workbooks.MEDIA_TYPE)
    text = chain(["\ufeff"], csv_chunks(header, rows))
    return _download(f"{name}.csv", map(str.encode, text), "text/csv; charset=utf-8")


def _download(name: str, pieces: Iterator[bytes], media_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, name) or ""
    return StreamingHttpResponse(pieces, media_type, headers={"Content-Disposition": disposition})
