"""Returning visits that the machine cleared to the graders."""

from datetime import date, datetime, time

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from screening.accounts.models import User
from screening.audit.log import record
from screening.imaging.models import Camera
from screening.patients.pathway import lock_visit, visit_changed
from screening.review import cases
from screening.review.models import Case


def cleared_since(camera: Camera, since: date) -> QuerySet[Case]:
    """Whichever site the person belongs to: a fault of the camera concerns them all."""
    start = timezone.make_aware(datetime.combine(since, time.min))
    return Case.objects.filter(camera=camera, cleared_at__gte=start)


def send_back(user: User, camera: Camera, since: date) -> int:
    """Each visit has its own transaction, so uploads go on, and a second try finishes the rest."""
    cleared = cleared_since(camera, since).select_related("visit")
    return sum(_send_one(user, case) for case in list(cleared))


@transaction.atomic
def _send_one(user: User, case: Case) -> bool:
    visit = case.visit
    lock_visit(visit)
    case.refresh_from_db()
    if case.cleared_at is None:
        return False
    cases.reopen(case, "sent back")
    case.save()
    record(user, "case.sent_back", patient=visit.patient_id, target=case)
    visit_changed(visit)
    return True
