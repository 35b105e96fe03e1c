"""From the findings in both eyes to what happens next, and by when."""

import calendar
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from screening.protocols.findings import Disease, Eye, Sign, View
from screening.protocols.grades import grade, is_clear
from screening.protocols.rules import Rules, Scheme


class Action(StrEnum):
    """Most urgent first."""

    SAME_DAY = "same_day"
    URGENT = "urgent"
    ROUTINE = "routine"
    SLIT_LAMP = "slit_lamp"
    SURVEILLANCE = "surveillance"
    RECALL = "recall"

    @property
    def rank(self) -> int:
        return list(Action).index(self)


URGENT_ACTIONS = (Action.SAME_DAY, Action.URGENT)
REFERRALS = (*URGENT_ACTIONS, Action.ROUTINE)
SURVEILLANCE_MONTHS = (3, 6, 9)

# Other diseases are recorded and change nothing, unless the grader overrides the outcome.
DISEASE_ACTIONS = {
    Disease.DETACHMENT: Action.SAME_DAY,
    Disease.ARTERY_OCCLUSION: Action.SAME_DAY,
    Disease.DISC_SWELLING: Action.SAME_DAY,
    Disease.WET_AMD: Action.URGENT,
    Disease.VEIN_OCCLUSION: Action.URGENT,
    Disease.SUSPECTED_TUMOUR: Action.URGENT,
    Disease.SUSPECTED_GLAUCOMA: Action.ROUTINE,
}


@dataclass(frozen=True)
class Plan:
    """An action, with a deadline in days or, for surveillance and recall, an interval in months."""

    action: Action
    days: int = 0
    months: int = 0

    @property
    def order(self) -> tuple[int, int, int]:
        return self.action.rank, self.months, self.days

    def due_on(self, *, seen_on: date, decided_on: date) -> date:
        """An interval runs from the day the eyes were seen, a deadline from the decision."""
        if self.months:
            return add_months(seen_on, self.months)
        return decided_on + timedelta(days=self.days)


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def next_working_day(day: date) -> date:
    """Monday to Friday. Public holidays count as working days, which errs on the early side."""
    return day + timedelta(days={calendar.FRIDAY: 3, calendar.SATURDAY: 2}.get(day.weekday(), 1))


def plan_for(action: Action, rules: Rules, *, months: int = 0) -> Plan:
    """The programme's usual timing for an action; `months` replaces an interval."""
    if action is Action.RECALL:
        return Plan(action, months=months or rules.recall_months)
    if action is Action.SURVEILLANCE:
        return Plan(action, months=months or rules.surveillance_months)
    days = {
        Action.SAME_DAY: 0,
        Action.URGENT: rules.urgent_days,
        Action.ROUTINE: rules.routine_days,
        Action.SLIT_LAMP: rules.slit_lamp_days,
    }
    return Plan(action, days=days[action])


def every_plan(rules: Rules) -> list[Plan]:
    """The outcomes that a clinician may choose from, most urgent first."""
    plans = {
        *(plan_for(action, rules) for action in Action),
        *(Plan(Action.SURVEILLANCE, months=months) for months in SURVEILLANCE_MONTHS),
        Plan(Action.ROUTINE, days=rules.severe_days),
        Plan(Action.RECALL, months=rules.extended_recall_months),
    }
    return sorted(plans, key=lambda plan: plan.order)


def decide(eyes: Sequence[Eye], rules: Rules, *, clear_last_time: bool = False) -> Plan:
    """The outcome of a screen: the most urgent thing that either eye calls for."""
    if all(eye.view is View.EXCUSED for eye in eyes):
        return plan_for(Action.SLIT_LAMP, rules)  # nothing was seen, so nothing is reassuring
    plans = [plan for eye in eyes for plan in _called_for(eye, rules)]
    if plans:
        return min(plans, key=lambda plan: plan.order)
    if clear_last_time and all(is_clear(eye, rules.scheme) for eye in eyes):
        return Plan(Action.RECALL, months=rules.extended_recall_months)
    return plan_for(Action.RECALL, rules)


def decide_at_slit_lamp(eyes: Sequence[Eye], rules: Rules) -> Plan:
    """As `decide`, except that a retina which even the slit lamp cannot show goes to hospital."""
    plan = decide(eyes, rules)
    return plan_for(Action.ROUTINE, rules) if plan.action is Action.SLIT_LAMP else plan


def _called_for(eye: Eye, rules: Rules) -> Iterator[Plan]:
    if eye.view in (View.UNGRADABLE, View.NOT_PHOTOGRAPHED):
        yield plan_for(Action.SLIT_LAMP, rules)
    for disease in eye.diseases & DISEASE_ACTIONS.keys():
        yield plan_for(DISEASE_ACTIONS[disease], rules)
    result = grade(eye)
    if result.maculopathy:
        watched = rules.maculopathy_surveillance and eye.view is View.GRADABLE
        yield plan_for(Action.SURVEILLANCE if watched else Action.ROUTINE, rules)
    if result.retinopathy == "R3A":
        yield plan_for(Action.URGENT, rules)
    elif result.retinopathy == "R2H":
        yield Plan(Action.ROUTINE, days=rules.severe_days)
    elif rules.scheme is Scheme.ICDR and result.icdr == 2 and not _only_maculopathy(eye):
        yield plan_for(Action.ROUTINE, rules)
    elif result.retinopathy in ("R2L", "R3S"):
        yield plan_for(Action.SURVEILLANCE, rules)


def _only_maculopathy(eye: Eye) -> bool:
    """Macular exudates make an eye ICDR 2; a programme that watches them must be able to."""
    macular = {Sign.EXUDATE_NEAR_FOVEA, Sign.MACULAR_EXUDATES}
    besides = {Sign.MICROANEURYSMS, Sign.RED_LESION_NEAR_FOVEA, Sign.LASER}
    return bool(eye.signs & macular) and eye.signs <= macular | besides
