"""The state of each connection, what it turned away, what it owes, and research pseudonyms."""

from datetime import timedelta
from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import User
from screening.accounts.scoping import SiteScopedQuerySet
from screening.followup.retrying import Delivery, Retried

_SILENCE = timedelta(minutes=3)


class Kind(models.TextChoices):
    FOLDER = "folder", _("Watched folder")
    DICOM = "dicom", _("DICOM receiver")
    FHIR = "fhir", _("Results to a FHIR server")


class Connection(models.Model):
    """Written by the process that runs it, which may be on another machine than the pages.

    Everything that happened before `checked_at` has been seen by a round that finished.
    """

    kind = models.CharField(max_length=6, choices=Kind, primary_key=True)
    address = models.CharField(max_length=500)
    since = models.DateTimeField(default=timezone.now)
    checked_at = models.DateTimeField(default=timezone.now)
    problem = models.CharField(max_length=300, blank=True)

    def __str__(self) -> str:
        return self.kind

    @property
    def silent(self) -> bool:
        return timezone.now() - self.checked_at > _SILENCE


class TurnawayQuerySet(models.QuerySet["Turnaway"]):
    def visible_to(self, user: User) -> Self:
        """One that belongs to no site is for those who see every site."""
        if user.sees_every_site:
            return self
        return self.filter(site__in=user.site_ids)


class Turnaway(models.Model):
    """A file or a sender that was refused while nobody was there to read the message."""

    kind = models.CharField(max_length=6, choices=Kind)
    name = models.CharField(max_length=500)
    site = models.ForeignKey("accounts.Site", models.CASCADE, null=True, related_name="+")
    cause = models.CharField(max_length=300)
    at = models.DateTimeField(default=timezone.now)

    objects = TurnawayQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="turned_away_once")]

    def __str__(self) -> str:
        return f"turnaway {self.pk}"


class DispatchQuerySet(SiteScopedQuerySet["Dispatch"]):
    site_path = "outcome__patient__site"

    def unsent(self) -> Self:
        return self.filter(state__in=[Delivery.QUEUED, Delivery.FAILED])


class Dispatch(Retried):
    """One version of a result, owed to the FHIR server. `subject` is a digest of whom it names."""

    outcome = models.ForeignKey("followup.Outcome", models.CASCADE, related_name="dispatches")
    status = models.CharField(max_length=10)
    subject = models.CharField(max_length=16)
    backlog = models.BooleanField(default=False)

    objects = DispatchQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "backlog", "next_attempt_at"], name="dispatch_due"),
            models.Index(
                fields=["outcome"],
                condition=models.Q(status="regrading"),
                name="dispatch_regrading",
            ),
        ]

    def __str__(self) -> str:
        return f"dispatch {self.pk}"


class Pseudonym(models.Model):
    """Drawn at random, so that only this table leads back to the person. A merge leaves two."""

    patient = models.ForeignKey("patients.Patient", models.CASCADE, related_name="pseudonyms")
    code = models.CharField(max_length=20, unique=True)
    split = models.CharField(max_length=5)

    def __str__(self) -> str:
        return f"pseudonym {self.pk}"
