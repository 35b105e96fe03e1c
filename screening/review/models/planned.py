"""What a grade and an outcome share."""

from typing import Any

from screening.protocols.outcomes import Action, Plan
from screening.review import labels


class Planned:
    """For a model whose columns say what happens next."""

    action: Any
    days: Any
    months: Any

    @property
    def plan(self) -> Plan:
        return Plan(Action(self.action), days=self.days, months=self.months)

    @property
    def summary(self) -> str:
        return labels.describe_plan(self.plan)

    @property
    def tone(self) -> str:
        return labels.TONES[Action(self.action)]
