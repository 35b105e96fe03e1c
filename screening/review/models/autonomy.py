"""Each time the machine was given, or lost, the right to clear a camera's normal visits."""

from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet


class AutonomyReason(models.TextChoices):
    EARNED = "earned", _("The lower bound passed the floor")
    FALL = "fall", _("Recent blind grades show a fall in sensitivity")
    MISS = "miss", _("It would have cleared a sight-threatening visit")
    MODEL = "model", _("The model changed")
    AUDIT_OVERDUE = "audit_overdue", _("An audit case waited 14 days")
    PROTOCOL = "protocol", _("The protocol's floor or required fields changed")
    COORDINATOR = "coordinator", _("Withdrawn by a coordinator")


class AutonomyChangeQuerySet(SiteScopedQuerySet["AutonomyChange"]):
    site_path = "camera__site"

    def in_force(self) -> Self:
        """The grants that nothing has followed."""
        later = self.model.objects.filter(
            camera=models.OuterRef("camera"), pk__gt=models.OuterRef("pk")
        )
        return self.filter(~models.Exists(later), granted=True)

    def unacknowledged(self) -> Self:
        """The withdrawals that no coordinator has yet said they have seen."""
        return self.filter(granted=False, by=None, acknowledged_at=None)


class AutonomyChange(models.Model):
    camera = models.ForeignKey("imaging.Camera", models.PROTECT, related_name="autonomy_changes")
    model_version = models.CharField(max_length=100)
    granted = models.BooleanField()
    reason = models.CharField(max_length=13, choices=AutonomyReason)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    acknowledged_at = models.DateTimeField(null=True)

    objects = AutonomyChangeQuerySet.as_manager()

    def __str__(self) -> str:
        return f"autonomy change {self.pk}"
