"""Who is grading what. A claim is one conditional UPDATE, so two people can never both win it."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import Role, User
from screening.audit.log import record
from screening.review.blinding import can_grade
from screening.review.errors import Refused, Stale
from screening.review.models import Case, Grade, Message, Priority, Slot
from screening.review.models.slot import QUEUE_ORDER

LEASE = timedelta(minutes=15)
LEASE_AHEAD = timedelta(minutes=5)
COLLEAGUE_LEASE = timedelta(days=1)
# A case that a grader handed back is not offered to them again for this long.
RESPITE = timedelta(hours=1)
LONGEST_QUESTION = 2000
# To the machine or to a colleague. The others at the front of the queue are decoys.
_TRULY_URGENT = Q(priority=Priority.URGENT) & (
    Q(case__priority=Priority.URGENT) | Q(passed_by__isnull=False)
)


def waiting(user: User) -> QuerySet[Slot]:
    """The queue at the user's sites, most urgent first.

    Sites are tested row by row, so that the database walks the queue's index and stops early.
    """
    at_their_sites = Case.objects.visible_to(user).filter(pk=OuterRef("case"))
    slots = Slot.objects.filter(Exists(at_their_sites), closed_at=None, ready=True)
    return slots.order_by(*QUEUE_ORDER)


def gradable_by(user: User) -> QuerySet[Slot]:
    """Nobody second-grades or arbitrates their own work."""
    if not can_grade(user):
        return Slot.objects.none()
    own = Grade.objects.filter(case=OuterRef("case"), round=OuterRef("round"), grader=user)
    return waiting(user).filter(~Exists(own))


def _free_for(user: User) -> Q:
    return Q(holder=None) | Q(holder=user) | Q(expires_at__lte=timezone.now())


def _take(user: User, slot: Slot, lease: timedelta) -> bool:
    expires_at = timezone.now() + lease
    free = Slot.objects.filter(_free_for(user), pk=slot.pk, closed_at=None)
    if not free.update(holder=user, expires_at=expires_at):
        return False
    slot.holder, slot.expires_at = user, expires_at
    return True


def claim_next(user: User, *, after: Collection[int] = (), loaded: int = 0) -> Slot | None:
    """Claim the most urgent case open to this grader.

    `after` names the slots on their screen, when they are loading the next case ahead of time. An
    urgent case loaded ahead stays free, so that it never waits for them to finish. `loaded` is the
    slot so loaded, which is kept unless a more urgent one has come.
    """
    handed_back = Q(passed_by=user, passed_at__gt=timezone.now() - RESPITE, holder=None)
    free = gradable_by(user).filter(_free_for(user)).exclude(handed_back).exclude(pk__in=after)
    for candidates in (free.filter(_TRULY_URGENT), free):
        while slots := list(candidates[:8]):
            for slot in sorted(
                slots, key=lambda slot: (slot.priority, slot.rank, slot.pk != loaded)
            ):
                ahead = timedelta() if slot.priority == Priority.URGENT else LEASE_AHEAD
                if _take(user, slot, ahead if after else LEASE):
                    return slot
    return None


def claim_case(user: User, case: Case) -> Slot:
    """Claim one particular case, or renew the claim on it."""
    slot = gradable_by(user).filter(case=case).first()
    if slot is None:
        raise Stale(_("This visit is not waiting for a grade from you."))
    if not _take(user, slot, LEASE):
        raise Stale(_("A colleague is grading this visit."))
    return slot


def renew(user: User, slot: Slot) -> None:
    """A claim that ran out is taken up again, if nobody else has taken it."""
    own_work = Grade.objects.filter(case=slot.case_id, round=slot.round, grader=user)
    if own_work.exists() or not _take(user, slot, LEASE):
        raise Stale(_("This visit has already been graded, or has passed to a colleague."))


def release(user: User, slot_ids: Collection[int]) -> None:
    """Give up claims on leaving the workstation. Drafts stay."""
    held = Slot.objects.filter(pk__in=slot_ids, holder=user, closed_at=None)
    held.update(holder=None, expires_at=None)


@transaction.atomic
def hand_back(user: User, slot: Slot) -> None:
    _pass_on(user, slot, holder=None, expires_at=None)
    record(user, "case.handed_back", patient=slot.case.visit.patient_id, target=slot.case)


def colleagues(user: User, slot: Slot) -> list[User]:
    """Those who could grade this slot in the user's place."""
    graded = slot.case.grades.filter(round=slot.round).values("grader")
    others = User.objects.filter(role=Role.OPHTHALMOLOGIST, is_active=True)
    site = slot.case.visit.patient.site_id
    there = others.filter(Q(all_sites=True) | Q(sites=site)).distinct()
    return list(there.exclude(pk=user.pk).exclude(pk__in=graded).order_by("username"))


@transaction.atomic
def ask_colleague(
    user: User, slot: Slot, colleague: User, question: str, *, urgent: bool = False
) -> None:
    """Pass the case on with a question. If the colleague is away, it returns to the queue."""
    if colleague not in colleagues(user, slot):
        raise Refused(_("That colleague cannot grade this visit."))
    if not question.strip():
        raise Refused(_("Write your question."))
    if len(question) > LONGEST_QUESTION:
        raise Refused(_("Keep your question under 2,000 characters."))
    priority = min(slot.priority, Priority.URGENT if urgent else Priority.REFERABLE)
    lease = LEASE if priority == Priority.URGENT else COLLEAGUE_LEASE
    place = {"priority": priority, "rank": 0 if urgent else slot.rank}
    _pass_on(user, slot, holder=colleague, expires_at=timezone.now() + lease, **place)
    Message.objects.create(slot=slot, author=user, to=colleague, text=question.strip())
    patient = slot.case.visit.patient_id
    record(user, "case.colleague_asked", patient=patient, target=slot.case, colleague=colleague.pk)


def _pass_on(user: User, slot: Slot, **changes: object) -> None:
    held = Slot.objects.filter(pk=slot.pk, holder=user, closed_at=None)
    if not held.update(passed_by=user, passed_at=timezone.now(), **changes):
        raise Stale(_("This visit has passed to a colleague."))
