"""Finds records that may be the same person."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from collections.abc import Set as AbstractSet
from datetime import date
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import User
from screening.accounts.scoping import scoped
from screening.audit.log import record
from screening.patients.models import Likeness, Patient

REASONS = {
    "same": _("Same name and date of birth"),
    "name": _("Same date of birth, similar name"),
    "renamed": _("Same date of birth, given name and postcode"),
    "id": _("Same date of birth, and ids that differ only in zeros or punctuation"),
    "birth": _("Same name, similar date of birth"),
}
_SIMILAR = 0.8
# Each record is compared with this many that share a key, so a crowd born on a placeholder date
# costs no more than any other.
_NEIGHBOURS = 20


class Person(NamedTuple):
    pk: int
    identifier_key: str
    family_key: str
    given_key: str
    date_of_birth: date
    postcode: str

    @property
    def bare_id(self) -> str:
        return "".join(filter(str.isalnum, self.identifier_key)).lstrip("0")

    @property
    def place(self) -> str:
        return self.postcode.replace(" ", "").casefold()


def find_duplicates() -> None:
    """Look through the whole register and note each likely pair, once."""
    people = Patient.objects.unmerged().values_list(*Person._fields)
    by_birth = people.order_by("date_of_birth", "family_key", "given_key").iterator(5000)
    by_name = people.order_by("family_key", "given_key", "pk").iterator(5000)
    pairs = [
        *_pairs(map(Person._make, by_birth), lambda p: p.date_of_birth, _name_keys),
        *_pairs(map(Person._make, by_name), lambda p: (p.family_key, p.given_key), _birth_keys),
    ]
    found = [
        Likeness(first_id=min(one.pk, other.pk), second_id=max(one.pk, other.pk), reason=reason)
        for one, other, reason in pairs
    ]
    Likeness.objects.bulk_create(found, batch_size=1000, ignore_conflicts=True)


def open_pairs(user: User) -> QuerySet[Likeness]:
    """Pairs that nobody has settled, where the user may see both people."""
    pairs = Likeness.objects.filter(
        dismissed_at=None, first__merged_into=None, second__merged_into=None
    )
    return scoped(scoped(pairs, user, "first__site"), user, "second__site")


@transaction.atomic
def dismiss(pair: Likeness, *, by: User) -> None:
    """Remember that these are two people."""
    Likeness.objects.filter(pk=pair.pk).update(dismissed_at=timezone.now())
    record(by, "patient.not_duplicate", patient=pair.first_id, other=pair.second_id)


def likeness(one: Person, other: Person) -> str | None:
    """The key in REASONS for why two records look like one person."""
    names, other_names = (one.family_key, one.given_key), (other.family_key, other.given_key)
    same_place = bool(one.place) and one.place == other.place
    if one.date_of_birth != other.date_of_birth:
        near = _mistyped(one.date_of_birth, other.date_of_birth, same_place)
        return "birth" if near and names == other_names else None
    if sorted(names) == sorted(other_names):
        return "same"
    if one.bare_id == other.bare_id:
        return "id"
    if all(map(_similar, names, other_names)):
        return "name"
    return "renamed" if same_place and one.given_key == other.given_key else None


def _pairs(
    people: Iterator[Person],
    block: Callable[[Person], Hashable],
    keys: Callable[[Person], AbstractSet[Hashable]],
) -> Iterator[tuple[Person, Person, str]]:
    for _block, members in groupby(people, block):
        sharing: dict[Hashable, list[Person]] = defaultdict(list)
        for person in members:
            candidates = set()
            for key in keys(person):
                candidates.update(sharing[key][-_NEIGHBOURS:])
                sharing[key].append(person)
            for other in candidates:
                if reason := likeness(person, other):
                    yield person, other, reason


def _name_keys(person: Person) -> AbstractSet[Hashable]:
    return {person.family_key, person.given_key, person.bare_id} - {""}


def _birth_keys(person: Person) -> AbstractSet[Hashable]:
    born = person.date_of_birth
    return {(born.year, frozenset([born.month, born.day])), person.place} - {""}


def _similar(one: str, other: str) -> bool:
    """A misspelling, an initial, or one of several names."""
    short, long = sorted([one, other], key=len)
    if long.startswith(short) or set(short.split()) <= set(long.split()):
        return True
    return SequenceMatcher(None, one, other).ratio() >= _SIMILAR


def _mistyped(one: date, other: date, same_place: bool) -> bool:
    """Day and month exchanged or, at one postcode, a single part wrong."""
    if (one.year, one.month, one.day) == (other.year, other.day, other.month):
        return True
    wrong = (one.year != other.year) + (one.month != other.month) + (one.day != other.day)
    return same_place and wrong == 1
