"""In a very large programme, the sweeper counts the long lists so that the desk need not."""

from datetime import datetime

from django.core.cache import cache
from django.utils import timezone

from screening.accounts.models import Role, Site, User
from screening.followup.failsafe.desk import Counts, Sheet, sheets
from screening.patients.models import Patient

LARGE = 100_000
# Short lists on which minutes can matter are always counted afresh.
_AFRESH = ("referral-unsent", "urgent-untold", "referral-unacknowledged", "ungraded")
_KEY, _KEPT_SECONDS = "failsafe-tally", 15 * 60


def count_lists() -> None:
    """The sweeper's duty. If it stops the counts lapse, and the desk counts for itself."""
    if not Patient.objects.all()[LARGE:].exists():
        return
    made_at, by_site = timezone.now(), {}
    for site in Site.objects.values_list("pk", flat=True):
        reader = User(role=Role.COORDINATOR)
        reader.site_ids = [site]
        long = {key: sheet for key, sheet in sheets(reader).items() if key not in _AFRESH}
        by_site[site] = {key: tuple(sheet.counts) for key, sheet in long.items()}
    cache.set(_KEY, (made_at, by_site), _KEPT_SECONDS)


def tallied_sheets(user: User) -> tuple[list[Sheet], datetime | None]:
    """The user's lists, and when the long ones were counted if it was not just now."""
    found = sheets(user)
    made_at, by_site = cache.get(_KEY, (None, {}))
    today = timezone.localdate()
    if not made_at or timezone.localdate(made_at) != today or set(user.site_ids) - set(by_site):
        return list(found.values()), None
    for key, sheet in found.items():
        parts = [Counts(*by_site[site][key]) for site in user.site_ids if key in by_site[site]]
        if parts:
            sheet.counts = Counts(
                sum(part.waiting for part in parts),
                sum(part.overdue for part in parts),
                sum(part.pressing for part in parts),
                min((part.earliest for part in parts if part.earliest), default=None),
            )
    return list(found.values()), made_at
