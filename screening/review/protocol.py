"""Changing the programme's clinical settings."""

from typing import Any

from django.db import transaction
from django.forms.models import model_to_dict

from screening.accounts.models import User
from screening.audit.log import record
from screening.patients.models import Visit
from screening.patients.pathway import visit_changed
from screening.review import autonomy
from screening.review.models import AutonomyChange, AutonomyReason, Protocol, Slot, Stage


@transaction.atomic
def change_protocol(user: User | None, **settings: Any) -> Protocol:
    """Start a new version. Final results keep the version they were given under."""
    old = Protocol.objects.current()
    before = model_to_dict(old, exclude=["id", "created_at", "created_by"])
    changes = {name: value for name, value in settings.items() if before[name] != value}
    if not changes:
        return old
    new = Protocol.objects.create(**before | changes, created_by=user)
    record(user, "protocol.changed", target=new, **changes)
    if "fields_per_eye" in changes or new.sensitivity_floor > old.sensitivity_floor:
        for granted in AutonomyChange.objects.in_force():
            autonomy.withdraw(None, granted.camera_id, AutonomyReason.PROTOCOL)
    if "arrangement" in changes:
        part_graded = Slot.objects.filter(closed_at=None).exclude(kind=Stage.FIRST)
        for visit in Visit.objects.filter(case__slots__in=part_graded):
            visit_changed(visit)
    return new


def version() -> int:
    """Stored with each machine result."""
    return Protocol.objects.current().pk


def fields_per_eye() -> int:
    """The camera page offers this many slots."""
    return Protocol.objects.current().fields_per_eye
