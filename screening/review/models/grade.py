"""What a grader submitted: the signs in each eye, and what followed from them."""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from screening.accounts.scoping import SiteScopedQuerySet
from screening.patients.models import Eye as Side
from screening.protocols import grades
from screening.protocols.agreement import Reading
from screening.protocols.findings import Disease, Eye, Sign, View
from screening.protocols.rules import Scheme
from screening.review import labels
from screening.review.models.case import Case
from screening.review.models.permanent import Permanent
from screening.review.models.planned import Planned
from screening.review.models.protocol import Protocol
from screening.review.models.slot import Slot, Stage


class GradeQuerySet(SiteScopedQuerySet["Grade"]):
    site_path = "case__visit__patient__site"


class Grade(Planned, Permanent):
    case = models.ForeignKey(Case, models.PROTECT, related_name="grades", db_index=False)
    slot = models.OneToOneField(Slot, models.PROTECT, null=True, related_name="grade")
    round = models.PositiveSmallIntegerField(default=1)
    kind = models.CharField(max_length=11, choices=Stage, default=Stage.FIRST)
    grader = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="grades", db_index=False
    )
    protocol = models.ForeignKey(Protocol, models.PROTECT, related_name="+", db_index=False)
    submitted_at = models.DateTimeField(default=timezone.now, db_index=True)
    seconds = models.FloatField(null=True)
    machine_hidden = models.BooleanField(default=False)
    drawn_for_regrading = models.BooleanField(default=False)

    icdr = models.PositiveSmallIntegerField(null=True)
    referable = models.BooleanField(default=False)
    sight_threatening = models.BooleanField(default=False)
    ungradable = models.BooleanField(default=False)
    action = models.CharField(max_length=12, choices=labels.ACTION_CHOICES)
    months = models.PositiveSmallIntegerField(default=0)
    days = models.PositiveSmallIntegerField(default=0)
    derived_action = models.CharField(max_length=12, choices=labels.ACTION_CHOICES)
    override_reason = models.TextField(blank=True)
    correction_reason = models.TextField(blank=True)
    note = models.TextField(blank=True)
    marks = models.JSONField(default=list)

    objects = GradeQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["case", "round", "grader"], name="grade_once_by_each_grader"
            ),
            models.UniqueConstraint(fields=["case", "round", "kind"], name="grade_once_a_stage"),
        ]
        indexes = [models.Index(fields=["grader", "submitted_at"], name="grade_by_grader")]

    def __str__(self) -> str:
        return f"grade {self.pk}"

    @property
    def reading(self) -> Reading:
        return Reading([eye.findings for eye in self.eyes.all()], self.plan)


class Findings(Permanent):
    """One eye. The signs are the record; the grades beside them are there for queries."""

    eye = models.CharField(max_length=1, choices=Side)
    view = models.CharField(
        max_length=16,
        choices=[(view.value, label) for view, label in labels.VIEWS.items()],
        default=View.GRADABLE.value,
    )
    signs = models.JSONField(default=list)
    diseases = models.JSONField(default=list)
    acuity_reduced = models.BooleanField(default=False)
    scheme = models.CharField(max_length=4, default=Scheme.ICDR.value)
    icdr = models.PositiveSmallIntegerField(null=True)
    oedema = models.BooleanField(default=False)
    nhs = models.CharField(max_length=7)

    class Meta:
        abstract = True
        ordering = ["-eye"]  # right, then left

    @staticmethod
    def columns(side: str, eye: Eye, scheme: Scheme) -> dict[str, Any]:
        grade = grades.grade(eye)
        return {
            "eye": side,
            "view": eye.view.value,
            "signs": [sign.value for sign in Sign if sign in eye.signs],
            "diseases": [disease.value for disease in Disease if disease in eye.diseases],
            "acuity_reduced": eye.acuity_reduced,
            "scheme": scheme.value,
            "icdr": grade.icdr,
            "oedema": grade.oedema,
            "nhs": grade.nhs,
        }

    @property
    def findings(self) -> Eye:
        return Eye(
            View(self.view),
            frozenset(map(Sign, self.signs)),
            frozenset(map(Disease, self.diseases)),
            self.acuity_reduced,
        )

    @property
    def label(self) -> str:
        grade = grades.grade(self.findings)
        return labels.describe_grade(grade, View(self.view), Scheme(self.scheme))

    @property
    def seen(self) -> list[str]:
        """The signs and other diseases, in words."""
        signs = [str(labels.SIGNS[sign]) for sign in self.signs]
        return signs + [str(labels.DISEASES[disease]) for disease in self.diseases]


class EyeGrade(Findings):
    grade = models.ForeignKey(Grade, models.PROTECT, related_name="eyes", db_index=False)

    class Meta(Findings.Meta):
        constraints = [models.UniqueConstraint(fields=["grade", "eye"], name="eye_graded_once")]

    def __str__(self) -> str:
        return f"eye grade {self.pk}"
