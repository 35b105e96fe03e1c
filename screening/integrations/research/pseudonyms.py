"""Pseudonyms and splits never change, so the people a model learnt from can be told later."""

import secrets
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from screening.integrations.models import Pseudonym

TEST_ONE_IN = 5


class Alias(NamedTuple):
    code: str
    split: str


@transaction.atomic
def aliases(people: Collection[int]) -> dict[int, Alias]:
    """By person's key. One who was in training under any of their records stays in training."""
    rows = Pseudonym.objects.filter(patient__in=people).order_by("pk")
    new = set(people) - set(rows.values_list("patient", flat=True))
    Pseudonym.objects.bulk_create(_drawn(person) for person in new)
    found: dict[int, Alias] = {}
    for person, code, split in rows.values_list("patient", "code", "split"):
        first = found.setdefault(person, Alias(code, split))
        if split == "train":
            found[person] = first._replace(split=split)
    return found


def people_behind(codes: Iterable[str]) -> QuerySet[Pseudonym, int]:
    """The keys of the people who have these pseudonyms."""
    return Pseudonym.objects.filter(code__in=list(codes)).values_list("patient", flat=True)


def _drawn(person: int) -> Pseudonym:
    """A letter first, so that no spreadsheet takes it for a number."""
    split = "train" if secrets.randbelow(TEST_ONE_IN) else "test"
    return Pseudonym(patient_id=person, code=f"R{secrets.randbelow(10**16):016}", split=split)
