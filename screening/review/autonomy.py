"""Granting and withdrawing the machine's right to clear a camera's normal visits."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS
from screening.accounts.models import User
from screening.audit.log import record
from screening.imaging.models import Camera
from screening.processing import engine
from screening.protocols import evidence
from screening.review import standing
from screening.review.errors import Refused
from screening.review.models import AutonomyChange, AutonomyReason, Case, Grade, Protocol


def _grant_for(camera_id: int | None) -> AutonomyChange | None:
    if camera_id is None:
        return None
    return AutonomyChange.objects.in_force().filter(camera=camera_id).first()


def is_granted(camera_id: int | None, model_version: str) -> bool:
    """Asked before each clearance, so it does not rely on the periodic check having run."""
    granted = _grant_for(camera_id)
    if granted is None or granted.model_version != model_version:
        return False
    if standing.audit_overdue(granted.camera_id):
        withdraw(None, granted.camera_id, AutonomyReason.AUDIT_OVERDUE)
        return False
    return True


@transaction.atomic
def grant(user: User, camera: Camera, model_version: str) -> None:
    if user.role not in MANAGERS or not user.can_see(camera.site_id):
        raise Refused(_("Only a coordinator of this camera's site may do that."))
    _lock(camera.pk)
    now = standing.standing(camera.pk, model_version)
    if now.granted:
        return
    if model_version != engine.version_in_service():
        raise Refused(_("That model is no longer in service."))
    if not now.earned:
        raise Refused(_("The machine has not earned autonomy on this camera."))
    _change(user, camera.pk, model_version, AutonomyReason.EARNED)


@transaction.atomic
def withdraw(user: User | None, camera_id: int, reason: AutonomyReason) -> None:
    _lock(camera_id)
    if granted := _grant_for(camera_id):
        _change(user, camera_id, granted.model_version, reason)


@transaction.atomic
def acknowledge(user: User, change: AutonomyChange) -> None:
    AutonomyChange.objects.filter(pk=change.pk).update(acknowledged_at=timezone.now())
    record(user, "autonomy.withdrawal_seen", target=change)


def check_grades(case: Case, latest: Grade, protocol: Protocol) -> None:
    """Withdraw autonomy if the grading of this case shows that it should be."""
    if not (case.would_clear and latest.referable):
        return
    granted = _grant_for(case.camera_id)
    if granted is None or granted.model_version != case.model_version:
        return
    if latest.sight_threatening and latest.submitted_at >= granted.at:
        withdraw(None, granted.camera_id, AutonomyReason.MISS)
        return
    cases = standing.referable_cases(granted.camera_id, granted.model_version, protocol)
    since = standing.audits(cases.filter(finished_at__gte=granted.at), one_each=False)
    if evidence.has_fallen(since, protocol.sensitivity_floor):
        withdraw(None, granted.camera_id, AutonomyReason.FALL)


def model_seen(camera_id: int | None, model_version: str) -> None:
    """A result from another model ends autonomy, so switching back does not restore it."""
    granted = _grant_for(camera_id)
    if granted is not None and granted.model_version != model_version:
        withdraw(None, granted.camera_id, AutonomyReason.MODEL)


def watch() -> None:
    """A periodic duty: the causes of withdrawal that need no grade or photograph to arrive."""
    for granted in AutonomyChange.objects.in_force():
        model_seen(granted.camera_id, engine.version_in_service())
        is_granted(granted.camera_id, granted.model_version)


def _lock(camera_id: int) -> None:
    Camera.objects.select_for_update(no_key=True).filter(pk=camera_id).values_list("pk").first()


def _change(user: User | None, camera_id: int, version: str, reason: AutonomyReason) -> None:
    granted = reason == AutonomyReason.EARNED
    change = AutonomyChange.objects.create(
        camera_id=camera_id, model_version=version, granted=granted, reason=reason, by=user
    )
    action = "autonomy.granted" if granted else "autonomy.withdrawn"
    record(user, action, target=change, camera=camera_id, model=version, reason=reason.value)
