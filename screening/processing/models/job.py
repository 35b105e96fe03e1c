"""The promise to analyse a photograph. This row is the truth; the broker is only a doorbell."""

from django.db import models
from django.utils import timezone

from screening.imaging.models import Photograph


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Priority(models.IntegerChoices):
    """Lower goes first: someone sitting at the camera never waits behind a day's batch."""

    AT_CAMERA = 0
    BULK = 1
    SHADOW = 2


class Job(models.Model):
    photograph = models.ForeignKey(Photograph, models.PROTECT, related_name="jobs", db_index=False)
    shadow_model = models.CharField(max_length=100, blank=True)
    state = models.CharField(max_length=7, choices=JobState, default=JobState.QUEUED)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.AT_CAMERA)
    token = models.UUIDField(null=True)
    lease_expires_at = models.DateTimeField(null=True)
    not_before = models.DateTimeField(default=timezone.now)
    failures = models.PositiveSmallIntegerField(default=0)
    error = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["photograph", "shadow_model"], name="job_once")
        ]
        indexes = [models.Index(fields=["state", "priority", "id"], name="job_queue")]

    def __str__(self) -> str:
        return f"job {self.pk}"
