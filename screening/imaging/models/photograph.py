"""One photograph: its unchanged original and where it is filed."""

from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.imaging.models.camera import Camera
from screening.patients.models import Eye, Visit


class Field(models.TextChoices):
    MACULA = "macula", _("Macula")
    DISC = "disc", _("Disc")
    ANTERIOR = "anterior", _("Outer eye")
    OTHER = "other", _("Other field")


class Source(models.TextChoices):
    PAGE = "page", _("Visit page")
    BATCH = "batch", _("Batch")
    API = "api", _("API")
    FOLDER = "folder", _("Watched folder")
    DICOM = "dicom", _("DICOM")


class State(models.TextChoices):
    QUEUED = "queued", _("Queued")
    DONE = "done", _("Analysed")
    FAILED = "failed", _("Analysis failed")


class PhotographQuerySet(models.QuerySet["Photograph"]):
    def visible_to(self, user: Any) -> Self:
        """A filed photograph follows its person; an unfiled one stays with the site it came to."""
        return self.filter(
            models.Q(visit__patient__site__in=user.site_ids)
            | models.Q(visit=None, site__in=user.site_ids)
        )

    def current(self) -> Self:
        return self.filter(set_aside_at=None)

    def in_viewing_order(self) -> Self:
        """Right eye first, and the macula before the disc."""
        return self.order_by("-eye", "-field", "pk")

    def gradable(self) -> Self:
        return self.current().filter(held=False)


class Photograph(models.Model):
    visit = models.ForeignKey(
        Visit, models.PROTECT, null=True, blank=True, related_name="photographs"
    )
    site = models.ForeignKey("accounts.Site", models.PROTECT, related_name="+", db_index=False)
    eye = models.CharField(_("eye"), max_length=1, choices=Eye, blank=True)
    field = models.CharField(_("field"), max_length=8, choices=Field, blank=True)
    camera = models.ForeignKey(
        Camera, models.PROTECT, null=True, blank=True, related_name="photographs"
    )
    device = models.JSONField(default=dict, blank=True)  # make, model and serial from the tags
    taken_at = models.DateTimeField(_("taken"), null=True, blank=True)
    received_at = models.DateTimeField(_("received"), default=timezone.now, db_index=True)
    uploaded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    source = models.CharField(_("source"), max_length=6, choices=Source, default=Source.PAGE)
    stated_identifier = models.CharField(_("patient ID it came with"), max_length=64, blank=True)

    file_name = models.CharField(_("file name"), max_length=255)
    original = models.FileField(max_length=120)
    sha256 = models.CharField(max_length=64, db_index=True)
    likeness = models.CharField(max_length=64, blank=True, db_index=True)
    size = models.PositiveBigIntegerField()
    format = models.CharField(max_length=10)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    state = models.CharField(max_length=6, choices=State, default=State.QUEUED)
    held = models.BooleanField(default=False)
    set_aside_at = models.DateTimeField(null=True, blank=True)
    set_aside_reason = models.CharField(max_length=300, blank=True)

    objects = PhotographQuerySet.as_manager()

    def __str__(self) -> str:
        return f"photograph {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("processing:photograph", args=[self.pk])

    @property
    def label(self) -> str:
        eye = self.get_eye_display() or _("Eye not stated")
        return f"{eye}, {self.get_field_display().lower()}" if self.field else str(eye)

    @property
    def status(self) -> str:
        return "held" if self.held else self.state

    @property
    def patient_pk(self) -> int | None:
        return self.visit.patient_id if self.visit else None
