"""What a letter's placeholders stand for, in the active language."""

from collections.abc import Callable, Iterable
from datetime import date

from django.utils import formats, timezone
from django.utils.translation import gettext as _

from screening.followup.models import CallKind, Letter, Outcome, OutcomeSource, Referral
from screening.followup.retrying import Delivery
from screening.patients.models import Patient, Visit
from screening.protocols.outcomes import Action
from screening.review.models import Findings


def fact(letter: Letter, name: str) -> str:
    return _FACTS[name](letter)


def _day(day: date) -> str:
    return formats.date_format(day, "DATE_FORMAT")


def _visit(letter: Letter) -> Visit:
    assert letter.visit is not None
    return letter.visit


def _referral(letter: Letter) -> Referral:
    assert letter.referral is not None
    return letter.referral


def _outcome(letter: Letter) -> Outcome:
    assert letter.outcome is not None
    return letter.outcome


def _appointment(letter: Letter) -> str:
    assert letter.appointment is not None
    slot = letter.appointment.slot
    starts = timezone.localtime(slot.starts_at)
    return _("%(weekday)s %(day)s at %(time)s, at %(place)s") % {
        "weekday": formats.date_format(starts, "l"),
        "day": _day(starts),
        "time": formats.time_format(starts, "H:i"),
        "place": slot.clinic.place,
    }


def _booking(letter: Letter) -> str:
    phone = letter.patient.site.phone
    contact = _("Call us on %s") % phone if phone else _("Contact us")
    offer = letter.appointment.invitation if letter.appointment else letter.invitation
    purposes: dict[str, str] = {
        CallKind.SURVEILLANCE: _("This is the closer check that we told you about."),
        CallKind.SLIT_LAMP: _("A clinician will look at your eyes with a microscope."),
    }
    if letter.appointment is None:
        text = _("%(contact)s to book a time that suits you.") % {"contact": contact}
    else:
        text = _("Your appointment is on %(appointment)s. %(contact)s if you cannot come.") % {
            "appointment": _appointment(letter),
            "contact": contact,
        }
    return f"{text} {purposes.get(offer.kind, '') if offer else ''}".strip()


def _result(letter: Letter) -> str:
    """For the person: what was found, and what happens next."""
    if letter.outcome is None:
        referral = _referral(letter)
        return _next_step(Action(referral.urgency), referral.due_on)
    outcome = letter.outcome
    step = _next_step(Action(outcome.action), outcome.due_on)
    return " ".join(filter(None, [_correction(letter), _found(outcome), step]))


def _correction(letter: Letter) -> str:
    earlier = Letter.objects.filter(visit=letter.visit, kind=letter.kind, state=Delivery.SENT)
    superseded = earlier.filter(outcome__superseded_at__isnull=False)
    return _("This letter replaces our earlier one.") if superseded.exists() else ""


def _found(outcome: Outcome) -> str:
    if outcome.source == OutcomeSource.HOSPITAL:
        return _("The hospital has discharged you back to screening.")
    if outcome.source == OutcomeSource.WITHDRAWAL:
        return _("A clinician has looked again, and you no longer need to go to hospital.")
    if outcome.source == OutcomeSource.MACHINE:
        return _("An automated check of your photographs found no sign of diabetic eye disease.")
    if outcome.action != Action.RECALL:
        return ""
    eyes = _eyes(outcome)
    if any(eye.icdr or eye.oedema for eye in eyes):
        return _(
            "We found small changes caused by diabetes. They need no treatment now. Keeping your "
            "blood sugar and blood pressure under control lowers the risk that they get worse."
        )
    if any(eye.findings.signs or eye.icdr is None for eye in eyes):
        return _("We found nothing caused by diabetes that needs treatment now.")
    return _("We found no sign of diabetic eye disease.")


