"""Makes two records one, and parts them again."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.patients.models import Absence, DueChange, Merge, Patient, Status, StatusChange
from screening.patients.register.columns import COLUMNS
from screening.patients.register.status import (
    IN_PROGRAMME,
    lock_person,
    person_changed,
    set_next_due,
    set_status,
)

# These tell the story of a record, not of the person, so they stay where they are.
_STAYS = (Absence, DueChange, Merge, Patient, StatusChange)
_DERIVED = "reports"  # whose rows are counted again from the facts
_OWN = ("status", "status_reason", "status_review_on", "due_on")


@transaction.atomic
def merge(kept: Patient, retired: Patient, *, by: User | None) -> Merge:
    """Move everything of `retired` to `kept`, whose empty details it fills.

    The retired id goes on leading to the person, so a camera or a list may still use it.
    """
    for patient in sorted([kept, retired], key=lambda patient: patient.pk):
        lock_person(patient)
    _check(kept, retired)
    kept.refresh_from_db()
    done = Merge(kept=kept, retired=retired, merged_by=by, due_before=kept.due_on)
    done.replaced = _fill_gaps(kept, retired)
    _choose_due(kept, retired, by)
    for label, rows, field in _belongings():
        theirs = rows.filter(**{field: retired})
        if keys := [str(pk) for pk in theirs.values_list("pk", flat=True)]:
            done.moved[label] = keys
            theirs.update(**{field: kept})
    done.save()
    _point(retired, kept)
    record(by, "patient.merged", patient=kept, retired=retired.pk)
    record(by, "patient.retired", patient=retired, kept=kept.pk)
    person_changed(kept)
    return done


@transaction.atomic
def undo_merge(done: Merge, *, by: User | None) -> None:
    """Give back what was moved. Visits made and details edited since stay with the kept record."""
    kept, retired = Patient.objects.get(pk=done.kept_id), Patient.objects.get(pk=done.retired_id)
    lock_person(kept)
    if kept.merged_into_id:
        raise ValidationError(_("The kept record has since been merged. Undo that merge first."))
    if not Merge.objects.filter(pk=done.pk, undone_at=None).update(undone_at=timezone.now()):
        raise ValidationError(_("This merge has already been undone."))
    for label, rows, field in _belongings():
        rows.filter(pk__in=done.moved.get(label, []), **{field: kept}).update(**{field: retired})
    for name, (before, after) in done.replaced.items():
        if str(getattr(kept, name)) == after:
            setattr(kept, name, before)
    kept.save()
    _point(retired, None)
    _restore_due(kept, done, by)
    _restore_status(kept, done, by)
    for patient in (kept, retired):
        record(by, "patient.unmerged", patient=patient, target=done)
        person_changed(patient)


def _check(kept: Patient, retired: Patient) -> None:
    if kept.pk == retired.pk:
        raise ValidationError(_("Choose two different records."))
    if kept.merged_into_id or retired.merged_into_id:
        raise ValidationError(_("One of these records has already been merged."))
    statuses = {kept.status, retired.status}
    if len(statuses) > 1 and not statuses <= set(IN_PROGRAMME):
        raise ValidationError(
            _("One record says “%(one)s” and the other “%(other)s”. Correct the wrong one first.")
            % {"one": kept.get_status_display(), "other": retired.get_status_display()}
        )


def _belongings() -> Iterator[tuple[str, models.QuerySet[Any], str]]:
    """Every table that points at a person, so that one added later is not forgotten."""
    for relation in Patient._meta.related_objects:
        model, name = relation.field.model, relation.field.name
        if model not in _STAYS and model._meta.app_label != _DERIVED:
            yield f"{model._meta.label}.{name}", model._base_manager.all(), name


def _fill_gaps(kept: Patient, retired: Patient) -> dict[str, list[Any]]:
    filled, own = {}, set(_OWN)
    if kept.email:  # the other record's consent was for its own address, or may be the older word
        own.add("email_consent")
    for name in (column.field_name for column in COLUMNS):
        ours, theirs = getattr(kept, name), getattr(retired, name)
        if name not in own and theirs and not ours:
            filled[name] = [ours, str(theirs)]
            setattr(kept, name, theirs)
    kept.save()
    return filled


def _choose_due(kept: Patient, retired: Patient, by: User | None) -> None:
    """The record screened last knows best; if neither was screened, the earlier date stands."""
    ours, theirs = (
        person.visits.aggregate(last=models.Max("date", default=date.min))["last"]
        for person in (kept, retired)
    )
    if retired.due_on and kept.due_on and (ours, retired.due_on) < (theirs, kept.due_on):
        set_next_due(kept, retired.due_on, reason=_("Records merged"), by=by)


def _point(retired: Patient, kept: Patient | None) -> None:
    retired.merged_into = kept
    retired.save(update_fields=["merged_into", "updated_at"])


def _restore_status(patient: Patient, done: Merge, by: User | None) -> None:
    """Lift a suspension that the pathway made since. It makes it again if need be."""
    changes = patient.status_changes.order_by("pk")
    since = changes.filter(created_at__gte=done.merged_at).last()
    if since is None or since.author_id or since.status != Status.SUSPENDED:
        return
    before = changes.filter(created_at__lt=done.merged_at).last()
    if before and before.status == Status.SUSPENDED:
        terms: dict[str, Any] = {"reason": before.reason, "review_on": before.review_on}
        set_status(patient, Status.SUSPENDED, **terms, by=by, pathway=True)
    else:
        set_status(patient, Status.ELIGIBLE, reason=_("Merge undone"), by=by, pathway=True)


def _restore_due(patient: Patient, done: Merge, by: User | None) -> None:
    """A screen of the other person must not put off this one's."""
    if done.due_before and not patient.visits.filter(created_at__gt=done.merged_at).exists():
        set_next_due(patient, done.due_before, reason=_("Merge undone"), by=by)
