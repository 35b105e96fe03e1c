"""One grade that a case needs, and whoever is working on it."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet
from screening.review.models.case import Case, Priority


class Stage(models.TextChoices):
    FIRST = "first", _("First grade")
    SECOND = "second", _("Second grade")
    ARBITRATION = "arbitration", _("Arbitration")
    CORRECTION = "correction", _("Correction")


QUEUE_ORDER = ("priority", "rank", "queued_at", "id")


class SlotQuerySet(SiteScopedQuerySet["Slot"]):
    site_path = "case__visit__patient__site"


class Slot(models.Model):
    """A slot is free when it has no holder or `expires_at` has passed.

    `rank` orders the urgent ones, from 0 for the likeliest to be proliferative to 1.
    """

    case = models.ForeignKey(Case, models.PROTECT, related_name="slots")
    round = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=11, choices=Stage)
    ready = models.BooleanField(default=True)
    priority = models.PositiveSmallIntegerField(choices=Priority)
    rank = models.FloatField(default=0)
    queued_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    holder = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    expires_at = models.DateTimeField(null=True)
    passed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    passed_at = models.DateTimeField(null=True)

    objects = SlotQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["case"], condition=models.Q(closed_at=None), name="slot_one_open"
            )
        ]
        indexes = [
            models.Index(fields=QUEUE_ORDER, condition=models.Q(closed_at=None), name="slot_queue")
        ]

    def __str__(self) -> str:
        return f"slot {self.pk}"


class Draft(models.Model):
    """A grader's unfinished answer. It outlives their claim and their sign-in."""

    slot = models.ForeignKey(Slot, models.CASCADE, related_name="drafts", db_index=False)
    grader = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    answer = models.JSONField()
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["slot", "grader"], name="draft_once")]

    def __str__(self) -> str:
        return f"draft {self.pk}"


class Message(models.Model):
    """A question to a colleague. It stays with the slot, so a later blind grader never reads it."""

    slot = models.ForeignKey(Slot, models.CASCADE, related_name="messages")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    to = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField()
    sent_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"message {self.pk}"
