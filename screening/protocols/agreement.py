"""When a grade needs a second one, and when two grades need arbitration."""

from collections.abc import Sequence
from dataclasses import dataclass

from screening.protocols.findings import Eye
from screening.protocols.grades import grade, is_clear
from screening.protocols.outcomes import Action, Plan
from screening.protocols.rules import Scheme


@dataclass(frozen=True)
class Reading:
    """One grader's view of a visit: right eye, then left, and the outcome they chose."""

    eyes: Sequence[Eye]
    plan: Plan


def is_normal(reading: Reading, scheme: Scheme) -> bool:
    """A normal first grade stands alone, unless it is drawn to be graded again."""
    return reading.plan.action is Action.RECALL and all(
        is_clear(eye, scheme) and not eye.diseases for eye in reading.eyes
    )


def agree(first: Reading, second: Reading, scheme: Scheme) -> bool:
    """Graders may tick different signs, so long as each eye's grade and the outcome match."""
    return first.plan == second.plan and all(
        grade(one).on_scale(scheme) == grade(other).on_scale(scheme)
        for one, other in zip(first.eyes, second.eyes, strict=True)
    )
