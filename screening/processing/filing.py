"""What a person does about a photograph: confirm it, move it, set it aside or retry it."""

from collections.abc import Collection, Iterable
from datetime import date

from django.db import transaction
from django.utils import timezone

from screening.accounts.models import User
from screening.audit.log import record
from screening.imaging import holds
from screening.imaging.models import HoldReason, Photograph, State
from screening.imaging.models.photograph import PhotographQuerySet
from screening.patients.models import Patient, Visit
from screening.patients.pathway import visit_changed
from screening.patients.services import open_visit
from screening.processing import anatomy, identity, jobs, repeats
from screening.processing.identity import Claim
from screening.processing.models import Analysis

ABOUT_THE_VISIT = (HoldReason.UNKNOWN_ID, HoldReason.IDENTITY_MISMATCH, HoldReason.DATE_DOUBTFUL)


@transaction.atomic
def refile(
    user: User,
    photograph: Photograph,
    *,
    patient: Patient,
    day: date,
    eye: str,
    field: str,
    settling: Collection[str] = tuple(HoldReason),
) -> Photograph:
    """File it as stated and lift the holds in `settling`. Both visits concerned are reopened.

    A move can itself be a mistake, so the anatomy is checked again; confirming then settles it.
    """
    photograph = holds.locked(photograph.pk)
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
    rechecked = [HoldReason.VESSEL_MISMATCH] if moved else []
    holds.lift(photograph, user, "moved" if refiled else "confirmed", [*settling, *rechecked])
    action = "photograph.moved" if refiled else "photograph.confirmed"
    holds.audit(user, action, photograph, from_visit=before and before.pk, eye=eye, field=field)
    doubts = list(identity.doubts_about_eye(Claim(eye=eye)))
    if moved:
        repeats.settle(photograph)
        if analysis := Analysis.objects.filter(photograph=photograph).first():
            doubts += anatomy.doubts(photograph, analysis)
    for reason, detail in () if photograph.set_aside_at else doubts:
        holds.place(photograph, reason, detail)
    _changed(before, visit)
    return photograph


def companions(photograph: Photograph) -> PhotographQuerySet:
    """The others that came with it: on its visit or, while unfiled, with its ID on its day."""
    others = Photograph.objects.current().exclude(pk=photograph.pk).order_by("pk")
    if photograph.visit_id:
        return others.filter(visit=photograph.visit_id)
    return others.exclude(stated_identifier="").filter(
        visit=None,
        site=photograph.site_id,
        stated_identifier=photograph.stated_identifier,
        received_at__date=timezone.localdate(photograph.received_at),
    )


@transaction.atomic
def bring_along(user: User, others: Iterable[Photograph], patient: Patient, day: date) -> None:
    """File these under the same person and day. Doubts about their own eyes still stand."""
    for other in others:
        where = {"eye": other.eye, "field": other.field}
        refile(user, other, patient=patient, day=day, settling=ABOUT_THE_VISIT, **where)


@transaction.atomic
def set_aside(user: User, photograph: Photograph, reason: str) -> None:
    photograph = holds.locked(photograph.pk)
    holds.put_aside(photograph, user, reason)
    _changed(photograph.visit)


@transaction.atomic
def analyse_again(user: User, photograph: Photograph) -> None:
    """Give a failed photograph three more attempts."""
    photograph = holds.locked(photograph.pk)
    if photograph.state == State.FAILED:
        photograph.state = State.QUEUED
        photograph.save(update_fields=["state"])
        jobs.requeue(photograph)
        holds.audit(user, "photograph.retried", photograph)
        _changed(photograph.visit)


def _changed(*visits: Visit | None) -> None:
    for visit in sorted({visit for visit in visits if visit}, key=lambda visit: visit.pk):
        visit_changed(visit)