def _next_step(action: Action, due_on: date) -> str:
    steps = {
        Action.SAME_DAY: _(
            "We found something that an eye specialist must see today. If nobody has contacted "
            "you, go to an emergency department now and take this letter."
        ),
        Action.URGENT: _(
            "We found changes that could harm your sight, and have referred you urgently to the "
            "hospital eye service. You should be seen by %(day)s. Tell us at once if you have "
            "not heard from them within a few days."
        ),
        Action.ROUTINE: _(
            "An eye specialist should examine you, so we have referred you to the hospital eye "
            "service. You should be seen by %(day)s. Tell us if you do not hear from them."
        ),
        Action.SLIT_LAMP: _(
            "We could not see the back of both eyes well enough. We will invite you to an "
            "examination with a microscope, by %(day)s."
        ),
        Action.SURVEILLANCE: _(
            "We want to keep a closer watch on your eyes, and will invite you again around %(day)s."
        ),
        Action.RECALL: _("We will invite you for screening again around %(day)s."),
    }
    return steps[action] % {"day": _day(due_on)}


def _eyes(outcome: Outcome) -> list[Findings]:
    if outcome.source == OutcomeSource.SLIT_LAMP:
        return list(outcome.slit_lamp_result.eyes.all())
    return list(outcome.grade.eyes.all()) if outcome.grade else []


def _findings(letter: Letter) -> str:
    """For a clinician: each eye's grade, signs and acuity, and what the grader wrote."""
    visit, referral = _visit(letter), letter.referral
    if referral is None:
        outcome = _outcome(letter)
        lines = _describe(_eyes(outcome), visit) or [_outcome_source(outcome)]
        return "\n".join(filter(None, [_correction(letter), *lines]))
    reading = referral.grade or visit.slit_lamp_results.latest("pk")
    notes = [text for text in (reading.override_reason, reading.note) if text]
    return "\n".join([*_describe(reading.eyes.all(), visit), *notes])


def _outcome_source(outcome: Outcome) -> str:
    if outcome.source == OutcomeSource.MACHINE:
        return _("No retinopathy was found by automated analysis.")
    return f"{outcome.get_source_display()}."


def _describe(eyes: Iterable[Findings], visit: Visit) -> list[str]:
    lines = []
    for eye in eyes:
        acuity = visit.eye(eye.eye).acuity
        parts = [eye.label, "; ".join(eye.seen), _("Acuity %s") % acuity if acuity else ""]
        lines.append(f"{eye.get_eye_display()}: {'. '.join(filter(None, parts))}.")
    return lines


def _details(patient: Patient, visit: Visit) -> str:
    """What the hospital needs to reach the person and receive them."""
    details = {
        _("Address"): ", ".join(filter(None, [*patient.address.splitlines(), patient.postcode])),
        _("Phone"): patient.phone,
        _("Doctor"): ", ".join(filter(None, [patient.doctor_name, patient.clinic])),
        _("Diabetes"): patient.get_diabetes_type_display(),
        _("Pregnant"): _("Yes") if patient.pregnant else "",
        _("Language"): patient.language,
        _("Access needs"): patient.access_needs,
        _("Symptoms"): visit.symptoms,
    }
    return "\n".join(f"{label}: {value}" for label, value in details.items() if value)


_FACTS: dict[str, Callable[[Letter], str]] = {
    "name": lambda letter: letter.patient.full_name,
    "given_name": lambda letter: letter.patient.given_name,
    "family_name": lambda letter: letter.patient.family_name,
    "patient_id": lambda letter: letter.patient.identifier,
    "date_of_birth": lambda letter: _day(letter.patient.date_of_birth),
    "phone": lambda letter: letter.patient.site.phone,
    "site": lambda letter: letter.patient.site.name,
    "appointment": _appointment,
    "booking": _booking,
    "visit_date": lambda letter: _day(_visit(letter).date),
    "result": _result,
    "findings": _findings,
    "outcome": lambda letter: f"{_outcome(letter).summary} ({_day(_outcome(letter).due_on)})",
    "urgency": lambda letter: _referral(letter).get_urgency_display(),
    "seen_by": lambda letter: _day(_referral(letter).due_on),
    "details": lambda letter: _details(letter.patient, _visit(letter)),
    "reason": lambda letter: _referral(letter).steps.latest("pk").note,
}
