"""Offers rows as a download."""

import tempfile
from collections.abc import Sequence
from itertools import chain

from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from screening.tables.writing import Rows, csv_chunks, write_xlsx


def table_response(
    name: str, header: Sequence[object], rows: Rows, format: str = "csv"
) -> StreamingHttpResponse:
    """Stream `name`.xlsx or `name`.csv; the CSV's byte order mark tells Excel it is UTF-8."""
    if format == "xlsx":
        file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
        write_xlsx(file, header, rows)
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=f"{name}.xlsx")
    return StreamingHttpResponse(
        chain(["\ufeff"], csv_chunks(header, rows)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"{name}.csv") or ""},
    )
