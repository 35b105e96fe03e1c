"""Offers of screening."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet


class CallKind(models.TextChoices):
    ROUTINE = "routine", _("Routine screening")
    SURVEILLANCE = "surveillance", _("Surveillance")
    SLIT_LAMP = "slit_lamp", _("Slit-lamp examination")


class OfferResult(models.TextChoices):
    ATTENDED = "attended", _("Attended")
    NOT_ATTENDED = "not_attended", _("Did not attend")
    NO_ANSWER = "no_answer", _("No answer")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class InvitationQuerySet(SiteScopedQuerySet["Invitation"]):
    site_path = "patient__site"

    def open(self) -> "InvitationQuerySet":
        return self.filter(closed_on=None)


class Invitation(models.Model):
    """One offer. A person has at most one open, which every appointment hangs from."""

    patient = models.ForeignKey("patients.Patient", models.CASCADE, related_name="invitations")
    kind = models.CharField(max_length=12, choices=CallKind, default=CallKind.ROUTINE)
    due_on = models.DateField()
    offer = models.PositiveSmallIntegerField(default=1)
    invited_on = models.DateField(db_index=True)
    closed_on = models.DateField(null=True, blank=True)
    result = models.CharField(max_length=12, choices=OfferResult, blank=True)

    objects = InvitationQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["patient", "invited_on"],
                condition=models.Q(closed_on=None),
                name="invitation_open",
            ),
            models.Index(
                fields=["invited_on", "id"],
                condition=models.Q(closed_on=None),
                name="invitation_waiting",
            ),
        ]

    def __str__(self) -> str:
        return f"invitation {self.pk}"
