"""Changes a list's deadline and owner, and the timings of call and recall."""

from django.db import transaction

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.models import Hospital, ListSetting, RecallRules


@transaction.atomic
def set_list(key: str, *, days: int | None, owner: User | None, by: User | None) -> None:
    ListSetting.objects.update_or_create(key=key, defaults={"days": days, "owner": owner})
    record(by, "failsafe.changed", list=key, days=days, owner=owner.pk if owner else None)


@transaction.atomic
def save_setting(row: RecallRules | Hospital, fields: list[str], *, by: User | None) -> None:
    row.save()
    record(by, "recall.settings_changed", target=row, fields=fields)
