"""Figures, read as a page reads them."""

from django.utils import timezone

from screening.audit import chain
from screening.reports import counting, people
from screening.reports.figures import figures
from screening.reports.measures import MEASURES
from screening.reports.periods import Period, month_of
from screening.reports.selection import Selection


def select(user, period=None, **more):
    this_year = Period.year_to(month_of(timezone.localdate()))
    return Selection.of(user, Period.parse(period) if period else this_year, **more)


def figure(key, selection):
    return figures(selection, [MEASURES[key]])[0]


def counted(key, selection):
    """The numerator and the denominator."""
    found = figure(key, selection)
    return (found.estimate.count if found.estimate else 0), found.total


def names_behind(key, selection, met=None):
    facts = people.behind(MEASURES[key], selection, met)
    return "".join(sorted(fact.patient.given_name for fact in facts))


def catch_up():
    """What the sweeper does."""
    chain.seal()
    counting.catch_up()
