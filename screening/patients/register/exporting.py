"""Writes the register in the columns that an import reads."""

from collections.abc import Iterator
from typing import Any

from screening.accounts.models import User
from screening.audit.log import record
from screening.patients.models import Patient
from screening.patients.register.columns import COLUMNS

HEADER = [column.name for column in COLUMNS]


def export_rows(user: User | None, **filters: Any) -> Iterator[tuple[Any, ...]]:
    """Everyone whom the user may see, in the order they were registered, as a stream."""
    people = Patient.objects.visible_to(user) if user else Patient.objects.all()
    record(user, "register.exported")
    fields = [column.field_name for column in COLUMNS]
    return people.unmerged().filter(**filters).order_by("pk").values_list(*fields).iterator(2000)
