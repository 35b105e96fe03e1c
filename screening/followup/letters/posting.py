"""Letters that leave on paper or by hand, and those that come back."""

from datetime import date, datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import Site, User
from screening.audit.log import record, record_many
from screening.followup.letters.composing import RELATED, WORDS, compose
from screening.followup.letters.queue import copy_letter, sendable
from screening.followup.models import Channel, Letter, LetterKind, PrintBatch, ReferralState
from screening.followup.models.letters import TO_HOSPITAL, TO_THE_PERSON, LetterQuerySet
from screening.followup.pathway.referrals import advance
from screening.followup.retrying import Delivery

BATCH_SIZE = 500
# A doctor or a hospital can be found by name, once the site has named one. A person cannot.
_NO_HOSPITAL = Q(kind__in=TO_HOSPITAL, patient__site__hospital__isnull=True)
NO_ADDRESS = (Q(patient__address="") & TO_THE_PERSON) | _NO_HOSPITAL


def for_the_post(letters: LetterQuerySet) -> LetterQuerySet:
    return letters.unsent().filter(channel=Channel.POST, batch=None)


@transaction.atomic
def make_batch(site: Site, *, by: User | None) -> PrintBatch:
    """Fix the words of the letters waiting at a site, urgent ones first."""
    batch = PrintBatch.objects.create(site=site, made_by=by)
    waiting = sendable(for_the_post(Letter.objects.filter(patient__site=site))).exclude(NO_ADDRESS)
    chosen = list(waiting.order_by("-urgent", "pk").values_list("pk", flat=True)[:BATCH_SIZE])
    if not Letter.objects.filter(pk__in=chosen, batch=None).update(batch=batch):
        raise ValidationError(_("No letters are waiting to be printed."))
    letters = list(batch.letters.select_related(*RELATED))
    compose(letters)
    for letter in letters:
        letter.save(update_fields=WORDS)
    record_many(by, "letter.printed", [letter.patient_id for letter in letters], batch=batch.pk)
    return batch


@transaction.atomic
def post_batch(batch: PrintBatch, *, by: User | None) -> int:
    """Record that a batch went. Any letter stopped since it was printed stays stopped."""
    now = timezone.now()
    if not PrintBatch.objects.filter(pk=batch.pk, posted_at=None).update(posted_at=now):
        raise ValidationError(_("This batch has already been posted."))
    letters = list(sendable(batch.letters.all()).select_related("referral__visit"))
    _mark_sent(letters, by, now)
    return len(letters)


@transaction.atomic
def discard_batch(batch: PrintBatch, *, by: User | None) -> None:
    """Put its letters back among those waiting, to be worded afresh."""
    record(by, "batch.discarded", target=batch)
    if not PrintBatch.objects.filter(pk=batch.pk, posted_at=None).delete()[0]:
        raise ValidationError(_("This batch has already been posted."))


@transaction.atomic
def hand_over(
    letter: Letter, *, by: User | None, at: datetime | None = None, channel: str = Channel.POST
) -> None:
    """Record that one letter went by itself: posted, given to the person, or read to them."""
    found = sendable(Letter.objects.filter(pk=letter.pk)).select_related(*RELATED).first()
    if found is None:
        raise ValidationError(_("That letter has already gone, or must no longer be sent."))
    if found.batch is None:
        compose([found])
    found.channel, found.batch = channel, None
    found.save(update_fields=[*WORDS, "channel", "batch"])
    _mark_sent([found], by, at or timezone.now())


def _mark_sent(letters: list[Letter], by: User | None, at: datetime) -> None:
    rows = Letter.objects.filter(pk__in=[letter.pk for letter in letters])
    rows.update(state=Delivery.SENT, sent_at=at, last_error="")
    follow_sending(letters, by, timezone.localdate(at))


def follow_sending(letters: list[Letter], by: User | None, on: date) -> None:
    """A referral has been sent once its letter has."""
    record_many(by, "letter.sent", [letter.patient_id for letter in letters])
    for letter in letters:
        if letter.kind == LetterKind.REFERRAL and letter.referral:
            advance(by, letter.referral, ReferralState.SENT, on=on)


@transaction.atomic
def post_instead(letter: Letter, *, by: User | None) -> None:
    """Give up on email, and put the letter with those to print."""
    emails = Letter.objects.filter(pk=letter.pk, channel=Channel.EMAIL).unsent()
    if not emails.to_the_post():
        raise ValidationError(_("That letter is no longer in the outbox."))
    record(by, "letter.to_post", patient=letter.patient_id, target=letter)


@transaction.atomic
def mark_returned(letter: Letter, *, by: User | None, on: date | None = None) -> None:
    """The letter came back undelivered, so the person is on a list until they are reached."""
    sent = Letter.objects.filter(pk=letter.pk, state=Delivery.SENT, returned_on=None)
    if not sent.update(returned_on=on or timezone.localdate()):
        raise ValidationError(_("Only a letter that was sent can be marked as returned, once."))
    record(by, "letter.returned", patient=letter.patient_id, target=letter)


@transaction.atomic
def send_again(letter: Letter, *, by: User | None) -> Letter:
    """Queue a copy to the address now on the register, which settles a returned letter."""
    copy = copy_letter(letter)
    if copy is None or not sendable(Letter.objects.filter(pk=copy.pk)).exists():
        raise ValidationError(_("That letter is out of date, and cannot be sent again."))
    settle_return(letter, by=by)
    record(by, "letter.copied", patient=letter.patient_id, target=copy)
    return copy


@transaction.atomic
def settle_return(letter: Letter, *, by: User | None) -> None:
    if (
        Letter.objects.filter(pk=letter.pk)
        .returned()
        .update(return_settled_on=timezone.localdate())
    ):
        record(by, "letter.return_settled", patient=letter.patient_id, target=letter)
