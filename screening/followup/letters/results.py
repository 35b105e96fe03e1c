"""Queues the letters that a visit's result and referrals call for."""

from screening.followup.letters.queue import cancel_unwanted, write_letter
from screening.followup.models import Letter, LetterKind, Outcome, Referral, ReferralState
from screening.followup.retrying import Delivery
from screening.patients.models import Visit
from screening.protocols.outcomes import URGENT_ACTIONS


def write_results(visit: Visit) -> None:
    """An outcome exists only once it is final, so nothing but an urgent referral can go early."""
    outcome = Outcome.objects.current().filter(visit=visit).order_by("pk").last()
    if outcome is not None and not outcome.letters.exists():
        urgent = outcome.action in URGENT_ACTIONS
        for kind in (LetterKind.RESULT, LetterKind.DOCTOR_RESULT):
            write_letter(visit.patient, kind, visit=visit, outcome=outcome, urgent=urgent)
    for referral in visit.referrals.all():
        _write_referral(referral, visit, is_final=outcome is not None)
    cancel_unwanted(Letter.objects.filter(visit=visit))


def _write_referral(referral: Referral, visit: Visit, *, is_final: bool) -> None:
    def write(kind: LetterKind, urgent: bool) -> None:
        write_letter(visit.patient, kind, visit=visit, referral=referral, urgent=urgent)

    letters = Letter.objects.filter(referral=referral)
    if referral.state == ReferralState.WITHDRAWN:
        if referral.sent_on and not letters.filter(kind=LetterKind.WITHDRAWAL).exists():
            write(LetterKind.WITHDRAWAL, urgent=False)
        return
    if referral.state == ReferralState.RAISED:
        # A referral made more urgent is raised again, and the hospital needs the new words.
        raised_at = referral.steps.filter(state=ReferralState.RAISED).latest("pk").recorded_at
        to_hospital = letters.filter(kind=LetterKind.REFERRAL)
        if not to_hospital.filter(created_at__gte=raised_at).exists():
            to_hospital.unsent().update(state=Delivery.CANCELLED)
            write(LetterKind.REFERRAL, referral.urgent)
    notices = letters.filter(kind=LetterKind.URGENT_NOTICE)
    if is_final:
        notices.unsent().update(state=Delivery.CANCELLED)
    elif referral.urgent and referral.attended_on is None and not notices.exists():
        write(LetterKind.URGENT_NOTICE, urgent=True)
