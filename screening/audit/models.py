"""The audit log. The database itself refuses to change or delete an entry (see `guard`)."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Entry(models.Model):
    """Holds a patient's row number and never their identity, so erasure leaves the log whole."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    action = models.CharField(max_length=80)
    is_look = models.BooleanField(default=False)
    patient_pk = models.BigIntegerField(null=True)
    target = models.CharField(max_length=120, blank=True)
    detail = models.JSONField(default=dict)
    signature = models.CharField(max_length=64)
    # Set once, by `chain.seal`.
    position = models.BigIntegerField(null=True, unique=True)
    link = models.CharField(max_length=64, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["patient_pk", "at"], name="audit_by_patient"),
            models.Index(fields=["user", "at"], name="audit_by_user"),
            models.Index(fields=["id"], condition=models.Q(position=None), name="audit_unsealed"),
        ]

    def __str__(self) -> str:
        return f"{self.at:%Y-%m-%d %H:%M} {self.action}"
