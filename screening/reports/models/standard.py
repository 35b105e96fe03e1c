"""What a programme holds a measure to. Each change is a new row."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.reports.facts.row import LONGEST_WAIT


def _percentage(label: object) -> "models.FloatField[float | None, float | None]":
    limits = [MinValueValidator(0), MaxValueValidator(100)]
    return models.FloatField(label, null=True, blank=True, validators=limits)  # type: ignore[arg-type]


class Standard(models.Model):
    measure = models.CharField(max_length=30)
    least = _percentage(_("Acceptable from (%)"))
    achievable = _percentage(_("Achievable (%)"))
    most = _percentage(_("Acceptable up to (%)"))
    weeks = models.PositiveSmallIntegerField(
        _("Within (weeks)"),
        null=True,
        validators=[MinValueValidator(1), MaxValueValidator(LONGEST_WAIT)],
    )
    set_on = models.DateField(default=timezone.localdate)
    set_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    def __str__(self) -> str:
        return f"standard for {self.measure}"
