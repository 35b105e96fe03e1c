"""What every person's story shares: the calendar, the cast, the clinics and the pen."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from django.utils import timezone

from screening.audit import signing
from screening.audit.models import Entry
from screening.demo.history.cast import Cast, Place
from screening.demo.history.pool import Look, Pool
from screening.demo.history.writer import Row, Writer
from screening.followup.models import Clinic, Letter, Slot
from screening.followup.retrying import Delivery
from screening.patients.models import DueChange, Status, StatusChange
from screening.protocols.outcomes import next_working_day
from screening.protocols.rules import Rules

_SLOTS_A_CLINIC = 14
AUTONOMY_DAYS = 150


@dataclass
class World:
    """Days before `today` have happened. From `detailed_since` on, every table is written.

    A small programme holds one clinic a week at each site, the first site's being today.
    """

    random: Random
    cast: Cast
    pool: Pool
    today: date
    detailed_since: date
    weekly_clinics: bool
    writer: Writer = field(default_factory=Writer)
    _free_slots: dict[tuple[int, date, str], list[Row]] = field(default_factory=dict)

    @cached_property
    def _zone(self) -> Any:
        return timezone.get_current_timezone()

    @cached_property
    def rules(self) -> Rules:
        return self.cast.protocol.rules

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def after(self, day: date, usual: float, *, slips: float = 0.05) -> date:
        """About `usual` days later, and now and then far later, which fills the failsafe lists."""
        days = usual * self.random.uniform(0.4, 1.6)
        if self.chance(slips):
            days += self.random.expovariate(1 / (10 + 2 * usual))
        return day + timedelta(round(days))

    def moment(self, day: date, hour: int) -> datetime:
        return datetime.combine(day, time(hour, int(self.random.random() * 60)), self._zone)

    def clinic_day(self, place: Place, earliest: date) -> date:
        if not self.weekly_clinics:
            return next_working_day(earliest - timedelta(1))
        weekday = self.today.weekday()
        if number := self.cast.places.index(place):
            weekday = (weekday + 2 * number) % 5
        return earliest + timedelta((weekday - earliest.weekday()) % 7)

    def slot(self, place: Place, day: date, kind: str) -> Row:
        free = self._free_slots.setdefault((place.site.pk, day, kind), [])
        if not free:
            room = f"{place.site.name} health centre"
            clinic = self.writer.add(Clinic, site_id=place.site.pk, place=room, kind=kind, day=day)
            opens = datetime.combine(day, time(9), self._zone)
            for number in range(_SLOTS_A_CLINIC):
                starts_at = opens + timedelta(minutes=20 * number)
                free.append(self.writer.add(Slot, clinic_id=clinic["id"], starts_at=starts_at))
        return free.pop(0)


class Script(NamedTuple):
    """A visit so many days ago, after which all goes promptly until the step that never comes."""

    days_ago: int
    look: Look
    stops_at: str = ""


@dataclass
class Life:
    """One person, as their story stands so far. `row` is their entry in the register."""

    world: World
    place: Place
    row: Row
    willingness: float
    outcome: Row | None = None
    clear_last_time: bool = False
    ever_referable: bool = False
    retinopathy: bool = False
    unsettled: bool = False  # the programme owes them something now
    script: Script | None = None

    def next_step(self, step: str, day: date, usual: float, *, slips: float = 0.05) -> date:
        if self.script is None:
            return self.world.after(day, usual, slips=slips)
        return self.world.today if step == self.script.stops_at else day + timedelta(usual // 3)

    def add(self, model: Any, /, **values: Any) -> Row:
        return self.world.writer.add(model, patient_id=self.row["id"], **values)

    def set_due(self, due_on: date | None, on: date, reason: str) -> None:
        self.row["due_on"] = due_on
        self.add(DueChange, due_on=due_on, set_on=on, reason=reason)

    def set_status(self, status: Status, on: date, reason: str, review: date | None = None) -> None:
        if status == self.row["status"] == Status.ELIGIBLE:
            return
        at = self.world.moment(on, 16)
        self.row.update(
            status=status, status_reason=reason, status_review_on=review, status_changed_at=at
        )
        self.add(
            StatusChange,
            status=status,
            reason=reason,
            review_on=review,
            effective_on=on,
            created_at=at,
        )

    def letter(self, kind: str, written_on: date, sent_on: date, **about: Any) -> Row:
        created_at = self.world.moment(written_on, 16)
        if sent_on < self.world.today:
            about |= {"state": Delivery.SENT, "sent_at": self.world.moment(sent_on, 17)}
            about["sent_to"] = self.row["address"]
        return self.add(Letter, kind=kind, created_at=created_at, **about)

    def audit(self, user: int | None, action: str, at: datetime, *, look: bool = False) -> None:
        if at.date() < self.world.detailed_since:
            return
        said: Row = {"at": at, "user_id": user, "action": action, "is_look": look}
        said["patient_pk"] = self.row["id"]
        self.world.writer.add(Entry, **said, signature=signing.sign(signing.content(Entry(**said))))
