"""Something the programme owes a person: what, whose job it is, and by when."""

from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Role
from screening.accounts.scoping import SiteScopedQuerySet
from screening.followup.models.referrals import Referral


class ObligationKind(models.TextChoices):
    GRADE = "grade", _("Grade the visit")
    SEND_REFERRAL = "send_referral", _("Send the referral")
    ACKNOWLEDGE_REFERRAL = "acknowledge_referral", _("Get the hospital's acknowledgement")
    ATTEND_HOSPITAL = "attend_hospital", _("Confirm attendance at hospital")
    REBOOK_HOSPITAL = "rebook_hospital", _("Get a new hospital appointment")
    HOSPITAL_FEEDBACK = "hospital_feedback", _("Get the hospital's feedback")
    HOSPITAL_CARE = "hospital_care", _("Confirm that hospital care continues")
    REVIEW_REFERRAL = "review_referral", _("Keep or withdraw the referral")
    SLIT_LAMP = "slit_lamp", _("Examine at the slit lamp")
    SURVEILLANCE = "surveillance", _("Photograph again in surveillance")


class ObligationQuerySet(SiteScopedQuerySet["Obligation"]):
    site_path = "patient__site"

    def open(self) -> Self:
        return self.filter(closed_at=None)

    def overdue(self) -> Self:
        return self.open().filter(due_on__lt=timezone.localdate())


class Obligation(models.Model):
    """The owner is a role at the person's site, so that no job leaves with a member of staff."""

    patient = models.ForeignKey("patients.Patient", models.PROTECT, related_name="obligations")
    visit = models.ForeignKey("patients.Visit", models.PROTECT, related_name="obligations")
    referral = models.ForeignKey(Referral, models.PROTECT, null=True, related_name="obligations")
    kind = models.CharField(max_length=20, choices=ObligationKind)
    owner = models.CharField(max_length=20, choices=Role)
    urgent = models.BooleanField(default=False)
    due_on = models.DateField()
    opened_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    objects = ObligationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["visit", "kind"],
                condition=models.Q(closed_at=None, referral=None),
                name="obligation_once_a_visit",
            ),
            models.UniqueConstraint(
                fields=["referral", "kind"],
                condition=models.Q(closed_at=None),
                name="obligation_once_a_referral",
            ),
            models.CheckConstraint(condition=~models.Q(owner=""), name="obligation_has_an_owner"),
        ]
        indexes = [
            models.Index(
                fields=["kind", "due_on"],
                condition=models.Q(closed_at=None),
                name="obligation_open",
            )
        ]

    def __str__(self) -> str:
        return f"obligation {self.pk}"

    def get_absolute_url(self) -> str:
        """The page on which it is cleared."""
        if self.referral_id:
            return reverse("pathway:referral", args=[self.referral_id])
        if self.kind == ObligationKind.SLIT_LAMP:
            return reverse("pathway:slit_lamp", args=[self.visit_id])
        if self.kind == ObligationKind.SURVEILLANCE:
            return reverse("followup:person", args=[self.patient_id])
        return reverse("review:case", args=[self.visit_id])

    @property
    def is_overdue(self) -> bool:
        return self.closed_at is None and self.due_on < timezone.localdate()
