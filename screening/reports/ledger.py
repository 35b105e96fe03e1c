"""Replaces facts that have changed, and moves the sums by the difference."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date
from hashlib import blake2b
from operator import attrgetter
from typing import Any

from django.utils import timezone

from screening.config import bulk
from screening.patients.models import Patient
from screening.reports.facts import facts_of
from screening.reports.facts.row import Row
from screening.reports.models import OPEN, Fact, Tally
from screening.reports.models.counts import Cell
from screening.reports.rollups import ROLLUPS

_CHUNK = 900
_BLANK = {field.attname: field.get_default() for field in Cell._meta.fields}
_PROJECTIONS = {
    name: (rollup.topic, attrgetter("month", "site", *rollup.columns))
    for name, rollup in ROLLUPS.items()
}


class Ledger:
    """Call `recount` as often as needed and then `post`, in one transaction and one at a time."""

    def __init__(self) -> None:
        self._today = timezone.localdate()
        self._moves: dict[str, Counter[tuple[Any, ...]]] = defaultdict(Counter)

    def recount(self, people: Collection[int]) -> None:
        if not people:
            return
        wanted, stale, gone = Counter(facts_of(people)), [], []
        theirs = Fact.objects.filter(patient__in=people)
        for key, since, *values in theirs.as_of(None).values_list("pk", "since", *Row._fields):
            if wanted[fact := Row(*values)]:
                wanted[fact] -= 1
            else:
                stale.append((key, since))
                gone.append(fact)
        new = list(wanted.elements())
        self._retire(Fact, stale)
        span = (self._today, OPEN)
        bulk.insert(Fact, ("since", "until", *Row._fields), (span + fact for fact in new))
        self._move(new, gone)
        if gone:
            theirs.exclude(patient__in=Patient.objects.filter(pk__in=people)).delete()

    def post(self) -> None:
        moves = {
            _digest(name, values): (name, values, move)
            for name, counter in self._moves.items()
            for values, move in counter.items()
            if move
        }
        keys, before, stale = list(moves), {}, []
        for start in range(0, len(keys), _CHUNK):
            tallies = Tally.objects.as_of(None).filter(key__in=keys[start : start + _CHUNK])
            for pk, since, key, count in tallies.values_list("pk", "since", "key", "count"):
                stale.append((pk, since))
                before[key] = count
        self._retire(Tally, stale)
        rows = (
            (name, key, count, *self._cell(name, values))
            for key, (name, values, move) in sorted(moves.items(), key=_stored_order)
            if (count := before.get(key, 0) + move)
        )
        bulk.insert(Tally, ("rollup", "key", "count", *_BLANK), rows)
        self._moves.clear()

    def _move(self, new: list[Row], gone: list[Row]) -> None:
        for facts, apply in ((new, Counter.update), (gone, Counter.subtract)):
            by_topic = defaultdict(list)
            for fact in facts:
                by_topic[fact.topic].append(fact)
            for name, (topic, project) in _PROJECTIONS.items():
                apply(self._moves[name], map(project, by_topic[topic]))

    def _cell(self, name: str, values: tuple[Any, ...]) -> Collection[Any]:
        columns = zip(("month", "site", *ROLLUPS[name].columns), values, strict=True)
        return (_BLANK | dict(columns, since=self._today)).values()

    def _retire(self, model: type[Fact | Tally], rows: list[tuple[int, date]]) -> None:
        """Versions last a day at least: one made today is simply replaced."""
        for start in range(0, len(rows), _CHUNK):
            chunk = model.objects.filter(pk__in=[pk for pk, _ in rows[start : start + _CHUNK]])
            chunk.filter(since__gte=self._today).delete()
            chunk.update(until=self._today)


def _stored_order(move: tuple[int, tuple[str, tuple[Any, ...], int]]) -> tuple[str, int]:
    """Rows that are read together lie together."""
    name, values, _ = move[1]
    return name, values[0]


def _digest(name: str, values: tuple[Any, ...]) -> int:
    return int.from_bytes(
        blake2b(repr((name, values)).encode(), digest_size=8).digest(), signed=True
    )
