"""The standard that each measure is held to, and the verdict on a figure."""

from datetime import date
from typing import Any

from django.db import transaction
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.reports.models import Standard

DEFAULTS: dict[str, dict[str, Any]] = {
    "coverage": {},
    "offer": {"least": 95},
    "uptake": {"least": 75, "achievable": 85},
    "timely": {"least": 70, "achievable": 95, "weeks": 3},
    "urgent_seen": {"least": 80, "weeks": 6},
    "routine_seen": {"least": 70, "achievable": 85, "weeks": 13},
    "ungradable": {"least": 2, "most": 4},
}


def in_force(day: date | None = None) -> dict[str, Standard]:
    changes = Standard.objects.filter(set_on__lte=day or date.max).order_by("pk")
    defaults = {key: Standard(measure=key, **values) for key, values in DEFAULTS.items()}
    return defaults | {standard.measure: standard for standard in changes}


@transaction.atomic
def change(user: User, measure: str, **values: Any) -> None:
    standard = Standard.objects.create(measure=measure, set_by=user, **values)
    record(user, "standard.changed", target=standard, measure=measure, **values)


def verdict(standard: Standard, count: int, total: int) -> tuple[str, str] | None:
    """Words and a tone, or None where the programme has set no standard."""

    def reaches(percentage: float) -> bool:
        return count * 100 >= percentage * total

    if standard.most is not None and count * 100 > standard.most * total:
        return _("Above the range"), "danger"
    if standard.least is not None and not reaches(standard.least):
        if standard.most is not None:
            return _("Below the range"), "warning"
        return _("Below standard"), "danger"
    if standard.achievable is not None and reaches(standard.achievable):
        return _("Achievable met"), "success"
    if standard.least is None and standard.most is None:
        return None
    return _("Acceptable"), "success"


def describe(standard: Standard) -> str:
    parts = (
        (standard.least, _("acceptable from %s%%")),
        (standard.most, _("up to %s%%") if standard.least else _("acceptable up to %s%%")),
        (standard.achievable, _("achievable %s%%")),
    )
    said = [text % number_format(f"{value:g}") for value, text in parts if value is not None]
    return ", ".join(said) or _("no standard set")
