"""How lower apps reach the pathway above them: through functions named in the settings."""

from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from screening.patients.models import Patient, Visit


def lock_patient(pk: int) -> None:
    """Make changes to one person take turns until the transaction ends."""
    Patient.objects.select_for_update(no_key=True).filter(pk=pk).values_list("pk").first()


def lock_visit(visit: Visit) -> None:
    """The same for a visit. Locks go person, visit, photograph, so that none waits in a ring."""
    lock_patient(visit.patient_id)
    Visit.objects.select_for_update(no_key=True).filter(pk=visit.pk).values_list("pk").first()


def visit_changed(visit: Visit) -> None:
    """Bring everything that follows from a visit up to date. Call it inside the transaction."""
    lock_visit(visit)
    if settings.VISIT_CHANGED:
        import_string(settings.VISIT_CHANGED)(visit)


def machine_result_hidden(user: Any, visit: Visit | None) -> bool:
    """Whether this user must not see the machine's result yet, because they may grade it blind."""
    if visit is None or not settings.MACHINE_RESULT_HIDDEN:
        return False
    return bool(import_string(settings.MACHINE_RESULT_HIDDEN)(user, visit))
