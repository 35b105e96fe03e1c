"""Whose photograph a file says it is, and whether the register agrees."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import permutations
from typing import TYPE_CHECKING

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from screening.imaging import names
from screening.imaging.models import Camera, HoldReason
from screening.patients.keys import fold_identifier, fold_name
from screening.patients.models import Eye, Patient, Status
from screening.patients.models.patient import PatientQuerySet

if TYPE_CHECKING:
    from analysis.reading import Tags

Doubt = tuple[HoldReason, str]

_SHORTEST_TELLING_ID = 4  # a shorter number in a file's name may be only a count
OLDEST_BELIEVED = timedelta(days=365)
_TITLES_AND_LINKS = "al bin da de del der di dos el la le los mr mrs ms st van von y"
_PARTICLES = frozenset(_TITLES_AND_LINKS.split())


@dataclass(frozen=True)
class Claim:
    """What is said of a photograph; an empty value is "not said"."""

    identifier: str = ""
    name: str = ""
    eye: str = ""
    field: str = ""
    taken_at: datetime | None = None
    named_person: str = ""  # the ID of someone on the register whom the file's name points to

    def filled_from(self, other: Claim) -> Claim:
        return replace(other, **{name: value for name, value in vars(self).items() if value})


def complete(
    stated: Claim,
    path: str,
    tags: Tags,
    camera: Camera | None,
    register: PatientQuerySet,
    *,
    by_name: bool,
) -> Claim:
    """The sender's word, completed from the tags and the file's name.

    The name gives the person and time only with `by_name`, and then yields to the tags. Its eye
    comes before theirs, so that a disagreement is noticed.
    """
    named = names.read(path, camera.name_pattern if camera else "")
    recorded = Claim(
        identifier=tags.patient_id,
        eye=tags.eye or "",
        field=tags.centring or "",
        taken_at=_aware(tags.taken_at),
    )
    claim = stated.filled_from(Claim(eye=named.eye, field=named.field)).filled_from(recorded)
    if by_name and not any(register.identified_by(rival) for rival in named.rivals):
        claim = claim.filled_from(Claim(named.identifier))
        if claim.identifier == named.identifier:
            claim = claim.filled_from(Claim(name=named.name))
    if by_name:
        claim = claim.filled_from(Claim(taken_at=_aware(named.taken_at)))
    if len(named.identifier) >= _SHORTEST_TELLING_ID and named.identifier != claim.identifier:
        other = register.identified_by(named.identifier)
        claim = replace(claim, named_person=other.identifier if other else "")
    return claim


def doubts_about_person(
    patient: Patient | None, claim: Claim, tags: Tags | None = None
) -> Iterator[Doubt]:
    if patient is None:
        detail = _("Nobody at this site has the ID %(id)s.") % {"id": claim.identifier}
        yield HoldReason.UNKNOWN_ID, detail if claim.identifier else _("The file gives no ID.")
    elif disagreements := list(_disagreements(patient, claim, tags)):
        yield HoldReason.IDENTITY_MISMATCH, " ".join(disagreements)


def doubts_about_eye(claim: Claim, tags: Tags | None = None) -> Iterator[Doubt]:
    if not claim.eye:
        yield HoldReason.EYE_UNKNOWN, _("Neither the file nor its sender says which eye this is.")
    elif tags and tags.eye and tags.eye != claim.eye:
        detail = _("The camera recorded: %(eye)s.") % {"eye": Eye(tags.eye).label}
        yield HoldReason.EYE_MISMATCH, detail


def doubts_about_date(claim: Claim) -> Iterator[Doubt]:
    """A camera whose clock has been reset would otherwise hide a visit in the past."""
    today, day = timezone.localdate(), timezone.localdate(claim.taken_at)
    if not today - OLDEST_BELIEVED <= day <= today:
        detail = _("The camera dated it %(date)s.") % {"date": date_format(day)}
        yield HoldReason.DATE_DOUBTFUL, detail


def _disagreements(patient: Patient, claim: Claim, tags: Tags | None) -> Iterator[str]:
    if patient.status == Status.DIED:
        yield _("The register says that this person has died.")
    if claim.name and not _names_agree(claim.name, patient):
        yield _("The file's name says %(name)s.") % {"name": claim.name}
    if claim.named_person and not _has_identifier(patient, claim.named_person):
        yield _("The file's name has another person's ID, %(id)s.") % {"id": claim.named_person}
    if tags is None:
        return
    if tags.patient_id and not _has_identifier(patient, tags.patient_id):
        yield _("The camera recorded the ID %(id)s.") % {"id": tags.patient_id}
    recorded = f"{tags.given_name} {tags.family_name}".strip()
    if recorded and not _names_agree(recorded, patient):
        yield _("The camera recorded the name %(name)s.") % {"name": recorded}
    if tags.date_of_birth and tags.date_of_birth != patient.date_of_birth:
        born = date_format(tags.date_of_birth)
        yield _("The camera recorded the date of birth %(date)s.") % {"date": born}


def _has_identifier(patient: Patient, identifier: str) -> bool:
    return (
        fold_identifier(identifier) == patient.identifier_key
        or Patient.objects.identified_by(identifier) == patient
    )


def _names_agree(stated: str, patient: Patient) -> bool:
    """Order, accents, spacing, initials and a dropped second name do not make another person.

    Another first name does: relatives share a family name, and often an appointment.
    """
    words, family, given = (
        fold_name(name).split() for name in (stated, patient.family_name, patient.given_name)
    )
    joined = {"".join(order) for order in permutations(("".join(family), "".join(given)))}
    if "".join(words) in {*joined, "".join(family), "".join(given)} or not words:
        return True
    family_words = (set(family) - _PARTICLES) | {"".join(family)}
    if family_words.isdisjoint(words):
        return False
    others = set(words) - family_words - _PARTICLES
    if not (others and given):
        return True
    return any(name.startswith(word) or word.startswith(name) for word in others for name in given)


def _aware(moment: datetime | None) -> datetime | None:
    """A camera's clock shows the programme's local time. Years no clock could mean are dropped."""
    if moment is None or not 1900 < moment.year < 2200:
        return None
    return timezone.make_aware(moment) if timezone.is_naive(moment) else moment
