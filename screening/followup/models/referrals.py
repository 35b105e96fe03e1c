"""A referral to hospital, and each step it has taken."""

from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet
from screening.protocols.outcomes import REFERRALS, URGENT_ACTIONS, Action
from screening.review import labels
from screening.review.models.permanent import Permanent


class ReferralState(models.TextChoices):
    RAISED = "raised", _("To send")
    SENT = "sent", _("Sent")
    ACKNOWLEDGED = "acknowledged", _("Acknowledged")
    MISSED = "missed", _("Did not attend")
    ATTENDED = "attended", _("Attended")
    IN_CARE = "in_care", _("Under hospital care")
    DISCHARGED = "discharged", _("Discharged")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class ReferralQuerySet(SiteScopedQuerySet["Referral"]):
    site_path = "patient__site"

    def open(self) -> Self:
        return self.filter(closed_at=None)


class Referral(models.Model):
    """`due_on` is the day to be seen by; `grade` is null when it comes from the slit lamp.

    `in_doubt` means that it was sent and the visit's result no longer calls for it. A clinician
    then withdraws it or keeps it; `kept_in_round` remembers which result they overruled.
    """

    patient = models.ForeignKey("patients.Patient", models.PROTECT, related_name="referrals")
    visit = models.ForeignKey("patients.Visit", models.PROTECT, related_name="referrals")
    grade = models.ForeignKey("review.Grade", models.PROTECT, null=True, related_name="referrals")
    urgency = models.CharField(
        max_length=8, choices=[(action.value, labels.ACTIONS[action]) for action in REFERRALS]
    )
    due_on = models.DateField()
    state = models.CharField(max_length=12, choices=ReferralState, default=ReferralState.RAISED)
    state_since = models.DateField(default=timezone.localdate)
    raised_at = models.DateTimeField(default=timezone.now, db_index=True)
    sent_on = models.DateField(null=True)
    acknowledged_on = models.DateField(null=True)
    attended_on = models.DateField(null=True)
    feedback_on = models.DateField(null=True)
    review_on = models.DateField(null=True)
    closed_at = models.DateTimeField(null=True)
    in_doubt = models.BooleanField(default=False)
    kept_in_round = models.PositiveSmallIntegerField(default=0)

    objects = ReferralQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["visit"],
                condition=models.Q(closed_at=None, grade__isnull=False),
                name="referral_one_open_a_visit",
            )
        ]

    def __str__(self) -> str:
        return f"referral {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("pathway:referral", args=[self.pk])

    @property
    def urgent(self) -> bool:
        return self.urgency in URGENT_ACTIONS

    @property
    def tone(self) -> str:
        return labels.TONES[Action(self.urgency)]


class ReferralStep(Permanent):
    """`by` is null for a step that followed from a grade."""

    referral = models.ForeignKey(Referral, models.PROTECT, related_name="steps")
    state = models.CharField(max_length=12, choices=ReferralState)
    urgency = models.CharField(max_length=12, choices=labels.ACTION_CHOICES)
    on = models.DateField(default=timezone.localdate)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    note = models.TextField(blank=True)
    recorded_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"referral step {self.pk}"
