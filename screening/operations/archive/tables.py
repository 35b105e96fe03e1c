"""Tables as compressed lines of JSON, one for each row, spelt alike by SQLite and PostgreSQL."""

import gzip
import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from django.apps.registry import Apps
from django.db import connection, transaction
from django.db.models import AutoField, BinaryField, Model

from screening.config import bulk

# Sign-ins and signs of life belong to the machines that ran the programme.
_PASSING = ("django_session", "service_heartbeat")
_BATCH = 2000


def lasting(apps: Apps) -> dict[str, type[Model]]:
    models = {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}
    return {table: models[table] for table in sorted(models) if table not in _PASSING}


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as it is at one moment, without making any writer wait."""
    database: Any = connection
    database.ensure_connection()
    if database.vendor == "postgresql":
        with transaction.atomic():
            database.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    usual, database.transaction_mode = database.transaction_mode, "DEFERRED"
    try:
        with transaction.atomic():
            yield
    finally:
        database.transaction_mode = usual


def dump(model: type[Model], file: IO[bytes]) -> dict[str, Any]:
    """Write every row, and return the table's entry for the manifest."""
    quote, rows = connection.ops.quote_name, 0
    columns = [str(field.column) for field in model._meta.local_concrete_fields]
    encode = json.JSONEncoder(default=_text, separators=(",", ":"), check_circular=False).encode
    with connection.chunked_cursor() as cursor, gzip.open(file, "wb", compresslevel=1) as packed:
        cursor.execute(
            f"SELECT {', '.join(map(quote, columns))} FROM {quote(model._meta.db_table)}"
        )
        while some := cursor.fetchmany(_BATCH):
            packed.write("\n".join([*map(encode, some), ""]).encode())
            rows += len(some)
    return {"columns": columns, "rows": rows, "last_id": _last_id(model)}


def load(model: type[Model], path: Path, entry: dict[str, Any]) -> None:
    """Fill a table that is in the shape it had when it was dumped."""
    columns, fields = entry["columns"], model._meta.local_concrete_fields
    binary = [columns.index(field.column) for field in fields if isinstance(field, BinaryField)]
    with gzip.open(path, "rb") as lines:
        while some := list(islice(lines, _BATCH)):
            rows = json.loads(b"[%s]" % b",".join(some))
            for place in binary:
                for row in rows:
                    row[place] = None if row[place] is None else b64decode(row[place])
            bulk.insert(model, columns, rows)
    if entry["last_id"]:
        _continue_from(model, entry["last_id"])


def _text(value: Any) -> str:
    """As Django stores it in SQLite, where times are compared as text. PostgreSQL reads that."""
    if isinstance(value, datetime):
        return str(value).removesuffix("+00:00")
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    return value.hex if isinstance(value, UUID) else str(value)


def _last_id(model: type[Model]) -> int | None:
    """It outlives an erased row, whose number the audit log holds and nobody else may be given."""
    if not isinstance(model._meta.pk, AutoField):
        return None
    query = {
        "sqlite": "SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))",
    }
    with connection.cursor() as cursor:
        cursor.execute(query[connection.vendor], [model._meta.db_table])
        last: int | None = cursor.fetchone()[0]
    return last


def _continue_from(model: type[Model], last: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
