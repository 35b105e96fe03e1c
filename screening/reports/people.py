"""The people behind a figure."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import Case, QuerySet, Value, When
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import scoped
from screening.reports.facts import row
from screening.reports.measures import Measure
from screening.reports.models import Fact
from screening.reports.names import LEVELS, MACHINE, Names
from screening.reports.rollups import ROLLUPS
from screening.reports.selection import Selection

SHOWN = ("day", "clinic", "camera", "machine", "level", "final", "cleared", "weeks")
_DAYS = {
    row.PERSON: _("Registered"),
    row.DUE: _("Due"),
    row.OFFER: _("Offered"),
    row.VISIT: _("Visit"),
    row.GRADE: _("Graded"),
    row.REFERRAL: _("Referred"),
}
Column = tuple[object, Callable[[Any], object]]


def behind(measure: Measure, selection: Selection, met: bool | None = None) -> QuerySet[Any]:
    """Latest first, each with `met`. Someone since moved to another site is no longer shown."""
    period, numerator = selection.period, measure.numerator(selection)
    facts = selection.narrow(Fact.objects.all()).filter(
        measure.denominator(selection), topic=ROLLUPS[measure.family].topic
    )
    if not measure.timeless:
        facts = facts.filter(day__range=(period.start, period.end))
    if met is not None:
        facts = facts.filter(numerator if met else ~numerator)
    if selection.as_of:
        facts = scoped(facts, selection.user, "patient__site")
    passed = Case(When(numerator, then=True), default=False) if numerator else Value(True)
    return facts.annotate(met=passed).order_by("-day", "-pk")


def day_heading(measure: Measure) -> object:
    return _DAYS[ROLLUPS[measure.family].topic]


def columns(measure: Measure) -> Iterator[Column]:
    """What is worth showing of each fact, besides the person and the day. They read `SHOWN`."""
    names, topic = Names(), ROLLUPS[measure.family].topic
    yield _("Clinic"), lambda fact: fact.clinic
    if measure.family in ("machine", "drift"):
        yield _("Camera"), lambda fact: names.of("camera", fact.camera)
        yield _("The machine"), lambda fact: MACHINE.get(fact.machine, "")
    if topic == row.GRADE:
        yield _("Their grade"), lambda fact: _level(fact.level)
    if topic in (row.VISIT, row.GRADE):
        yield _("Final grade"), lambda fact: _("Cleared") if fact.cleared else _level(fact.final)
    if measure.key == "timely" or topic == row.REFERRAL:
        yield _("Weeks taken"), lambda fact: None if fact.weeks == row.NEVER else fact.weeks


def _level(level: int | None) -> object:
    return "" if level is None else LEVELS[level]
