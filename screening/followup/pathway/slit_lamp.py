"""The examination that stands in for photographs that could not be graded."""

from dataclasses import replace
from datetime import date

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit import log
from screening.followup.models import (
    Obligation,
    ObligationKind,
    OutcomeSource,
    SlitLampEye,
    SlitLampResult,
)
from screening.followup.pathway import outcomes, referring
from screening.followup.pathway.reconcile import reconcile
from screening.patients.models import Eye, Visit
from screening.patients.pathway import lock_visit
from screening.protocols.agreement import Reading
from screening.protocols.outcomes import REFERRALS, decide_at_slit_lamp
from screening.review.blinding import can_grade
from screening.review.errors import Refused
from screening.review.grading import Answer, chosen_plan
from screening.review.models import Protocol


def owed(visit: Visit) -> Obligation | None:
    return Obligation.objects.open().filter(visit=visit, kind=ObligationKind.SLIT_LAMP).first()


@transaction.atomic
def record(user: User, visit: Visit, answer: Answer, *, on: date | None = None) -> SlitLampResult:
    lock_visit(visit)
    on = on or timezone.localdate()
    if not can_grade(user):
        raise Refused(_("Only an ophthalmologist may record a slit-lamp examination."))
    if owed(visit) is None:
        raise Refused(_("This visit is not waiting for a slit-lamp examination."))
    if not visit.date <= on <= timezone.localdate():
        raise Refused(_("The examination must be between the visit and today."))
    rules = Protocol.objects.current().rules
    eyes = [
        replace(eye, acuity_reduced=visit.eye(side).acuity_reduced)
        for side, eye in zip(Eye.values, (answer.right, answer.left), strict=True)
    ]
    derived = decide_at_slit_lamp(eyes, rules)
    plan = chosen_plan(Reading(eyes, derived), answer)
    latest = outcomes.latest_for(visit)
    seen_on = max(on, latest.seen_on) if latest else on
    result = SlitLampResult.objects.create(
        visit=visit,
        outcome=outcomes.decide(visit, plan, OutcomeSource.SLIT_LAMP, by=user, seen_on=seen_on),
        examined_on=on,
        examiner=user,
        override_reason="" if plan == derived else answer.override_reason.strip(),
        note=answer.note.strip(),
    )
    SlitLampEye.objects.bulk_create(
        SlitLampEye(result=result, **SlitLampEye.columns(side, eye, rules.scheme))
        for side, eye in zip(Eye.values, eyes, strict=True)
    )
    log.record(user, "slit_lamp.recorded", patient=visit.patient_id, target=result)
    if plan.action in REFERRALS:
        referring.raise_referral(visit, plan, None)
    reconcile(visit)
    return result
