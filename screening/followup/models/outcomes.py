"""What was decided for a person, and on what grounds."""

from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet
from screening.review import labels
from screening.review.models import Findings
from screening.review.models.permanent import Permanent
from screening.review.models.planned import Planned


class OutcomeSource(models.TextChoices):
    GRADER = "grader", _("Graded")
    MACHINE = "machine", _("Cleared by the machine")
    SLIT_LAMP = "slit_lamp", _("Slit-lamp examination")
    HOSPITAL = "hospital", _("Discharged by the hospital")
    WITHDRAWAL = "withdrawal", _("Referral withdrawn")


SCREENING_SOURCES = (OutcomeSource.GRADER, OutcomeSource.MACHINE)


class OutcomeQuerySet(SiteScopedQuerySet["Outcome"]):
    site_path = "patient__site"

    def current(self) -> Self:
        return self.filter(superseded_at=None)

    def screening(self) -> Self:
        """The results of the photographs themselves."""
        return self.filter(source__in=SCREENING_SOURCES)


class Outcome(Planned, models.Model):
    """A final decision. `in_force` marks the one that set the person's present due date."""

    patient = models.ForeignKey("patients.Patient", models.PROTECT, related_name="outcomes")
    visit = models.ForeignKey("patients.Visit", models.PROTECT, related_name="outcomes")
    source = models.CharField(max_length=10, choices=OutcomeSource)
    action = models.CharField(max_length=12, choices=labels.ACTION_CHOICES)
    months = models.PositiveSmallIntegerField(default=0)
    days = models.PositiveSmallIntegerField(default=0)
    seen_on = models.DateField()
    due_on = models.DateField()
    grade = models.ForeignKey("review.Grade", models.PROTECT, null=True, related_name="outcomes")
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    decided_at = models.DateTimeField(default=timezone.now, db_index=True)
    superseded_at = models.DateTimeField(null=True)
    amends = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    in_force = models.BooleanField(default=False)

    objects = OutcomeQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["visit"],
                condition=models.Q(superseded_at=None, source__in=SCREENING_SOURCES),
                name="outcome_one_result_a_visit",
            )
        ]
        indexes = [
            models.Index(
                fields=["superseded_at"],
                condition=models.Q(superseded_at__isnull=False),
                name="outcome_superseded",
            )
        ]

    def __str__(self) -> str:
        return f"outcome {self.pk}"


class SlitLampResult(Permanent):
    """The examination of a person whose photographs could not be graded."""

    visit = models.ForeignKey("patients.Visit", models.PROTECT, related_name="slit_lamp_results")
    outcome = models.OneToOneField(Outcome, models.PROTECT, related_name="slit_lamp_result")
    examined_on = models.DateField()
    examiner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    override_reason = models.TextField(blank=True)
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"slit-lamp result {self.pk}"


class SlitLampEye(Findings):
    result = models.ForeignKey(SlitLampResult, models.PROTECT, related_name="eyes")

    def __str__(self) -> str:
        return f"slit-lamp eye {self.pk}"
