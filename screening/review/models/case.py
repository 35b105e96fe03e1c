"""A visit as the graders' work: where it stands, what the machine made of it, and the sample."""

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet
from screening.review import labels


class CaseState(models.TextChoices):
    EMPTY = "empty", _("No photographs")
    WAITING = "waiting", _("Waiting for analysis or a held photograph")
    OPEN = "open", _("Being graded")
    FINAL = "final", _("Final")


UNFINISHED = (CaseState.WAITING, CaseState.OPEN)


class Priority(models.IntegerChoices):
    URGENT = 0, _("Urgent")
    REFERABLE = 1, _("Referable")
    FLAGGED = 2, _("Flagged")
    NORMAL = 3, _("Normal, to confirm")


class MachineVerdict(models.TextChoices):
    NORMAL = "normal", _("Normal")
    ABNORMAL = "abnormal", _("Abnormal")
    UNKNOWN = "unknown", _("Unknown")
    FAILED = "failed", _("Analysis failed")


class CaseQuerySet(SiteScopedQuerySet["Case"]):
    site_path = "visit__patient__site"


class Case(models.Model):
    """`round` goes up whenever the visit is reopened; only the latest round's grades count.

    `fingerprint` stands for everything a grader is shown, so that a change to it is noticed.
    `fields_judged` is the number of fields per eye that the protocol required, or 0 when the visit
    lacks one of them. `draw` is the uniform random number behind `sampled`; `thinned` says that
    autonomy applied, so that the visit is graded only if it is sampled.
    """

    visit = models.OneToOneField("patients.Visit", models.PROTECT, related_name="case")
    state = models.CharField(max_length=7, choices=CaseState, default=CaseState.WAITING)
    round = models.PositiveSmallIntegerField(default=1)
    fingerprint = models.CharField(max_length=16, blank=True)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.FLAGGED)
    opened_at = models.DateTimeField(default=timezone.now)
    queued_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    final_grade = models.ForeignKey("review.Grade", models.SET_NULL, null=True, related_name="+")
    grades_hidden = models.BooleanField(default=False)

    machine_verdict = models.CharField(max_length=8, choices=MachineVerdict, blank=True)
    machine_referable = models.BooleanField(default=False)
    machine_score = models.FloatField(null=True)
    camera = models.ForeignKey(
        "imaging.Camera", models.PROTECT, null=True, related_name="cases", db_index=False
    )
    model_version = models.CharField(max_length=100, blank=True)
    fields_judged = models.PositiveSmallIntegerField(default=0)
    would_clear = models.BooleanField(default=False)
    cleared_at = models.DateTimeField(null=True)

    draw = models.FloatField(default=1)
    sampled = models.BooleanField(default=False)
    thinned = models.BooleanField(default=False)
    probability = models.FloatField(default=1)
    clearable_probability = models.FloatField(default=1)
    blind_grade = models.ForeignKey("review.Grade", models.SET_NULL, null=True, related_name="+")

    objects = CaseQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["state"], condition=models.Q(state__in=UNFINISHED), name="case_unfinished"
            ),
            models.Index(
                fields=["camera", "model_version", "opened_at"],
                condition=models.Q(sampled=True),
                name="case_sampled",
            ),
            models.Index(
                fields=["camera", "opened_at"],
                condition=models.Q(sampled=True, blind_grade=None),
                name="case_awaiting_audit",
            ),
            models.Index(
                fields=["camera", "cleared_at"],
                condition=models.Q(cleared_at__isnull=False),
                name="case_cleared",
            ),
        ]

    def __str__(self) -> str:
        return f"case {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("review:case", args=[self.visit_id])

    @property
    def machine_hidden(self) -> bool:
        return self.sampled and self.blind_grade_id is None

    @property
    def machine_tone(self) -> str:
        return labels.VERDICT_TONES.get(self.machine_verdict, "neutral")

    @property
    def unfinished(self) -> bool:
        return self.state in UNFINISHED
