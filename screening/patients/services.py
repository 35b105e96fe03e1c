"""Changes to people and visits, each with its audit row."""

from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, models, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.patients.keys import fold_identifier
from screening.patients.models import Patient, Visit
from screening.patients.models.patient import with_consent_renewed
from screening.patients.pathway import lock_patient, lock_visit, visit_changed
from screening.patients.register.status import first_due, follow_birth_date, person_changed

_EARLIEST_BIRTH = date(1900, 1, 1)


def add_patient(user: User, **fields: Any) -> Patient:
    """Register a person at the user's own site, unless `site` names another."""
    patient = Patient(**{"site": user.home_site, **fields})
    with transaction.atomic():
        _check(patient)
        patient.due_on = patient.due_on or first_due(patient.date_of_birth, timezone.localdate())
        _save(patient)
        record(user, "patient.added", patient=patient)
        person_changed(patient)
    return patient


@transaction.atomic
def update_patient(user: User, patient: Patient, **fields: Any) -> Patient:
    """Write only these fields, so that a due date or status set meanwhile is not undone."""
    patient = Patient.objects.select_for_update(no_key=True).get(pk=patient.pk)
    born_before = patient.date_of_birth
    if changed := _assign(patient, with_consent_renewed(fields, patient.email)):
        _check(patient)
        _save(patient, update_fields=[*changed, *Patient.KEY_FIELDS, "updated_at"])
        record(user, "patient.edited", patient=patient, fields=changed)
        if "date_of_birth" in changed:
            follow_birth_date(patient, born_before, by=user)
        person_changed(patient)
    return patient


@transaction.atomic
def open_visit(user: User | None, patient: Patient, day: date | None = None) -> Visit:
    """The person's visit on that day, today by default, opened if there is none."""
    day = day or timezone.localdate()
    lock_patient(patient.pk)
    if visit := patient.visits.filter(date=day).order_by("pk").last():
        return visit
    visit = Visit.objects.create(
        patient=patient,
        site_id=patient.site_id,
        date=day,
        photographer=user,
        pregnant=patient.pregnant,
    )
    record(user, "visit.opened", patient=patient, target=visit)
    visit_changed(visit)
    return visit


@transaction.atomic
def update_visit(user: User, visit: Visit, **fields: Any) -> Visit:
    lock_visit(visit)
    visit = Visit.objects.get(pk=visit.pk)
    if changed := _assign(visit, fields):
        visit.save(update_fields=changed)
        record(user, "visit.edited", patient=visit.patient_id, target=visit, fields=changed)
        visit_changed(visit)
    return visit


def finish_visit(user: User, visit: Visit) -> Visit:
    """Note that the photographer has done all that can be done today."""
    return update_visit(user, visit, finished_at=timezone.now())


def _assign(row: models.Model, fields: dict[str, Any]) -> list[str]:
    changed = [name for name, value in fields.items() if getattr(row, name) != value]
    for name in changed:
        setattr(row, name, fields[name])
    return changed


def _check(patient: Patient) -> None:
    """Raise `ValidationError` by field, which pages and the API both know how to show."""
    if not fold_identifier(patient.identifier):
        raise ValidationError({"identifier": _("Enter the patient ID.")})
    if not _EARLIEST_BIRTH <= patient.date_of_birth <= timezone.localdate():
        raise ValidationError({"date_of_birth": _("Enter a date between 1900 and today.")})


def _save(patient: Patient, **options: Any) -> None:
    try:
        with transaction.atomic():
            patient.save(**options)
    except IntegrityError:
        taken = _("Someone on the register already has this ID.")
        raise ValidationError({"identifier": taken}) from None
