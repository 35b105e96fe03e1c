"""The email outbox."""

import smtplib

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.letters.composing import RELATED, WORDS, compose, letters_pdf, sender
from screening.followup.letters.posting import follow_sending
from screening.followup.letters.queue import cancel_unwanted, sendable
from screening.followup.letters.recipients import recipient
from screening.followup.models import Channel, Letter, LetterKind
from screening.followup.models.letters import TO_THE_PERSON, LetterQuerySet
from screening.followup.retrying import PermanentFailure, Withdrawn, deliver_due, retry


def send_waiting() -> None:
    """The sweeper's duty. Urgent letters never wait behind a run of invitations."""
    cancel_unwanted(Letter.objects.all())
    emails = Letter.objects.unsent().filter(channel=Channel.EMAIL)
    if not settings.MAIL_CONFIGURED:
        emails.to_the_post()
        return
    emails.filter(TO_THE_PERSON, patient__email_consent=False).to_the_post()
    deliver_due(emails.filter(urgent=True), _send)
    deliver_due(emails, _send)


@transaction.atomic
def try_again(letters: LetterQuerySet, *, by: User | None) -> None:
    for letter in letters.filter(channel=Channel.EMAIL).unsent():
        retry(letter)
        record(by, "letter.retried", patient=letter.patient_id, target=letter)


def send_mail(message: EmailMessage) -> None:
    """A refusal in the 500s of the address or the message is final; all else is tried again."""
    try:
        message.send()
    except smtplib.SMTPRecipientsRefused as error:
        code, answer = next(iter(error.recipients.values()))
        raise _refusal(code, answer) from error
    except smtplib.SMTPDataError as error:
        raise _refusal(error.smtp_code, error.smtp_error) from error


def _refusal(code: int, answer: bytes | str) -> Exception:
    words = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return (PermanentFailure if code >= 500 else smtplib.SMTPException)(f"{code} {words}")


def _send(claimed: Letter) -> None:
    row = Letter.objects.filter(pk=claimed.pk)
    letter = sendable(row).select_related(*RELATED).first()
    if letter is None:
        cancel_unwanted(row)
        raise Withdrawn(_("It was no longer needed."))
    address = recipient(letter).email
    if not address:
        raise PermanentFailure(_("There is no longer an email address."))
    compose([letter])
    text = "\n\n".join([letter.body, "\n".join(sender(letter))])
    message = EmailMessage(letter.subject, text, to=[address])
    if letter.kind == LetterKind.REFERRAL:
        message.attach("referral.pdf", letters_pdf([letter]), "application/pdf")
    send_mail(message)
    letter.sent_to += f"\n{address}"
    with transaction.atomic():
        letter.save(update_fields=WORDS)
        follow_sending([letter], None, timezone.localdate())
