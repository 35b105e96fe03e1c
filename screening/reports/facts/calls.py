"""Who was due, who was offered screening, and who came."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import zip_longest

from screening.followup.models import OfferResult
from screening.followup.retrying import Delivery
from screening.patients.models import Status
from screening.patients.register.status import IN_PROGRAMME, first_due
from screening.reports.facts.records import Record, Values
from screening.reports.facts.row import DUE, NEVER, OFFER, PERSON, Row
from screening.reports.periods import LONGEST, local_day, month_of

GRACE = timedelta(weeks=6)


def standing(record: Record) -> Iterator[Row]:
    """The person as they are now, which belongs to no month."""
    if record.person.status in IN_PROGRAMME:
        fact = record.fact(PERSON, record.person.registered_on, screened=bool(record.visits))
        yield fact._replace(month=0)


def due_dates(record: Record) -> Iterator[Row]:
    return with_previous(_due_dates(record))


def offers(record: Record) -> Iterator[Row]:
    return with_previous(_offers(record))


def with_previous(facts: Iterable[Row]) -> Iterator[Row]:
    last = 0
    for fact in sorted(facts, key=lambda fact: fact.day):
        yield fact._replace(previous=last) if fact.month - last < LONGEST else fact
        last = fact.month


def _due_dates(record: Record) -> Iterator[Row]:
    """A due date counts unless it was moved ahead of time, with nothing yet done about it."""
    person = record.person
    first = first_due(person.date_of_birth, person.registered_on)
    if not record.due_dates and person.due_on:
        first = person.due_on
    changes: list[Values] = [{"due_on": first, "set_on": person.registered_on}, *record.due_dates]
    visits = [visit["date"] for visit in record.visits]
    for change, following in zip_longest(changes, changes[1:]):
        replaced_on = following["set_on"] if following else date.max
        attended_on = visits[0] if visits else None
        visits = [day for day in visits if day > replaced_on]
        if change["due_on"] is None:
            continue
        day = max(change["due_on"], change["set_on"])
        offered_on = _first_offer(record, change, replaced_on)
        came = attended_on is not None and attended_on <= replaced_on
        if (came or offered_on or replaced_on > day) and _eligible(record, day, attended_on):
            served_on = min(filter(None, (offered_on, attended_on)), default=None)
            yield record.fact(
                DUE,
                day,
                offered=_counts_from(day, served_on),
                attended=_counts_from(day, attended_on and attended_on - GRACE),
            )


def _offers(record: Record) -> Iterator[Row]:
    for invitation in record.invitations:
        if invitation["offer"] == 1 and (day := _offered_on(record, invitation)):
            since = invitation["invited_on"]
            came = next((visit["date"] for visit in record.visits if visit["date"] >= since), None)
            yield record.fact(OFFER, day, attended=_counts_from(day, came and came - GRACE))


def _first_offer(record: Record, change: Values, replaced_on: date) -> date | None:
    days = (
        _offered_on(record, invitation)
        for invitation in record.invitations
        if change["set_on"] <= invitation["invited_on"] <= replaced_on
        and invitation["due_on"] == change["due_on"]
    )
    return min(filter(None, days), default=None)


def _offered_on(record: Record, invitation: Values) -> date | None:
    """An offer made by letter is made when the letter leaves."""
    if invitation["result"] == OfferResult.WITHDRAWN:
        return None
    letters = [letter for letter in record.letters if letter["invitation"] == invitation["id"]]
    if sent := [letter["sent_at"] for letter in letters if letter["state"] == Delivery.SENT]:
        return local_day(min(sent))
    waiting = any(letter["state"] != Delivery.CANCELLED for letter in letters)
    return None if waiting else invitation["invited_on"]


def _eligible(record: Record, due_on: date, attended_on: date | None) -> bool:
    """On the day they were due or, if they came by then, before that visit changed anything."""
    day = min(due_on, attended_on - timedelta(1)) if attended_on else due_on
    statuses = [change["status"] for change in record.statuses if change["effective_on"] <= day]
    return not statuses or statuses[-1] == Status.ELIGIBLE


def _counts_from(day: date, done_on: date | None) -> int:
    if done_on is None or month_of(done_on) - month_of(day) >= LONGEST:
        return NEVER
    return month_of(max(day, done_on))
