"""Folded copies of ids and names, so that matching and prefix search use a plain index."""

import unicodedata
from typing import Any

from django.db import models

KEY_LENGTH = 200
_LAST_CHARACTER = "\U0010ffff"
_JOINERS = "'’`."


def fold_identifier(text: str) -> str:
    """An id without case or spaces. Leading zeros and punctuation tell ids apart, so they stay."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())[:KEY_LENGTH]


def fold_name(text: str) -> str:
    """A name without case, accents or punctuation: "O'Néill-Ruiz" becomes "oneill ruiz"."""
    letters = (
        character if unicodedata.category(character)[0] in "LMN" else " "
        for character in unicodedata.normalize("NFKD", text).casefold()
        if not unicodedata.combining(character) and character not in _JOINERS
    )
    return " ".join("".join(letters).split())[:KEY_LENGTH]


def starting_with(field: str, prefix: str) -> models.Q:
    """A prefix match as a range, which SQLite answers from an index where LIKE would scan."""
    return models.Q(**{f"{field}__gte": prefix, f"{field}__lt": prefix + _LAST_CHARACTER})


class KeyField(models.CharField):  # type: ignore[type-arg]
    """A column that the model's `derive_key` fills on every insert and save, bulk_create too."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        key: str = model_instance.derive_key(self.attname)
        setattr(model_instance, self.attname, key)
        return key

    def db_parameters(self, connection: Any) -> Any:
        """Order by code point on PostgreSQL, as SQLite does, or a range would not be a prefix."""
        parameters = super().db_parameters(connection)
        return {**parameters, "collation": "C" if connection.vendor == "postgresql" else None}
