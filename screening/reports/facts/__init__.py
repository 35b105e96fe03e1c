"""Turns a person's record into the facts that statistics count."""

from collections.abc import Collection, Iterator

from screening.reports.facts import calls, records, screens
from screening.reports.facts.row import Row


def facts_of(people: Collection[int]) -> Iterator[Row]:
    """A record that was merged into another, or erased, has none."""
    for record in records.load(people):
        yield from calls.standing(record)
        yield from calls.due_dates(record)
        yield from calls.offers(record)
        yield from screens.visits(record)
        yield from screens.grades(record)
        yield from screens.referrals(record)
