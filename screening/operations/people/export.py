"""One person's whole record, as a page to read, as JSON, and as their original photographs."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from django.core.files.storage import default_storage
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import BinaryField, FileField, Model
from django.template.loader import render_to_string
from django.utils import timezone

from screening.accounts.models import User
from screening.audit.log import record
from screening.audit.models import Entry
from screening.imaging.models import Photograph
from screening.operations import stored
from screening.operations.people.holdings import holdings, rows_of
from screening.patients.models import Patient

_ENDINGS = {"jpeg": "jpg", "dicom": "dcm"}
_MACHINERY = {"signature", "link", "position", "token", *Patient.KEY_FIELDS}
_SECTIONS = ("patients", "imaging", "review", "followup", "processing")


def files(patient: Patient, by: User | None) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each file's path and pieces. The export is in the audit log before any is made."""
    record(by, "patient.exported", patient=patient)
    held = holdings(patient)
    theirs = Entry.objects.filter(patient_pk__in=held[Patient])
    held[Entry] = set(theirs.values_list("pk", flat=True))
    tables = {
        model: [row for rows in rows_of(model, held[model]) for row in rows]
        for model in sorted(held, key=_place)
    }
    return _written(patient, tables)


def _written(
    patient: Patient, tables: dict[type[Model], list[Model]]
) -> Iterator[tuple[str, Iterable[bytes]]]:
    missing = []
    for model, rows in tables.items():
        for row, column in ((row, name) for row in rows for name in stored.file_columns(model)):
            if path := _path(row, column):
                try:
                    with default_storage.open(str(getattr(row, column))) as file:
                        yield path, file.chunks()
                except FileNotFoundError:
                    missing.append(path)
    whole = {model._meta.label: list(map(_exact, rows)) for model, rows in tables.items()}
    yield "record.json", [json.dumps(whole, cls=DjangoJSONEncoder, indent=1).encode()]
    names: dict[tuple[Any, Any], str] = {}
    sections = [
        (model._meta, [list(_readable(row, tables, names)) for row in rows])
        for model, rows in tables.items()
    ]
    context = {"patient": patient, "sections": sections, "missing": missing, "now": timezone.now()}
    yield "record.html", [render_to_string("operations/record.html", context).encode()]


def _place(model: type[Model]) -> tuple[bool, int, str]:
    app = model._meta.app_label
    return model is not Patient, (*_SECTIONS, app).index(app), model._meta.label


def _path(row: Model, column: str) -> str:
    if not (name := str(getattr(row, column))):
        return ""
    if isinstance(row, Photograph):
        return f"photographs/{row.pk}.{_ENDINGS.get(row.format.lower(), row.format.lower())}"
    return f"other-files/{row._meta.model_name}-{row.pk}{PurePosixPath(name).suffix}"


def _fields(row: Model) -> list[Any]:
    return [field for field in row._meta.concrete_fields if field.name not in _MACHINERY]


def _exact(row: Model) -> dict[str, Any]:
    values = {}
    for field in _fields(row):
        value = field.value_from_object(row)
        if isinstance(field, FileField):
            value = _path(row, field.name)
        elif isinstance(field, BinaryField) and value is not None:
            value = b64encode(value).decode()
        values[field.name] = value
    return values


def _readable(
    row: Model, theirs: Iterable[type[Model]], names: dict[tuple[Any, Any], str]
) -> Iterator[tuple[str, Any, bool]]:
    """Label, value and whether it is a link. Their own rows go by number, and staff by name."""
    for field in _fields(row):
        value = field.value_from_object(row)
        if value in (None, "", [], {}) or isinstance(field, BinaryField):
            continue
        if isinstance(field, FileField):
            value = _path(row, field.name)
        elif field.is_relation and field.related_model not in theirs:
            if (key := (field.related_model, value)) not in names:
                names[key] = str(getattr(row, field.name))
            value = names[key]
        elif field.choices:
            value = getattr(row, f"get_{field.name}_display")()
        elif isinstance(value, dict | list):
            value = json.dumps(value, ensure_ascii=False)
        yield field.verbose_name, value, isinstance(field, FileField)
