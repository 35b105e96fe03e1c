"""The failsafe lists: who is on each, since when, and what takes them off it.

A list is a query over the facts, never a table of its own, so nobody can be ticked off while the
thing they wait for is still undone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, TruncDate
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Role, User
from screening.accounts.scoping import scoped
from screening.followup.failsafe.check import FAULTS
from screening.followup.models import (
    Appointment,
    Invitation,
    Letter,
    LetterKind,
    Obligation,
    ObligationKind,
    ReferralState,
    Stray,
)
from screening.followup.models.letters import RESULTS
from screening.followup.recall.due import has_obligation, to_invite
from screening.imaging.models import Hold
from screening.patients.models import Absence, Patient, Status
from screening.patients.register.status import IN_PROGRAMME
from screening.processing.models import Batch

Rows = QuerySet[Any]
Text = Promise | str


class Action(NamedTuple):
    """A link to the page that clears a row or, with `post`, a button that does it at once."""

    label: Text
    url: str
    post: bool = False


@dataclass(frozen=True)
class FailsafeList:
    key: str
    title: Text
    remedy: Text
    rows: Callable[[User, date], Rows]
    """What waits, at the sites that the user may see."""
    since: Any
    """The date from which a row's deadline runs."""
    actions: Callable[[Any], list[Action]]
    days: int | None = None
    """The usual time allowed. None where rows carry a deadline of their own."""
    detail: Callable[[Any], Text] = lambda row: ""
    owner: Role = Role.COORDINATOR
    person: str | None = "patient"
    """The path from a row to its person: empty when the row is one, None when it has none."""
    related: tuple[str, ...] = ()
    urgent: Q | None = None


def _link(label: Text, name: str, post: bool = False, key: str = "pk") -> Callable[[Any], Action]:
    return lambda row: Action(label, reverse(name, args=[getattr(row, key)]), post)


def _each(*links: Callable[[Any], Action]) -> Callable[[Any], list[Action]]:
    return lambda row: [link(row) for link in links]


def _clear_obligation(row: Obligation) -> list[Action]:
    if row.kind == ObligationKind.SEND_REFERRAL:
        letter = reverse("followup:referral_letter", args=[row.referral_id])
        return [Action(_("Open the letter"), letter)]
    if row.referral_id:
        return [Action(_("Open the referral"), row.get_absolute_url())]
    if row.kind == ObligationKind.GRADE:
        return [Action(_("Open the visit"), reverse("processing:visit", args=[row.visit_id]))]
    return [Action(_("Invite or book"), reverse("followup:person", args=[row.patient_id]))]


def _obligation_detail(row: Obligation) -> Text:
    if row.referral:
        return row.referral.get_urgency_display()
    if row.kind == ObligationKind.GRADE and row.owner == Role.COORDINATOR:
        return _("A photograph is held or not yet analysed")
    return row.get_kind_display()


def _owed(
    key: str, title: Text, remedy: Text, *kinds: str, owner: Role = Role.COORDINATOR
) -> FailsafeList:
    """A list of the pathway's obligations, whose deadlines the protocol sets."""
    return FailsafeList(
        key,
        title,
        remedy,
        lambda user, today: Obligation.objects.visible_to(user).open().filter(kind__in=kinds),
        F("due_on"),
        _clear_obligation,
        detail=_obligation_detail,
        owner=owner,
        related=("referral",),
        urgent=Q(urgent=True),
    )


def _unsent(key: str, title: Text, which: Q, days: int, urgent: Q | None = None) -> FailsafeList:
    # A referral that has not gone is on a list of its own.
    which &= ~Q(kind=LetterKind.REFERRAL, referral__state=ReferralState.RAISED)
    return FailsafeList(
        key,
        title,
        _("Print and post the letter, mend its email, or tell them by phone."),
        lambda user, today: Letter.objects.visible_to(user).unsent().filter(which),
        TruncDate("created_at"),
        _each(_link(_("Open the letter"), "followup:letter")),
        days,
        lambda row: row.get_kind_display(),
        urgent=urgent,
    )


