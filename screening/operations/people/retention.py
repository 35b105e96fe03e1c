"""Who has been out of the programme for longer than it keeps records. Nothing is scheduled."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.models import Obligation
from screening.operations.people import erasure
from screening.patients.models import Patient, Status, Visit
from screening.patients.pathway import lock_patient

MOST_YEARS = 100


def expired(years: int) -> QuerySet[Patient]:
    """Recorded as dead or moved away for that long, unseen since, and owed nothing."""
    before = timezone.now() - timedelta(days=365.25 * years + 1)
    return (
        Patient.objects.unmerged()
        .filter(status__in=(Status.DIED, Status.MOVED))
        .filter(Q(status_changed_at__lt=before) | Q(status_changed_at=None, created_at__lt=before))
        .exclude(Exists(Visit.objects.filter(patient=OuterRef("pk"), date__gte=before.date())))
        .exclude(Exists(Obligation.objects.open().filter(patient=OuterRef("pk"))))
        .order_by("pk")
    )


def erase_expired(years: int, *, count: int, by: User | None, most: int | None = None) -> int:
    """`count` confirms it: how many were listed. Return how many were erased, `most` at most."""
    people = list(expired(years).values_list("pk", flat=True))
    if count != len(people):
        raise ValidationError(
            _("The list holds %(listed)s, not %(count)s. Nothing was erased.")
            % {"listed": len(people), "count": count}
        )
    record(by, "retention.applied", years=years, listed=count)
    erased = 0
    for pk in people[:most]:
        with transaction.atomic():
            lock_patient(pk)
            if patient := expired(years).filter(pk=pk).first():  # They may have come back since.
                reason = erasure.Reason.RETENTION
                erasure.erase(patient, typed=patient.identifier, reason=reason, by=by)
                erased += 1
    return erased
