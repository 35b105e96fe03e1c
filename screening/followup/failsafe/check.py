"""Proves that the register adds up: each living person is in exactly one state.

The states are written apart and none is "everyone else". Some rest on what happened (a case, a
referral) and some on what is owed, so a person lost between the two fits none, or more than one.
"""

from collections import Counter
from datetime import timedelta
from typing import Any, NamedTuple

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
    holds: Q


def states() -> dict[str, State]:
    person = OuterRef("pk")
    referred = Q(Exists(Referral.objects.open().filter(patient=person)))
    chased = Q(Exists(Obligation.objects.open().filter(patient=person, referral__isnull=False)))
    ungraded = Q(Exists(Case.objects.filter(visit__patient=person, state__in=UNFINISHED)))
    booked = Q(Exists(Appointment.objects.booked().filter(patient=person)))
    invited, special = Q(has_invitation()), Q(has_obligation(*SPECIAL))
    free = ~referred & ~ungraded
    waiting, dated = free & ~invited, Q(due_on__isnull=False)
    return {
        "recall": State(
            _("Waiting for routine screening"),
            _("Their due date"),
            waiting & dated & Q(status=Status.ELIGIBLE),
        ),
        "invited": State(_("Invited"), _("The deadline for an answer"), free & invited & ~booked),
        "booked": State(_("Booked"), _("Their appointment"), free & booked),
        "grading": State(
            _("Being graded"),
            _("The deadline for the grade"),
            Q(has_obligation(ObligationKind.GRADE)) & ~referred,
        ),
        "clinic": State(
            _("Waiting for surveillance or slit-lamp"),
            _("Their due date"),
            waiting & dated & special,
        ),
        "hospital": State(
            _("Referred, or under hospital care"), _("The deadline for the next step"), chased
        ),
        "suspended": State(
            _("Suspended for another reason"),
            _("Their review date; without one, they are on a list"),
            free & ~special & Q(status=Status.SUSPENDED),
        ),
        "excluded": State(
            _("Excluded"),
            _("Their review date; without one, they are on a list"),
            free & Q(status=Status.EXCLUDED),
        ),
        "moved": State(
            _("Moved away"), _("None: they have left the programme"), free & Q(status=Status.MOVED)
        ),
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
    tests: dict[str, Any] = {
        key: ExpressionWrapper(state.holds, BooleanField()) for key, state in states().items()
    }
    photographed = Exists(Photograph.objects.current().filter(visit=OuterRef("pk")))
    lost = Visit.objects.filter(photographed, case=None, patient__in=people)
    faults = dict.fromkeys(lost.values_list("patient", flat=True), "ungraded")
    counts: Counter[str] = Counter()
    for pk, *answers in people.values_list("pk", *tests.values()).iterator(5000):
        held = [key for key, answer in zip(tests, answers, strict=True) if answer]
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