def _people(user: User) -> Rows:
    return Patient.objects.visible_to(user).unmerged()


def _to_review(key: str, title: Text, remedy: Text, status: Status, which: Q) -> FailsafeList:
    def rows(user: User, today: date) -> Rows:
        # The second condition is the index's own, without which SQLite would not use it.
        people = _people(user).filter(~Q(status=Status.ELIGIBLE), which, status=status)
        return people.filter(Q(status_review_on=None) | Q(status_review_on__lte=today))

    return FailsafeList(
        key,
        title,
        remedy,
        rows,
        Coalesce("status_review_on", "registered_on"),
        _each(_link(_("Review the status"), "register:status")),
        0,
        lambda row: row.status_reason if row.status_review_on else _("No review date"),
        person="",
    )


def unanswered(user: User, today: date) -> Rows:
    booked = Appointment.objects.booked().filter(invitation=OuterRef("pk"))
    return Invitation.objects.visible_to(user).open().filter(~Exists(booked))


def _pregnancies(user: User, today: date) -> Rows:
    undated = Q(expected_delivery=None) | Q(expected_delivery__lt=today)
    return _people(user).filter(undated, pregnant=True, status__in=IN_PROGRAMME)


_Kind = ObligationKind

# Worst first: in the order of the harm that a delay can do.
_LISTS = (
    _owed(
        "referral-unsent",
        _("Referral not sent"),
        _("Send the referral letter, or record that it went another way."),
        _Kind.SEND_REFERRAL,
    ),
    _unsent("urgent-untold", _("Urgent letter not sent"), Q(urgent=True), 1, Q(urgent=True)),
    _owed(
        "hospital-missed",
        _("Did not attend hospital"),
        _("Contact the person and the hospital, and record the new appointment."),
        _Kind.REBOOK_HOSPITAL,
    ),
    _owed(
        "referral-unacknowledged",
        _("Referral not acknowledged"),
        _("Ask the hospital whether it arrived, and record their answer."),
        _Kind.ACKNOWLEDGE_REFERRAL,
    ),
    _owed(
        "hospital-unseen",
        _("Not yet seen at hospital"),
        _("Ask the hospital, and record whether the person attended."),
        _Kind.ATTEND_HOSPITAL,
    ),
    _owed(
        "ungraded",
        _("Photographed but not graded"),
        _("Ask an ophthalmologist to grade the visit, after settling any held photograph."),
        _Kind.GRADE,
        owner=Role.OPHTHALMOLOGIST,
    ),
    FailsafeList(
        "strays",
        _("Does not add up"),
        _("Work the person's state out again. If they stay, set their status and due date."),
        lambda user, today: scoped(Stray.objects.all(), user, "patient__site"),
        F("found_on"),
        _each(_link(_("Work out again"), "followup:recheck", True, "patient_id")),
        0,
        lambda row: FAULTS[row.fault],
    ),
    FailsafeList(
        "held",
        _("Photographs held"),
        _("Settle whose photograph it is, and of which eye."),
        lambda user, today: Hold.objects.visible_to(user).open(),
        TruncDate("due_at"),
        lambda row: [Action(_("Open the photograph"), row.photograph.get_absolute_url())],
        detail=lambda row: row.get_reason_display(),
        person="photograph__visit__patient",
    ),
    FailsafeList(
        "unfiled",
        _("Uploaded but not filed"),
        _("Confirm whose photographs they are. Until then, those people look absent."),
        lambda user, today: Batch.objects.visible_to(user).unfiled(),
        TruncDate("created_at"),
        lambda row: [Action(_("Open the upload"), row.get_absolute_url())],
        1,
        person=None,
    ),
    _owed(
        "clinic-overdue",
        _("Surveillance or slit-lamp owed"),
        _("Book the person in. They stay here until they have been seen."),
        _Kind.SURVEILLANCE,
        _Kind.SLIT_LAMP,
    ),
    _owed(
        "no-feedback",
        _("No hospital feedback"),
        _("Ask the hospital for the result, and record it."),
        _Kind.HOSPITAL_FEEDBACK,
    ),
    _owed(
        "hospital-care",
        _("Hospital care to confirm"),
        _("Ask whether the hospital still sees the person, and record the answer."),
        _Kind.HOSPITAL_CARE,
    ),
    _owed(
        "referral-in-doubt",
        _("Referral in doubt"),
        _("Ask an ophthalmologist to keep or withdraw it."),
        _Kind.REVIEW_REFERRAL,
        owner=Role.OPHTHALMOLOGIST,
    ),
    _unsent("untold", _("Graded but not told"), Q(kind__in=RESULTS, urgent=False), 7),
    FailsafeList(
        "returned",
        _("Mail returned"),
        _("Find the right address and send the letter again, or reach them another way."),
        lambda user, today: Letter.objects.visible_to(user).returned(),
        F("returned_on"),
        _each(_link(_("Open the letter"), "followup:letter")),
        14,
        lambda row: row.get_kind_display(),
    ),
    FailsafeList(
        "pregnancy",
        _("Pregnant, with a missing or past delivery date"),
        _("Record the expected delivery, which times the screens, or that the pregnancy is over."),
        _pregnancies,
        Coalesce("expected_delivery", TruncDate("updated_at")),
        _each(_link(_("Edit details"), "patients:edit")),
        14,
        person="",
    ),
    FailsafeList(
        "uninvited",
        _("Due but not invited"),
        _("Invite the person, or book them in."),
        lambda user, today: scoped(to_invite(today, by=today), user),
        F("due_on"),
        _each(_link(_("Invite"), "followup:invite", True)),
        7,
        person="",
    ),
    _unsent("unsent", _("Other letter not sent"), Q(urgent=False) & ~Q(kind__in=RESULTS), 5),
    FailsafeList(
        "unrecorded",
        _("Appointment passed, with nothing recorded"),
        _("Upload the photographs, or record that the person did not attend."),
        lambda user, today: (
            Appointment.objects.visible_to(user).booked().filter(slot__clinic__day__lt=today)
        ),
        F("slot__clinic__day"),
        _each(
            _link(_("Attended"), "followup:attended", True),
            _link(_("Did not attend"), "followup:not_attended", True),
        ),
        2,
        lambda row: row.slot.clinic.place,
        related=("slot__clinic",),
    ),
    FailsafeList(
        "unanswered",
        _("Invited with no answer"),
        _("Book the person in, or close the offer: a second follows, and then the doctor is told."),
        unanswered,
        F("invited_on"),
        _each(
            _link(_("Book"), "followup:book", key="patient_id"),
            _link(_("No answer"), "followup:no_answer", True),
        ),
        28,
        lambda row: _("First offer") if row.offer == 1 else _("Second offer"),
    ),
    _to_review(
        "suspended",
        _("Suspended, with a missing or past review date"),
        _("Confirm who has their care and set a new date, or make them eligible."),
        Status.SUSPENDED,
        # Those whom the pathway suspended are on the list for what they are owed.
        Q(~has_obligation()),
    ),
    _to_review(
        "exclusion",
        _("Exclusion expired"),
        _("Ask the person again, then renew the exclusion or make them eligible."),
        Status.EXCLUDED,
        Q(),
    ),
    FailsafeList(
        "absent",
        _("Missing from their clinic's list"),
        _("Ask the clinic. Record a move or a death, or that the person stays."),
        lambda user, today: scoped(Absence.objects.filter(settled_on=None), user, "patient__site"),
        F("noticed_on"),
        _each(
            _link(_("Change status"), "register:status", key="patient_id"),
            _link(_("They stay"), "register:stays", True),
        ),
        28,
        lambda row: row.clinic,
    ),
)
LISTS = {item.key: item for item in _LISTS}
