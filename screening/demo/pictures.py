"""Stores pictures and has the real engine analyse them, for the fictional visits to share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from screening.demo.history.writer import Row
from screening.processing.models import Analysis

if TYPE_CHECKING:
    from analysis import result


def result_columns(found: result.Analysis, file_name: str) -> Row:
    line = found.line(file_name)
    repeated = {field.name for field in Analysis._meta.fields} & line.keys()
    return {name: line[name] for name in repeated} | {"line": line}
