"""Turn what someone types into a search box into conditions on the register."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import reduce
from operator import and_, or_

from django.db.models import Q

from screening.patients.keys import fold_identifier, fold_name, starting_with

_DATE = re.compile(r"\b(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})\b")
_MOST_WORDS = 6
BY_NAME = ("family_key", "given_key", "pk")
_BY_GIVEN_NAME = ("given_key", "family_key", "pk")
_BY_ID = ("identifier_key",)


def attempts(text: str) -> Iterator[tuple[Q, tuple[str, ...]]]:
    """Conditions to try in turn until one finds somebody; all but the last are index ranges.

    Each comes with the order of its own index, so that a broad match is never sorted.
    """
    identifier = fold_identifier(text.replace("\0", ""))
    if not identifier:
        return
    yield Q(identifier_key=identifier), _BY_ID
    births = _birth_dates(text)
    born = Q(date_of_birth__in=births) if births else Q()
    words = fold_name(_DATE.sub(" ", text) if births else text).split()[:_MOST_WORDS]
    if births and not words:
        yield born, BY_NAME
    if any(character.isdigit() for character in identifier):
        yield starting_with("identifier_key", identifier), _BY_ID
    if not words or any(character.isdigit() for word in words for character in word):
        return
    yield born & _name_prefixes(words), BY_NAME
    yield born & starting_with("given_key", " ".join(words)), _BY_GIVEN_NAME
    anywhere = (Q(family_key__contains=word) | Q(given_key__contains=word) for word in words)
    yield born & reduce(and_, anywhere), BY_NAME


def _birth_dates(text: str) -> list[date]:
    """Every date the text could mean: a search may offer both day-first and month-first."""
    match = _DATE.search(text)
    if not match:
        return []
    first, middle, last = map(int, match.groups())
    dates = []
    for year, month, day in ((first, middle, last), (last, middle, first), (last, first, middle)):
        with suppress(ValueError):
            dates.append(date(year, month, day))
    return [day for day in dates if day.year >= 1900]


def _name_prefixes(words: list[str]) -> Q:
    """The words as the start of a family name, or split either way round into both names."""
    readings = [starting_with("family_key", " ".join(words))]
    for cut in range(1, len(words)):
        before, after = " ".join(words[:cut]), " ".join(words[cut:])
        readings += [
            starting_with("family_key", family) & starting_with("given_key", given)
            for family, given in ((before, after), (after, before))
        ]
    return reduce(or_, readings)
