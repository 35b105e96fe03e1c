"""One person's attendance at the camera on one day."""

from dataclasses import dataclass

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet
from screening.patients.models.patient import Patient


class Eye(models.TextChoices):
    RIGHT = "R", _("Right eye")
    LEFT = "L", _("Left eye")


class Acuity(models.TextChoices):
    """Best corrected visual acuity, from best to worst."""

    SIX_5 = "6/5", "6/5 (20/16)"
    SIX_6 = "6/6", "6/6 (20/20)"
    SIX_9 = "6/9", "6/9 (20/30)"
    SIX_12 = "6/12", "6/12 (20/40)"
    SIX_18 = "6/18", "6/18 (20/60)"
    SIX_24 = "6/24", "6/24 (20/80)"
    SIX_36 = "6/36", "6/36 (20/120)"
    SIX_60 = "6/60", "6/60 (20/200)"
    COUNTS_FINGERS = "CF", _("Counts fingers")
    HAND_MOVEMENTS = "HM", _("Hand movements")
    LIGHT = "PL", _("Perceives light")
    NO_LIGHT = "NPL", _("No light perception")


class NotPhotographed(models.TextChoices):
    ABSENT = "absent", _("Eye is absent")
    NO_LIGHT_PERCEPTION = "no_light_perception", _("No light perception")
    MEDIA_OPACITY = "media_opacity", _("Cataract or other opacity")
    SMALL_PUPIL = "small_pupil", _("Pupil too small")
    UNABLE = "unable", _("Could not be positioned")
    DECLINED = "declined", _("Declined")
    EQUIPMENT = "equipment", _("Camera fault")


_REDUCED = frozenset(Acuity.values[Acuity.values.index(Acuity.SIX_12) :])
_EXCUSING = frozenset({NotPhotographed.ABSENT, NotPhotographed.NO_LIGHT_PERCEPTION})


@dataclass(frozen=True)
class EyeRecord:
    """What the photographer recorded about one eye; an empty string is "not recorded"."""

    acuity: str
    not_photographed: str

    @property
    def excused(self) -> bool:
        """Whether the eye has no sight to save, and so needs no examination."""
        return self.not_photographed in _EXCUSING

    @property
    def acuity_reduced(self) -> bool:
        return self.acuity in _REDUCED


class VisitQuerySet(SiteScopedQuerySet["Visit"]):
    site_path = "patient__site"


class Visit(models.Model):
    patient = models.ForeignKey(Patient, models.PROTECT, related_name="visits", db_index=False)
    site = models.ForeignKey("accounts.Site", models.PROTECT, related_name="visits", db_index=False)
    date = models.DateField(_("date"), default=timezone.localdate)
    photographer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    right_acuity = models.CharField(_("right acuity"), max_length=4, choices=Acuity, blank=True)
    left_acuity = models.CharField(_("left acuity"), max_length=4, choices=Acuity, blank=True)
    right_not_photographed = models.CharField(
        _("why the right eye was not photographed"),
        max_length=20,
        choices=NotPhotographed,
        blank=True,
    )
    left_not_photographed = models.CharField(
        _("why the left eye was not photographed"),
        max_length=20,
        choices=NotPhotographed,
        blank=True,
    )
    dilated = models.BooleanField(_("pupils dilated"), null=True, blank=True)
    pregnant = models.BooleanField(_("pregnant"), default=False)
    symptoms = models.TextField(_("symptoms"), max_length=1000, blank=True)
    notes = models.TextField(_("notes for the grader"), max_length=2000, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = VisitQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["patient", "date"], name="visit_by_patient"),
            models.Index(fields=["date", "site"], name="visit_by_date"),
        ]

    def __str__(self) -> str:
        return f"visit {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("processing:visit", args=[self.pk])

    def eye(self, eye: str) -> EyeRecord:
        return {
            Eye.RIGHT: EyeRecord(self.right_acuity, self.right_not_photographed),
            Eye.LEFT: EyeRecord(self.left_acuity, self.left_not_photographed),
        }[Eye(eye)]
