"""Keeps facts and their sums in step with the records.

Every change to a person is in the audit log, so the log says whom to count again. A slow walk
round the register catches any change that bypassed it.
"""

import time
from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from screening.audit.models import Entry
from screening.patients.models import Patient
from screening.reports.ledger import Ledger
from screening.reports.models import Progress

_ENTRIES_A_BATCH = 250
_ENTRIES_FOR_A_PAGE = 150
_PEOPLE_A_BATCH = 800
_PEOPLE_A_STEP = 100  # four times a minute, this goes round 500,000 people in a day
_SECONDS_A_ROUND = 5


def catch_up() -> None:
    """A duty. Entries are read in the order they were sealed, in which none can arrive late."""
    stop_at = time.monotonic() + _SECONDS_A_ROUND
    while time.monotonic() < stop_at and _entries_after(progress(), "position", 1):
        with transaction.atomic():
            state = _locked()
            if entries := _entries_after(state, "position", _ENTRIES_A_BATCH):
                state.position = entries[-1].position
                _count_changes(state, entries)


def freshen() -> bool:
    """Count the last few changes now, for a page. False if there are too many to wait for."""
    entries = _entries_after(progress(), "entry", _ENTRIES_FOR_A_PAGE + 1)
    if len(entries) > _ENTRIES_FOR_A_PAGE:
        return False
    if _people_in(entries):
        with transaction.atomic():
            _count_changes(_locked(), entries)
    return True


@transaction.atomic
def walk_register() -> None:
    """A duty."""
    state = _locked()
    people = range(state.person + 1, state.person + _PEOPLE_A_STEP + 1)
    _recount(people)
    state.person = people[-1] if people[-1] < _last_person() else 0
    state.save()


@transaction.atomic
def count_everyone() -> None:
    state, ledger = _locked(), Ledger()
    reached = Entry.objects.aggregate(entry=Max("pk"), position=Max("position"))
    for first in range(1, _last_person() + 1, _PEOPLE_A_BATCH):
        ledger.recount(range(first, first + _PEOPLE_A_BATCH))
    ledger.post()
    state.entry, state.position = reached["entry"] or 0, reached["position"] or 0
    state.save()


def progress() -> Progress:
    return Progress.objects.get_or_create(pk=1, defaults={"started_on": timezone.localdate()})[0]


def _locked() -> Progress:
    return Progress.objects.select_for_update().get(pk=progress().pk)


def _entries_after(state: Progress, cursor: str, limit: int) -> list[Any]:
    column = "pk" if cursor == "entry" else cursor
    later = Entry.objects.filter(**{f"{column}__gt": getattr(state, cursor)}).order_by(column)
    return list(later.values_list("pk", "position", "patient_pk", "is_look", named=True)[:limit])


def _people_in(entries: list[Any]) -> set[int]:
    return {entry.patient_pk for entry in entries if entry.patient_pk and not entry.is_look}


def _count_changes(state: Progress, entries: list[Any]) -> None:
    _recount(_people_in(entries))
    state.entry = max(state.entry, *(entry.pk for entry in entries))
    state.save()


def _recount(people: Collection[int]) -> None:
    ledger = Ledger()
    ledger.recount(people)
    ledger.post()


def _last_person() -> int:
    return Patient.objects.aggregate(last=Max("pk"))["last"] or 0
