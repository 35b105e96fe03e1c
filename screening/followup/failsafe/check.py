"""Proves that the register adds up: each living person is in exactly one state.

The states are written apart and none is "everyone else". Some rest on what happened (a case, a
referral) and some on what is owed, so a person lost between the two fits none, or more than one.
"""

from collections import Counter
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from django.db import transaction
from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Site, User
from screening.audit.log import record
from screening.followup.models import (
    Appointment,
    Obligation,
    ObligationKind,
    Referral,
    RegisterCheck,
    Stray,
)
from screening.followup.recall.due import SPECIAL, has_invitation, has_obligation
from screening.imaging.models import Photograph
from screening.patients.models import Patient, Status, Visit
from screening.patients.pathway import visit_changed
from screening.patients.register.status import person_changed
from screening.review.models import Case
from screening.review.models.case import UNFINISHED

FAULTS = {
    "none": _("In no state, so nothing would bring them back"),
    "several": _("In more than one state"),
    "ungraded": _("Has photographs that never reached grading"),
}
FRESH_FOR = timedelta(hours=1)


class State(NamedTuple):
    title: Promise | str
    next_date: Promise | str
    needs: str
    """The facts that must hold, and with a minus sign those that must not."""

    @property
    def terms(self) -> dict[str, bool]:
        return {word.lstrip("-"): word[0] != "-" for word in self.needs.split()}

    @property
    def holds(self) -> Q:
        facts = _facts()
        return Q(*(facts[name] if wanted else ~facts[name] for name, wanted in self.terms.items()))


_FREE = "-referred -ungraded"
_DUE, _REVIEW = _("Their due date"), _("Their review date; without one, they are on a list")
STATES = {
    "recall": State(_("Waiting for routine screening"), _DUE, f"eligible dated -invited {_FREE}"),
    "invited": State(_("Invited"), _("The deadline for an answer"), f"invited -booked {_FREE}"),
    "booked": State(_("Booked"), _("Their appointment"), f"booked {_FREE}"),
    "grading": State(_("Being graded"), _("The deadline for the grade"), "owed_grade -referred"),
    "clinic": State(
        _("Waiting for surveillance or slit-lamp"), _DUE, f"owed_clinic dated -invited {_FREE}"
    ),
    "hospital": State(
        _("Referred, or under hospital care"), _("The deadline for the next step"), "chased"
    ),
    "suspended": State(
        _("Suspended for another reason"), _REVIEW, f"suspended -owed_clinic {_FREE}"
    ),
    "excluded": State(_("Excluded"), _REVIEW, f"excluded {_FREE}"),
    "moved": State(_("Moved away"), _("None: they have left the programme"), f"moved {_FREE}"),
}


def _facts() -> dict[str, Q]:
    person = OuterRef("pk")
    return {
        "referred": Q(Exists(Referral.objects.open().filter(patient=person))),
        "chased": Q(
            Exists(Obligation.objects.open().filter(patient=person, referral__isnull=False))
        ),
        "ungraded": Q(Exists(Case.objects.filter(visit__patient=person, state__in=UNFINISHED))),
        "owed_grade": Q(has_obligation(ObligationKind.GRADE)),
        "owed_clinic": Q(has_obligation(*SPECIAL)),
        "invited": Q(has_invitation()),
        "booked": Q(Exists(Appointment.objects.booked().filter(patient=person))),
        "dated": Q(due_on__isnull=False),
        **{status: Q(status=status) for status in Status.values},
    }


def living() -> QuerySet[Patient]:
    return Patient.objects.unmerged().exclude(status=Status.DIED)


def check_site(site: Site) -> RegisterCheck:
    """Count a site's people by state, and list those who do not add up."""
    counts, faults = _survey(living().filter(site=site))
    with transaction.atomic():
        _note(Stray.objects.filter(patient__site=site), faults)
        fields = {"made_at": timezone.now(), "counts": dict(counts)}
        return RegisterCheck.objects.update_or_create(site=site, defaults=fields)[0]


def check_register() -> None:
    """The sweeper's duty."""
    fresh = RegisterCheck.objects.filter(made_at__gt=timezone.now() - FRESH_FOR).values("site")
    for site in Site.objects.exclude(pk__in=fresh):
        check_site(site)


@transaction.atomic
def work_out_again(patient: Patient, *, by: User | None) -> bool:
    """Run the pathway over one person's facts, and say whether they now add up."""
    unsettled = patient.visits.filter(Q(case=None) | Q(case__state__in=UNFINISHED))
    for visit in unsettled:
        visit_changed(visit)
    person_changed(patient)
    faults = _survey(living().filter(pk=patient.pk))[1]
    _note(Stray.objects.filter(patient=patient), faults)
    record(by, "patient.rechecked", patient=patient)
    return not faults


def _survey(people: QuerySet[Patient]) -> tuple[Counter[str], dict[int, str]]:
    """Each person is judged in one statement, so a change made meanwhile raises no false alarm."""
    facts = {name: ExpressionWrapper(fact, BooleanField()) for name, fact in _facts().items()}

    @cache
    def states_of(*answers: bool) -> list[str]:
        known = dict(zip(facts, answers, strict=True)).items()
        return [key for key, state in STATES.items() if state.terms.items() <= known]

    photographed = Exists(Photograph.objects.current().filter(visit=OuterRef("pk")))
    lost = Visit.objects.filter(photographed, case=None, patient__in=people)
    faults = dict.fromkeys(lost.values_list("patient", flat=True), "ungraded")
    counts: Counter[str] = Counter()
    for pk, *answers in people.values_list("pk", *facts.values()).iterator(5000):
        held = states_of(*answers)
        if len(held) != 1:
            faults.setdefault(pk, "several" if held else "none")
        counts["strays" if pk in faults else held[0]] += 1
    return counts, faults


def _note(known: QuerySet[Stray], faults: dict[int, str]) -> None:
    """Someone found before keeps the day on which they were first found."""
    since, today = dict(known.values_list("patient", "found_on")), timezone.localdate()
    known.delete()
    Stray.objects.bulk_create(
        (
            Stray(patient_id=pk, fault=fault, found_on=since.get(pk, today))
            for pk, fault in faults.items()
        ),
        ignore_conflicts=True,
    )
