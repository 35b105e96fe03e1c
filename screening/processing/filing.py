"""What a person does about a photograph: confirm it, move it, set it aside or retry it."""

from datetime import date

from django.db import transaction
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.imaging import holds
from screening.imaging.models import Photograph, State
from screening.patients.models import Patient, Visit
from screening.patients.pathway import visit_changed
from screening.patients.services import open_visit
from screening.processing import anatomy, jobs, repeats
from screening.processing.models import Analysis


@transaction.atomic
def refile(
    user: User, photograph: Photograph, *, patient: Patient, day: date, eye: str, field: str
) -> Photograph:
    """File it as stated and lift its holds. The visit it leaves is reopened with the one it joins.

    A move can itself be a mistake, so the anatomy is checked again; confirming then settles it.
    """
    photograph = locked(photograph.pk)
    before = photograph.visit
    stays = before is not None and (before.patient_id, before.date) == (patient.pk, day)
    visit = before if before and stays else open_visit(user, patient, day)
    moved = (photograph.patient_pk, photograph.eye) != (patient.pk, eye)
    if before and before.patient_id != patient.pk:
        record(user, "photograph.moved_out", patient=before.patient_id, target=photograph)
    photograph.visit, photograph.eye, photograph.field = visit, eye, field
    photograph.set_aside_at, photograph.set_aside_reason = None, ""
    photograph.save()
    refiled = moved or not stays
    holds.lift(photograph, user, _("Moved") if refiled else _("Confirmed"))
    action = "photograph.moved" if refiled else "photograph.confirmed"
    holds.audit(user, action, photograph, from_visit=before and before.pk, eye=eye, field=field)
    if moved:
        repeats.settle(photograph)
        if analysis := Analysis.objects.filter(photograph=photograph).first():
            for reason, detail in anatomy.doubts(photograph, analysis):
                if not photograph.set_aside_at:
                    holds.place(photograph, reason, detail)
    _changed(before, visit)
    return photograph


@transaction.atomic
def set_aside(user: User, photograph: Photograph, reason: str) -> None:
    photograph = locked(photograph.pk)
    holds.put_aside(photograph, user, reason)
    _changed(photograph.visit)


@transaction.atomic
def analyse_again(user: User, photograph: Photograph) -> None:
    """Give a failed photograph three more attempts."""
    photograph = locked(photograph.pk)
    if photograph.state == State.FAILED:
        photograph.state = State.QUEUED
        photograph.save(update_fields=["state"])
        jobs.requeue(photograph)
        holds.audit(user, "photograph.retried", photograph)
        _changed(photograph.visit)


def locked(pk: int) -> Photograph:
    """The row as it is now, which nobody else can move until the transaction ends."""
    return Photograph.objects.select_for_update(no_key=True).get(pk=pk)


def _changed(*visits: Visit | None) -> None:
    for visit in sorted({visit for visit in visits if visit}, key=lambda visit: visit.pk):
        visit_changed(visit)
