"""Which processes are at work, on whichever machines."""

from django.db import models


class Heartbeat(models.Model):
    """Renewed every few seconds by a process that is able to do its job."""

    class Kind(models.TextChoices):
        WORKER = "worker"
        SWEEPER = "sweeper"

    kind = models.CharField(max_length=10, choices=Kind)
    host = models.CharField(max_length=255)
    pid = models.IntegerField()
    slots = models.PositiveSmallIntegerField(default=1, help_text="Jobs it can run at once.")
    started_at = models.DateTimeField()
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "pid"], name="one_beat_per_process")]

    def __str__(self) -> str:
        return f"{self.kind} {self.pid} on {self.host}"
