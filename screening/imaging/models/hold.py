"""A doubt about whose photograph this is, or of which eye, that a person must settle."""

from typing import Any, Self

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.imaging.models.photograph import Photograph


class HoldReason(models.TextChoices):
    UNKNOWN_ID = "unknown_id", _("ID not on the register")
    IDENTITY_MISMATCH = "identity_mismatch", _("Details disagree with the register")
    DUPLICATE = "duplicate", _("Same picture filed twice")
    DATE_DOUBTFUL = "date_doubtful", _("Date looks wrong")
    EYE_UNKNOWN = "eye_unknown", _("Eye not stated")
    EYE_MISMATCH = "eye_mismatch", _("Looks like the other eye")
    VESSEL_MISMATCH = "vessel_mismatch", _("Vessels differ from earlier photographs")


class HoldQuerySet(models.QuerySet["Hold"]):
    def visible_to(self, user: Any) -> Self:
        return self.filter(
            models.Q(photograph__visit__patient__site__in=user.site_ids)
            | models.Q(photograph__visit=None, photograph__site__in=user.site_ids)
        )

    def open(self) -> Self:
        return self.filter(resolved_at=None)


class Hold(models.Model):
    photograph = models.ForeignKey(Photograph, models.PROTECT, related_name="holds")
    reason = models.CharField(max_length=20, choices=HoldReason)
    detail = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True, blank=True)
    resolved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    resolution = models.CharField(max_length=300, blank=True)

    objects = HoldQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["photograph", "reason"],
                condition=models.Q(resolved_at=None),
                name="hold_open_once",
            )
        ]
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(resolved_at=None), name="hold_open")
        ]

    def __str__(self) -> str:
        return f"hold {self.pk}"
