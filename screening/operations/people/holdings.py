"""Follows the database's own references from a person, so that no new table can be forgotten."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import SET_NULL, Model, Q, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

from screening.imaging.models import Photograph
from screening.operations.batching import in_batches
from screening.patients.keys import fold_identifier
from screening.patients.models import Patient
from screening.processing.models import BatchFile
from screening.reports.models import Fact

Holdings = dict[type[Model], set[Any]]

_COVERED = Fact._meta.get_field("visit")  # Each fact also names its person, by an indexed column.


def holdings(patient: Patient) -> Holdings:
    """The keys of their rows, with those of records merged into theirs."""
    found: Holdings = defaultdict(set)
    _add(found, Patient, {patient.pk})
    ids = {person.identifier_key for rows in rows_of(Patient, found[Patient]) for person in rows}
    # These came with the person's ID, and are on nobody's record yet.
    unfiled: list[tuple[type[Model], str, Q]] = [
        (Photograph, "stated_identifier", Q(visit=None)),
        (BatchFile, "identifier", Q(photograph=None)),
    ]
    for model, column, which in unfiled:
        stated = model._base_manager.filter(which).values_list("pk", column)
        _add(found, model, {pk for pk, said in stated if fold_identifier(said) in ids})
    return {model: keys for model, keys in found.items() if keys}


def rows_of(model: type[Model], keys: set[Any], column: str = "pk") -> Iterator[QuerySet[Any]]:
    for some in in_batches(sorted(keys)):
        yield model._base_manager.filter(**{f"{column}__in": some}).order_by("pk")


def _add(found: Holdings, model: type[Model], keys: set[Any]) -> None:
    new = keys - found[model]
    found[model] |= new
    relations: Any = get_candidate_relations_to_delete(model._meta) if new else ()
    for relation in relations:
        if relation.on_delete is not SET_NULL and relation.field is not _COVERED:
            for rows in rows_of(relation.related_model, new, relation.field.name):
                _add(found, relation.related_model, set(rows.values_list("pk", flat=True)))
