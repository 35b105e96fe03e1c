"""Place and lift holds. Callers hold the transaction and tell the pathway afterwards."""

from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from screening.accounts.models import User
from screening.audit.log import record
from screening.imaging.models import Hold, HoldReason, Photograph
from screening.patients.models import Visit
from screening.patients.pathway import lock_visit


def locked(pk: int) -> Photograph:
    """The row as it is now, which nobody else can move until the transaction ends."""
    if visit := Visit.objects.filter(photographs=pk).first():
        lock_visit(visit)
    return Photograph.objects.select_for_update(no_key=True).get(pk=pk)


def place(photograph: Photograph, reason: HoldReason, detail: str = "") -> None:
    due_at = timezone.now() + timedelta(days=settings.HOLD_DAYS)
    _, created = Hold.objects.get_or_create(
        photograph=photograph,
        reason=reason,
        resolved_at=None,
        defaults={"detail": detail[:500], "due_at": due_at},
    )
    if created:
        photograph.held = True
        photograph.save(update_fields=["held"])
        audit(None, "photograph.held", photograph, reason=reason.value)


def lift(
    photograph: Photograph,
    user: User | None,
    resolution: str,
    reasons: Collection[str] = tuple(HoldReason),
) -> None:
    standing = Hold.objects.filter(photograph=photograph).open()
    standing.filter(reason__in=reasons).update(
        resolved_at=timezone.now(), resolved_by=user, resolution=resolution
    )
    photograph.held = standing.exists()
    photograph.save(update_fields=["held"])


def put_aside(photograph: Photograph, user: User | None, reason: str) -> None:
    """Take a photograph out of its visit. It is kept, and can be filed again."""
    photograph.set_aside_at, photograph.set_aside_reason = timezone.now(), reason
    photograph.save(update_fields=["set_aside_at", "set_aside_reason"])
    lift(photograph, user, reason)
    audit(user, "photograph.set_aside", photograph)


def audit(user: User | None, action: str, photograph: Photograph, **detail: object) -> None:
    record(user, action, patient=photograph.patient_pk, target=photograph, **detail)
