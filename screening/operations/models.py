"""What has been done to look after the programme, and which models it has."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Run(models.Model):
    """A backup or an integrity check that reached its end."""

    class Kind(models.TextChoices):
        BACKUP = "backup"
        VERIFY = "verify"

    kind = models.CharField(max_length=6, choices=Kind)
    finished_at = models.DateTimeField(default=timezone.now)
    files = models.PositiveBigIntegerField()
    faults = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class Discard(models.Model):
    """A file whose rows have been erased. It stays listed until it has been deleted too."""

    name = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"discard {self.pk}"


class Use(models.TextChoices):
    IDLE = "idle", _("Installed")
    SHADOW = "shadow", _("In shadow")
    SERVICE = "service", _("In service")


class InstalledModel(models.Model):
    """While none is in service, the one that came with Sightline is."""

    version = models.CharField(max_length=100, unique=True)
    name = models.CharField(max_length=100)
    file = models.FileField(max_length=120)
    use = models.CharField(max_length=7, choices=Use, default=Use.IDLE)
    installed_at = models.DateTimeField(default=timezone.now)
    installed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["use"], condition=~models.Q(use="idle"), name="one_model_for_each_use"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.version})"
