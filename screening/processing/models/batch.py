"""A day's files, kept aside until someone confirms whose they are."""

from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet
from screening.imaging.models import Camera, Field, Photograph
from screening.patients.models import Eye


class BatchState(models.TextChoices):
    OPEN = "open", _("To confirm")
    FILING = "filing", _("Filing")
    DONE = "done", _("Filed")


class FileState(models.TextChoices):
    WAITING = "waiting", _("To file")
    FILED = "filed", _("Filed")
    REPEAT = "repeat", _("Counted once")
    LEFT_OUT = "left_out", _("Left out")
    REFUSED = "refused", _("Refused")


class BatchQuerySet(SiteScopedQuerySet["Batch"]):
    def unfiled(self) -> Self:
        """Those whose photographs are on nobody's record yet."""
        return self.exclude(state=BatchState.DONE)


class Batch(models.Model):
    site = models.ForeignKey("accounts.Site", models.PROTECT, related_name="+")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    confirmed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    camera = models.ForeignKey(Camera, models.PROTECT, null=True, blank=True, related_name="+")
    state = models.CharField(max_length=6, choices=BatchState, default=BatchState.OPEN)
    created_at = models.DateTimeField(default=timezone.now)

    objects = BatchQuerySet.as_manager()

    def __str__(self) -> str:
        return f"batch {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("processing:batch", args=[self.pk])


class BatchFile(models.Model):
    """One file, with what its tags and name say about it."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="files", db_index=False)
    path = models.CharField(max_length=500)
    stem = models.CharField(max_length=500)
    sha256 = models.CharField(max_length=64, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    stamp = models.CharField(max_length=32, blank=True)  # when the sender's copy last changed
    format = models.CharField(max_length=10, blank=True)
    staged = models.FileField(max_length=120, blank=True)
    state = models.CharField(max_length=8, choices=FileState, default=FileState.WAITING)
    note = models.CharField(max_length=300, blank=True)
    doubt = models.CharField(max_length=500, blank=True)  # why it would be held if filed as it is

    identifier = models.CharField(_("patient ID"), max_length=64, blank=True)
    stated_name = models.CharField(max_length=200, blank=True)
    tags = models.JSONField(default=dict, blank=True)  # what the camera recorded of the person
    eye = models.CharField(_("eye"), max_length=1, choices=Eye, blank=True)
    field = models.CharField(_("field"), max_length=8, choices=Field, blank=True)
    taken_at = models.DateTimeField(null=True, blank=True)
    camera = models.ForeignKey(Camera, models.PROTECT, null=True, blank=True, related_name="+")
    date_confirmed = models.BooleanField(default=False)
    edited = models.BooleanField(default=False)
    photograph = models.ForeignKey(Photograph, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["batch", "path", "sha256"], name="batch_file_once")
        ]
        indexes = [
            models.Index(fields=["batch", "state"], name="batch_file_by_state"),
            models.Index(fields=["batch", "stem"], name="batch_file_by_stem"),
        ]

    def __str__(self) -> str:
        return f"batch file {self.pk}"

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Archive(models.Model):
    """A ZIP that arrives in parts, so that a dropped connection costs one part."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="archives", db_index=False)
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    stamp = models.CharField(max_length=32)  # tells two archives of one name and size apart
    whole = models.BooleanField(default=False)
    entries = models.PositiveIntegerField(default=0)
    unpacked = models.PositiveIntegerField(default=0)
    finished = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["batch", "name", "size", "stamp"], name="archive_once")
        ]

    def __str__(self) -> str:
        return f"archive {self.pk}"


class ArchivePart(models.Model):
    archive = models.ForeignKey(Archive, models.CASCADE, related_name="parts", db_index=False)
    number = models.PositiveIntegerField()
    file = models.FileField(max_length=120)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["archive", "number"], name="part_once")]

    def __str__(self) -> str:
        return f"archive part {self.pk}"
