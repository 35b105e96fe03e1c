"""Applies an import's plan, whole or not at all."""

from collections.abc import Iterator
from datetime import date, timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record, record_many
from screening.config.bulk import insert_all, update_all
from screening.patients.models import (
    Absence,
    DueChange,
    Patient,
    RegisterImport,
    Status,
    StatusChange,
)
from screening.patients.register.plan import CHUNK, Change, Plan
from screening.patients.register.sheet import Entry
from screening.patients.register.status import (
    first_due,
    follow_birth_date,
    person_changed,
    set_status,
)
from screening.tables.reading import TableError


def apply_plan(plan: Plan, upload: RegisterImport, *, skip_refused: bool = False) -> Iterator[int]:
    """Write the plan in one transaction, yielding how many people are done.

    Nothing is kept unless the caller runs the iterator to its end.
    """
    if plan.refused and not skip_refused:
        raise TableError(_("Nothing was imported, because some rows were refused."))
    try:
        with transaction.atomic():
            _close(upload, plan)
            today = timezone.localdate()
            for start in range(0, len(plan.added), CHUNK):
                _add(plan.added[start : start + CHUNK], plan, upload, today)
                yield min(start + CHUNK, len(plan.added))
            for start in range(0, len(plan.changed), CHUNK):
                _change(plan.changed[start : start + CHUNK], plan, upload)
                yield len(plan.added) + min(start + CHUNK, len(plan.changed))
            _note_absences(plan, today)
    except IntegrityError as error:
        raise TableError(
            _("Nothing was imported, because the register changed meanwhile. Try again.")
        ) from error


def _close(upload: RegisterImport, plan: Plan) -> None:
    if upload.pk and not RegisterImport.objects.filter(pk=upload.pk, applied_at=None).update(
        applied_at=timezone.now()
    ):
        raise TableError(_("This file has already been imported."))
    upload.applied_at, upload.content = timezone.now(), b""
    upload.counts, upload.clinic = plan.counts, plan.clinic
    upload.save()
    record(plan.user, "register.imported", target=upload, **plan.counts)


def _add(entries: list[Entry], plan: Plan, upload: RegisterImport, today: date) -> None:
    people = [_newcomer(entry, plan, today) for entry in entries]
    insert_all(people)
    saved = Patient.objects.filter(identifier_key__in=[person.identifier_key for person in people])
    keys = dict(saved.values_list("identifier_key", "pk"))
    for person in people:
        person.pk, person._state.adding = keys[person.identifier_key], False
    StatusChange.objects.bulk_create(
        StatusChange(
            patient=person,
            status=person.status,
            reason=person.status_reason,
            review_on=person.status_review_on,
            effective_on=person.registered_on,
            author=plan.user,
        )
        for person in people
        if person.status != Status.ELIGIBLE
    )
    reason = _("Imported")
    dated = (person for person in people if person.due_on != person.registered_on)
    insert_all(
        [
            DueChange(patient_id=one.pk, due_on=one.due_on, reason=reason, set_on=one.registered_on)
            for one in dated
        ]
    )
    record_many(plan.user, "patient.imported", people, register_import=upload.pk)
    for person in people:
        if person.pregnant:
            person_changed(person)


def _newcomer(entry: Entry, plan: Plan, today: date) -> Patient:
    person = Patient(site_id=plan.site.pk, **{"registered_on": today, **entry.values})
    if person.status == Status.ELIGIBLE and person.due_on is None:
        person.due_on = first_due(person.date_of_birth, today)
    return person


def _change(changes: list[Change], plan: Plan, upload: RegisterImport) -> None:
    """Only the fields that differ are written, so an edit made meanwhile to another is kept."""
    people = Patient.objects.select_for_update(no_key=True).in_bulk([c.pk for c in changes])
    by_fields: dict[tuple[str, ...], list[Patient]] = {}
    for change in changes:
        person = people[change.pk]
        details = {name: new for name, (_old, new) in change.fields.items() if name != "status"}
        for name, value in details.items():
            setattr(person, name, value)
        if details:
            by_fields.setdefault(tuple(details), []).append(person)
    for fields, group in by_fields.items():
        update_all(group, [*fields, *Patient.KEY_FIELDS, "updated_at"])
        record_many(plan.user, "patient.changed", group, fields=fields, register_import=upload.pk)
    for change in changes:
        if "date_of_birth" in change.fields:
            follow_birth_date(people[change.pk], change.fields["date_of_birth"][0], by=plan.user)
        if "status" in change.fields:
            reason = change.reason or _("Reported in an imported list")
            set_status(people[change.pk], change.fields["status"][1], reason=reason, by=plan.user)
        elif change.fields.keys() & {"date_of_birth", "pregnant", "expected_delivery"}:
            person_changed(people[change.pk])


def _note_absences(plan: Plan, today: date) -> None:
    """Nobody is removed for being left off a list: a person looks into each."""
    if not plan.clinic:
        return
    waiting = Absence.objects.filter(settled_on=None).values_list("pk", "patient")
    back = [pk for pk, patient in waiting if patient in plan.listed]
    for start in range(0, len(back), CHUNK):
        Absence.objects.filter(pk__in=back[start : start + CHUNK]).update(settled_on=today)
    Absence.objects.bulk_create(
        (Absence(patient_id=pk, clinic=plan.clinic, noticed_on=today) for pk in plan.absent),
        ignore_conflicts=True,
    )


@transaction.atomic
def settle_absence(absence: Absence, *, by: User | None) -> None:
    """Record that the person stays on the register although their clinic's list left them out."""
    Absence.objects.filter(pk=absence.pk, settled_on=None).update(settled_on=timezone.localdate())
    record(by, "patient.absence_settled", patient=absence.patient_id)


def drop_abandoned_uploads() -> None:
    """A file left at its preview names many people, so it is kept for a day at most."""
    old = timezone.now() - timedelta(days=1)
    RegisterImport.objects.filter(applied_at=None, uploaded_at__lt=old).delete()
