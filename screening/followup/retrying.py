"""Delivery that is retried until it works or a person must look, for mail and for results.

A sender claims a row by moving its next attempt into the future with a conditional UPDATE, so two
senders never take the same row, and one that dies leaves the row to be tried again. Delivery is
therefore at least once.
"""

import logging
from collections.abc import Callable
from datetime import timedelta
from time import monotonic
from typing import TypeVar

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

logger = logging.getLogger(__name__)

WAITS = tuple(timedelta(minutes=minutes) for minutes in (2, 5, 15, 60, 180, 360, 720))
MAX_ATTEMPTS = len(WAITS) + 1
_ROWS_PER_ROUND = 500
_SECONDS_PER_ROUND = 10


class PermanentFailure(Exception):
    """The receiver refused in a way that trying again cannot mend."""


class Withdrawn(Exception):
    """The message must no longer go; the text says why."""


class Delivery(models.TextChoices):
    QUEUED = "queued", _("Waiting")
    SENT = "sent", _("Sent")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


class Retried(models.Model):
    """The state of one message's delivery."""

    state = models.CharField(max_length=10, choices=Delivery, default=Delivery.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    next_attempt_at = models.DateTimeField(default=timezone.now)
    last_error = models.CharField(max_length=500, blank=True)
    sent_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True


Message = TypeVar("Message", bound=Retried)


def deliver_due(messages: models.QuerySet[Message], send: Callable[[Message], None]) -> int:
    """Try each message whose time has come, and return how many went.

    A round is short, so that a slow receiver cannot hold up the sweeper's other duties.
    """
    due = messages.filter(state=Delivery.QUEUED, next_attempt_at__lte=timezone.now())
    stop_at, sent = monotonic() + _SECONDS_PER_ROUND, 0
    for message in due.order_by("next_attempt_at", "pk")[:_ROWS_PER_ROUND]:
        if monotonic() > stop_at:
            break
        if _claim(message):
            sent += _attempt(message, send)
    return sent


def retry(message: Retried) -> bool:
    """Give a failed or waiting message a fresh set of attempts, starting now."""
    return bool(
        _row(message)
        .filter(state__in=[Delivery.FAILED, Delivery.QUEUED])
        .update(state=Delivery.QUEUED, attempts=0, next_attempt_at=timezone.now())
    )


def _row(message: Retried) -> models.QuerySet[Retried]:
    return type(message)._base_manager.filter(pk=message.pk)


def _claim(message: Retried) -> bool:
    wait = WAITS[min(message.attempts, len(WAITS) - 1)]
    unclaimed = _row(message).filter(state=Delivery.QUEUED, attempts=message.attempts)
    message.attempts += 1
    return bool(unclaimed.update(attempts=message.attempts, next_attempt_at=timezone.now() + wait))


def _attempt(message: Message, send: Callable[[Message], None]) -> bool:
    try:
        send(message)
    except Withdrawn as reason:
        waiting = _row(message).filter(state=Delivery.QUEUED)
        waiting.update(state=Delivery.CANCELLED, last_error=str(reason)[:500])
    except Exception as error:  # whatever went wrong, the other messages must still go
        # The error's text may hold an address, so only its type is logged.
        logger.warning("%s %s: %s", message._meta.label, message.pk, type(error).__name__)
        final = isinstance(error, PermanentFailure) or message.attempts >= MAX_ATTEMPTS
        _row(message).filter(state=Delivery.QUEUED).update(
            state=Delivery.FAILED if final else Delivery.QUEUED,
            last_error=(str(error) or type(error).__name__)[:500],
        )
    else:
        _row(message).update(state=Delivery.SENT, sent_at=timezone.now(), last_error="")
        return True
    return False
