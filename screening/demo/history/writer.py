"""Collects rows for any model, giving each its key at once so that others can point at it."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models
from django.utils import timezone

from screening.config import bulk

Row = dict[str, Any]


def _moment(value: datetime) -> datetime:
    return value.astimezone(UTC).replace(tzinfo=None)


class _Table:
    def __init__(self, model: type[models.Model]) -> None:
        fields = model._meta.concrete_fields
        self.model, self.rows = model, list[Row]()
        self.last_id = model._base_manager.aggregate(last=models.Max("pk"))["last"] or 0
        self.columns = [field.attname for field in fields]
        self.defaults = {field.attname: field.get_default() for field in fields}
        self.adapters: dict[str, Callable[[Any], object]] = {}
        for field in fields:
            if isinstance(field, models.DateTimeField):
                self.adapters[field.attname] = _moment
                if field.auto_now:
                    self.defaults[field.attname] = timezone.now()
            elif isinstance(field, models.JSONField):
                self.adapters[field.attname] = json.dumps

    def flush(self) -> None:
        values = itemgetter(*self.columns)
        bulk.insert(self.model, self.columns, (values(self._whole(row)) for row in self.rows))
        self.rows = []

    def _whole(self, row: Row) -> Row:
        whole = self.defaults | row
        if len(whole) != len(self.defaults):
            raise TypeError(f"{self.model.__name__} has no {row.keys() - self.defaults.keys()}")
        for name, adapt in self.adapters.items():
            if whole[name] is not None:
                whole[name] = adapt(whole[name])
        return whole


class Writer:
    """Use it inside a transaction: a row may point at one that is written after it."""

    def __init__(self) -> None:
        self._tables: dict[type[models.Model], _Table] = {}

    def add(self, model: type[models.Model], /, **values: Any) -> Row:
        """The row, with its `id`. It can be changed until the next `flush`."""
        table = self._tables.get(model) or self._tables.setdefault(model, _Table(model))
        table.last_id = values["id"] = table.last_id + 1
        table.rows.append(values)
        return values

    def flush(self) -> None:
        for table in self._tables.values():
            table.flush()
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), list(self._tables)):
                cursor.execute(statement)
