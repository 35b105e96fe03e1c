"""What a programme holds a measure to. Each change is a new row."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.reports.facts.row import LONGEST_WAIT

_PERCENTAGE = [MinValueValidator(0), MaxValueValidator(100)]


class Standard(models.Model):
    measure = models.CharField(max_length=30)
    least = models.FloatField(
        _("Acceptable from (%)"), null=True, blank=True, validators=_PERCENTAGE
    )
    achievable = models.FloatField(
        _("Achievable (%)"), null=True, blank=True, validators=_PERCENTAGE
    )
    most = models.FloatField(
        _("Acceptable up to (%)"), null=True, blank=True, validators=_PERCENTAGE
    )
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
