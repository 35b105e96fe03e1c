"""Changes a person's status or due date, and keeps the history of both."""

from datetime import date, timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.patients.models import DueChange, Patient, Status, StatusChange

YOUNGEST_AGE = 12
LONGEST_EXCLUSION_YEARS = 3
IN_PROGRAMME = (Status.ELIGIBLE, Status.SUSPENDED)
GONE = (Status.MOVED, Status.DIED)

_STANDING = ["status", "status_reason", "status_review_on", "due_on", "merged_into"]


def person_changed(patient: Patient) -> None:
    """Let the pathway above catch up with a change made to the register, in its transaction."""
    for path in settings.PERSON_CHANGED:
        import_string(path)(patient)


def lock_person(patient: Patient) -> None:
    """Make changes to one person take turns, and read where they stand now."""
    patient.refresh_from_db(
        fields=_STANDING, from_queryset=Patient.objects.select_for_update(no_key=True)
    )


def years_after(day: date, years: int) -> date:
    """The anniversary, which for 29 February is 1 March in a common year."""
    return day.replace(year=day.year + years, day=1) + timedelta(day.day - 1)


def first_due(date_of_birth: date, today: date) -> date:
    """Someone new is due at once, unless they are still too young to be screened."""
    return max(today, years_after(date_of_birth, YOUNGEST_AGE))


def check_status(status: str, reason: str, review_on: date | None, today: date) -> None:
    """Refuse a status under which someone could be forgotten."""
    if not reason.strip():
        raise ValidationError({"reason": _("Give a reason.")})
    if status not in (Status.SUSPENDED, Status.EXCLUDED):
        return
    if review_on is None or review_on < today:
        raise ValidationError({"review_on": _("Give a review date that is not in the past.")})
    if review_on > years_after(today, LONGEST_EXCLUSION_YEARS):
        raise ValidationError({"review_on": _("The review must be within three years.")})


@transaction.atomic
def set_status(
    patient: Patient,
    status: str,
    *,
    reason: str,
    by: User | None = None,
    review_on: date | None = None,
    on: date | None = None,
    pathway: bool = False,
) -> None:
    """Record a new status.

    With `pathway`, the change follows from a result: it never overrides a death, a move or an
    exclusion, and the pathway is not told of what it did itself.
    """
    on = on or timezone.localdate()
    lock_person(patient)
    if pathway and patient.status not in IN_PROGRAMME:
        return
    if not pathway:
        check_status(status, reason, review_on, on)
    if status not in (Status.SUSPENDED, Status.EXCLUDED):
        review_on = None
    unchanged = (patient.status, patient.status_review_on) == (status, review_on)
    if unchanged and (status == Status.ELIGIBLE or patient.status_reason == reason):
        return
    patient.status, patient.status_reason, patient.status_review_on = status, reason, review_on
    patient.status_changed_at, patient.status_changed_by = timezone.now(), by
    patient.save(
        update_fields=[*_STANDING[:3], "status_changed_at", "status_changed_by", "updated_at"]
    )
    StatusChange.objects.create(
        patient=patient,
        status=status,
        reason=reason,
        review_on=review_on,
        effective_on=on,
        author=by,
    )
    record(by, "patient.status_changed", patient=patient, status=str(status))
    if not pathway:
        person_changed(patient)


@transaction.atomic
def set_next_due(
    patient: Patient,
    due_on: date | None,
    *,
    reason: str,
    by: User | None = None,
    on: date | None = None,
) -> None:
    """Record when the person is next due; None while a hospital has their care."""
    lock_person(patient)
    if patient.due_on == due_on:
        return
    patient.due_on = due_on
    patient.save(update_fields=["due_on", "updated_at"])
    DueChange.objects.create(
        patient=patient, due_on=due_on, reason=reason[:200], set_on=on or timezone.localdate()
    )
    record(by, "patient.due_changed", patient=patient)


def follow_birth_date(patient: Patient, before: date, *, by: User | None) -> None:
    """After a correction. A wrong year can have put a first screen off until an age long past."""
    if patient.due_on == first_due(before, patient.registered_on) and not patient.visits.exists():
        due_on = first_due(patient.date_of_birth, patient.registered_on)
        set_next_due(patient, due_on, reason=_("Date of birth corrected"), by=by)


@transaction.atomic
def move_due(patient: Patient, due_on: date, *, reason: str, by: User | None) -> None:
    """A member of staff brings the next screen forward, or puts it off."""
    lock_person(patient)
    if patient.due_on is None and patient.status != Status.ELIGIBLE:
        raise ValidationError(_("This person has no due date while someone else has their care."))
    set_next_due(patient, due_on, reason=reason, by=by)
    person_changed(patient)
    if patient.due_on != due_on:
        raise ValidationError({"due_on": _("Their pregnancy calls for a screen before then.")})
