"""Who is waiting to be called, and to which kind of clinic."""

from datetime import date, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from screening.followup.models import CallKind, Invitation, Obligation, RecallRules
from screening.patients.models import Patient, Status
from screening.patients.register.status import IN_PROGRAMME

SPECIAL = (CallKind.SLIT_LAMP, CallKind.SURVEILLANCE)


def has_obligation(*kinds: str, person: str = "pk") -> Exists:
    """Whether the person has an open obligation: of one of these kinds, if any is given."""
    obligations = Obligation.objects.open().filter(patient=OuterRef(person))
    return Exists(obligations.filter(kind__in=kinds) if kinds else obligations)


def has_invitation(person: str = "pk") -> Exists:
    return Exists(Invitation.objects.open().filter(patient=OuterRef(person)))


def to_invite(today: date, kind: str | None = None, by: date | None = None) -> QuerySet[Patient]:
    """People due soon, or `by` a day, who have no offer open and no photographs to be graded."""
    horizon = by or today + timedelta(RecallRules.current().invite_ahead_days)
    people = Patient.objects.unmerged().filter(
        ~has_invitation(), ~has_obligation("grade"), due_on__lte=horizon
    )
    routine = Q(status=Status.ELIGIBLE)
    special = Q(has_obligation(*([kind] if kind else SPECIAL)), status=Status.SUSPENDED)
    if kind is None:
        return people.filter(routine | special)
    return people.filter(routine if kind == CallKind.ROUTINE else special)


def kind_for(patient: Patient) -> str | None:
    """The kind of clinic this person belongs in; None if they are not to be called at all."""
    if patient.merged_into_id or patient.status not in IN_PROGRAMME:
        return None
    owed = set(Obligation.objects.open().filter(patient=patient).values_list("kind", flat=True))
    routine = CallKind.ROUTINE if patient.status == Status.ELIGIBLE else None
    return next((kind for kind in SPECIAL if kind in owed), routine)
