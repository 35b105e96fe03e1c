"""The register's memory: how each status and due date came about, imports, and merges."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from screening.accounts.scoping import SiteScopedQuerySet
from screening.patients.models.patient import Patient, Status


class StatusChange(models.Model):
    """One change of status. A person with none has been eligible since registration."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="status_changes")
    status = models.CharField(max_length=10, choices=Status)
    reason = models.TextField(blank=True)
    review_on = models.DateField(null=True, blank=True)
    effective_on = models.DateField()
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.status} on {self.effective_on}"


class DueChange(models.Model):
    """One change of due date, kept so that past coverage can be worked out again.

    A person with none has been due since registration.
    """

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="due_changes")
    due_on = models.DateField(null=True, blank=True, db_index=True)
    reason = models.CharField(max_length=200)
    set_on = models.DateField()

    def __str__(self) -> str:
        return f"due {self.due_on}, set on {self.set_on}"


class RegisterImportQuerySet(SiteScopedQuerySet["RegisterImport"]):
    site_path = "site"


class RegisterImport(models.Model):
    """A file waiting at its preview, or the record that it was applied.

    The content names many people, so it is dropped once applied or abandoned.
    """

    site = models.ForeignKey("accounts.Site", models.PROTECT, related_name="+")
    file_name = models.CharField(max_length=255)
    content = models.BinaryField(default=b"")
    uploaded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    uploaded_at = models.DateTimeField(default=timezone.now)
    applied_at = models.DateTimeField(null=True, blank=True)
    clinic = models.CharField(max_length=200, blank=True)
    counts = models.JSONField(default=dict)

    objects = RegisterImportQuerySet.as_manager()

    def __str__(self) -> str:
        return f"import {self.pk}"


class Absence(models.Model):
    """A person on the register whom their clinic's latest list left out."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="absences")
    clinic = models.CharField(max_length=200)
    noticed_on = models.DateField()
    settled_on = models.DateField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["patient"], condition=models.Q(settled_on=None), name="one_open_absence"
            )
        ]

    def __str__(self) -> str:
        return f"absence {self.pk}"


class MergeQuerySet(SiteScopedQuerySet["Merge"]):
    site_path = "kept__site"


class Merge(models.Model):
    """Two records made one, with all that is needed to part them again."""

    kept = models.ForeignKey(Patient, models.CASCADE, related_name="merges")
    retired = models.ForeignKey(Patient, models.CASCADE, related_name="retirements")
    moved = models.JSONField(default=dict, help_text="Keys of the rows moved, by relation.")
    replaced = models.JSONField(default=dict, help_text="The kept record's [before, after].")
    due_before = models.DateField(null=True, blank=True, help_text="The kept record's due date.")
    merged_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    merged_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True, blank=True)

    objects = MergeQuerySet.as_manager()

    def __str__(self) -> str:
        return f"merge {self.pk}"


class Likeness(models.Model):
    """Two records that may be one person. `first` is the older record."""

    first = models.ForeignKey(Patient, models.CASCADE, related_name="+")
    second = models.ForeignKey(Patient, models.CASCADE, related_name="+")
    reason = models.CharField(max_length=20)
    dismissed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_likeness")]

    def __str__(self) -> str:
        return f"likeness {self.pk}"
