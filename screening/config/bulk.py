"""Writes many rows through one statement.

Django's own bulk methods compile SQL for every cell, which is most of the time of a large import.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import JSONField, Model

_READY = (str, int, bool, type(None))


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The values go to the database driver as they are."""
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", list(rows))
            return
        with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def insert_all(rows: Sequence[Model]) -> None:
    """As `bulk_create`, except that the rows are not given their keys."""
    if rows:
        fields: list[Any] = [f for f in rows[0]._meta.concrete_fields if not f.primary_key]
        insert(type(rows[0]), [field.column for field in fields], _values(rows, fields))


def update_all(rows: Sequence[Model], names: Sequence[str]) -> None:
    """As `bulk_update`, except that fields which fill themselves on saving do so."""
    if rows:
        meta, quote = rows[0]._meta, connection.ops.quote_name
        fields: list[Any] = [*map(meta.get_field, names), meta.pk]
        *changes, which = (f"{quote(field.column)} = %s" for field in fields)
        statement = f"UPDATE {quote(meta.db_table)} SET {', '.join(changes)} WHERE {which}"
        with connection.cursor() as cursor:
            cursor.executemany(statement, _values(rows, fields))


def _values(rows: Sequence[Model], fields: list[Any]) -> list[tuple[Any, ...]]:
    database = connections[DEFAULT_DB_ALIAS]

    def column(field: Any) -> Iterator[Any]:
        ready = () if isinstance(field, JSONField) else _READY
        for row in rows:
            value = field.pre_save(row, row._state.adding)
            yield value if type(value) in ready else field.get_db_prep_save(value, database)

    return list(zip(*map(column, fields), strict=True))
