"""The words of each kind of letter, and the {placeholders} that they may hold."""

import re
from collections.abc import Callable
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import translation
from django.utils.functional import Promise
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.models import LetterKind, LetterTemplate
from screening.patients.keys import fold_name

_PLACEHOLDER = re.compile(r"\{([^{}\n]*)\}")
EVERY_LETTER = ("name", "given_name", "family_name", "patient_id", "date_of_birth", "phone", "site")


class Standard(NamedTuple):
    """The words that come with Sightline. Its own placeholders, `needs`, cannot be left out."""

    subject: Promise | str
    body: Promise | str
    needs: tuple[str, ...] = ()


STANDARD: dict[str, Standard] = {
    LetterKind.INVITATION: Standard(
        _("Your diabetic eye screening is due"),
        _(
            "Dear {name},\n\nDiabetes can harm the back of the eye long before you notice any "
            "change in your sight. Screening finds the damage while it can still be treated.\n\n"
            "{booking}\n\nBring the glasses that you wear. We may use drops that blur your sight "
            "for a few hours, so do not plan to drive afterwards."
        ),
        ("booking",),
    ),
    LetterKind.SECOND_OFFER: Standard(
        _("You have not yet had your diabetic eye screening"),
        _(
            "Dear {name},\n\nWe invited you for eye screening and have not seen you. It matters "
            "even if your sight seems fine, because early damage gives no warning.\n\n{booking}\n\n"
            "If something makes it hard for you to come, tell us and we will try to help."
        ),
        ("booking",),
    ),
    LetterKind.APPOINTMENT: Standard(
        _("Your eye screening appointment"),
        _(
            "Dear {name},\n\n{booking}\n\nBring the glasses that you wear. We may use drops that "
            "blur your sight for a few hours, so do not plan to drive afterwards."
        ),
        ("booking",),
    ),
    LetterKind.REMINDER: Standard(
        _("Reminder of your eye screening appointment"),
        _("Dear {name},\n\nWe look forward to seeing you soon.\n\n{booking}"),
        ("booking",),
    ),
    LetterKind.CANCELLATION: Standard(
        _("Your eye screening appointment is cancelled"),
        _(
            "Dear {name},\n\nWe are sorry: we have had to cancel your appointment on "
            "{appointment}. Please do not come. We will write again with another offer."
        ),
        ("appointment",),
    ),
    LetterKind.NON_ATTENDANCE: Standard(
        _("Your patient has not attended eye screening"),
        _(
            "Patient: {name}, ID {patient_id}, born {date_of_birth}\n\nYour patient has not taken "
            "up two offers of diabetic eye screening. Please encourage them to book with us, which "
            "they may do at any time."
        ),
    ),
    LetterKind.RESULT: Standard(
        _("The result of your eye screening"),
        _(
            "Dear {name},\n\nThank you for coming for eye screening on {visit_date}.\n\n{result}"
            "\n\nIf your sight changes suddenly, get medical help the same day. Do not wait for "
            "your next appointment."
        ),
        ("result",),
    ),
    LetterKind.URGENT_NOTICE: Standard(
        _("Please read now: you need to see an eye specialist"),
        _(
            "Dear {name},\n\nWe are still checking the photographs taken on {visit_date}, but "
            "this should not wait.\n\n{result}\n\nIf your sight changes suddenly, get medical help "
            "the same day."
        ),
        ("result",),
    ),
    LetterKind.DOCTOR_RESULT: Standard(
        _("Diabetic eye screening result"),
        _(
            "Patient: {name}, ID {patient_id}, born {date_of_birth}\nScreened: {visit_date}\n\n"
            "{findings}\n\nOutcome: {outcome}"
        ),
        ("findings", "outcome"),
    ),
    LetterKind.REFERRAL: Standard(
        _("{urgency} from diabetic eye screening"),
        _(
            "Patient: {name}, ID {patient_id}, born {date_of_birth}\n{details}\n\nPlease see this "
            "person by {seen_by}. They were screened on {visit_date}.\n\n{findings}\n\nPlease "
            "acknowledge this referral, and tell us the result or if they do not attend."
        ),
        ("urgency", "seen_by", "details", "findings"),
    ),
    LetterKind.WITHDRAWAL: Standard(
        _("Referral withdrawn"),
        _(
            "Patient: {name}, ID {patient_id}, born {date_of_birth}\n\nA clinician has withdrawn "
            "the referral that followed screening on {visit_date}. The reason given:\n\n{reason}"
        ),
        ("reason",),
    ),
}


class Wording(NamedTuple):
    subject: str
    body: str
    locale: str
    """The language in which dates and Sightline's own sentences are filled in."""


def placeholders(kind: str) -> list[str]:
    standard = STANDARD[kind]
    with translation.override(None):
        own = _PLACEHOLDER.findall(f"{standard.subject} {standard.body}")
    return list(dict.fromkeys([*own, *EVERY_LETTER]))


def fill(text: str, value_of: Callable[[str], str]) -> str:
    """One pass, so a name that looks like a placeholder stays a name."""
    return _PLACEHOLDER.sub(lambda match: value_of(match[1]), text)


def locale_for(language: str) -> str | None:
    """The language of Sightline's that a person's "Spanish", "español" or "es" stands for."""
    for code, own_name in settings.LANGUAGES:
        bare = code.partition("-")[0]
        names = (code, bare, own_name, translation.get_language_info(bare)["name"])
        if fold_name(language) in map(fold_name, map(str, names)):
            return str(code)
    return None


def wording_for(kind: str, language: str) -> Wording:
    """The programme's words in that language, or else Sightline's, or else the usual language."""
    locale = locale_for(language)
    own = {_key(row.language): row for row in LetterTemplate.objects.filter(kind=kind)}
    chosen = own.get(_key(language))
    if chosen is None and locale in (None, settings.LANGUAGE_CODE):
        chosen = own.get("")
    locale = locale or settings.LANGUAGE_CODE
    words = chosen or STANDARD[kind]
    with translation.override(locale):
        return Wording(str(words.subject), str(words.body), locale)


def check_wording(kind: str, subject: str, body: str) -> None:
    used = _PLACEHOLDER.findall(f"{subject}\n{body}")
    if unknown := [name for name in used if name not in placeholders(kind)]:
        message = gettext("This letter has no placeholder “{%s}”.") % unknown[0]
        raise ValidationError({"body" if f"{{{unknown[0]}}}" in body else "subject": message})
    if missing := [name for name in STANDARD[kind].needs if name not in used]:
        raise ValidationError({"body": gettext("This letter must hold “{%s}”.") % missing[0]})


@transaction.atomic
def save_wording(kind: str, language: str, subject: str, body: str, *, by: User) -> None:
    check_wording(kind, subject, body)
    _forget(kind, language)
    row = LetterTemplate.objects.create(kind=kind, language=language, subject=subject, body=body)
    record(by, "wording.changed", target=row, kind=kind)


@transaction.atomic
def restore_wording(kind: str, language: str, *, by: User) -> None:
    _forget(kind, language)
    record(by, "wording.restored", kind=kind)


def _forget(kind: str, language: str) -> None:
    for row in LetterTemplate.objects.filter(kind=kind):
        if _key(row.language) == _key(language):
            row.delete()


def _key(language: str) -> str:
    key = locale_for(language) or fold_name(language)
    return "" if key == settings.LANGUAGE_CODE else key
