"""What a grader may not see yet. Every page and response that shows a result asks here.

Any ophthalmologist may be the next to claim a case, so what is hidden is hidden from them all.
"""

from typing import Any, TypeVar

from django.db.models import Exists, OuterRef, Q, QuerySet

from screening.accounts.models import Role
from screening.patients.models import Visit
from screening.review.models import Case

Rows = TypeVar("Rows", bound=QuerySet[Any])

MACHINE_HIDDEN = Q(sampled=True, blind_grade=None)
GRADES_HIDDEN = Q(grades_hidden=True)


def can_grade(user: Any) -> bool:
    return getattr(user, "role", None) == Role.OPHTHALMOLOGIST


def machine_hidden(user: Any, visit: Visit) -> bool:
    """Whether the visit is in the blind sample and its grade is not yet settled."""
    return can_grade(user) and Case.objects.filter(MACHINE_HIDDEN, visit=visit).exists()


def grades_hidden(user: Any, visit: Visit) -> bool:
    """Whether a blind second grade is awaited, so that no grade, outcome or referral may show."""
    return can_grade(user) and Case.objects.filter(GRADES_HIDDEN, visit=visit).exists()


def without_blind(rows: Rows, user: Any, visit_path: str) -> Rows:
    """Leave out the rows of visits hidden in either way. The path is "" for visits themselves."""
    return _without(rows, user, visit_path, MACHINE_HIDDEN | GRADES_HIDDEN)


def without_hidden_grades(rows: Rows, user: Any, visit_path: str) -> Rows:
    """The same, for rows that show what graders decided and nothing of the machine."""
    return _without(rows, user, visit_path, GRADES_HIDDEN)


def _without(rows: Rows, user: Any, visit_path: str, hidden: Q) -> Rows:
    if not can_grade(user):
        return rows
    return rows.filter(~Exists(Case.objects.filter(hidden, visit=OuterRef(visit_path or "pk"))))
