"""What an engine said about a photograph, kept as it was said."""

from typing import Any, NoReturn, Self, TypeVar

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.imaging.models import Photograph

_Row = TypeVar("_Row", bound=models.Model)


class Verdict(models.TextChoices):
    NORMAL = "normal", _("Normal")
    ABNORMAL = "abnormal", _("Abnormal")
    UNKNOWN = "unknown", _("Unknown")


class ResultQuerySet(models.QuerySet[_Row]):
    def visible_to(self, user: Any) -> Self:
        return self.filter(
            models.Q(photograph__visit__patient__site__in=user.site_ids)
            | models.Q(photograph__visit=None, photograph__site__in=user.site_ids)
        )

    def update(self, **kwargs: Any) -> NoReturn:
        raise TypeError("A machine result is never changed.")


class MachineResult(models.Model):
    """`line` is the whole result; the other columns repeat what lists and statistics filter on."""

    engine = models.CharField(max_length=20)
    model_version = models.CharField(max_length=100)
    protocol_version = models.CharField(max_length=100, blank=True)
    modality = models.CharField(max_length=10)
    verdict = models.CharField(max_length=8, choices=Verdict)
    dr_grade = models.PositiveSmallIntegerField(null=True)
    oedema_risk = models.PositiveSmallIntegerField(null=True)
    referable = models.BooleanField(null=True)
    retinopathy_score = models.FloatField(null=True)
    referable_score = models.FloatField(null=True)
    proliferative_score = models.FloatField(null=True)
    quality_score = models.FloatField(null=True)
    line = models.JSONField()
    seconds = models.FloatField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    objects = ResultQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A machine result is never changed.")
        super().save(*args, **kwargs)

    @property
    def tone(self) -> str:
        return {"normal": "success", "abnormal": "warning"}.get(self.verdict, "info")


class Analysis(MachineResult):
    """The one result that the pathway acts on."""

    photograph = models.OneToOneField(Photograph, models.PROTECT, related_name="analysis")
    layers = models.JSONField(default=list)
    layer_file = models.FileField(max_length=160, blank=True)
    vessel_pattern = models.BinaryField(null=True)

    def __str__(self) -> str:
        return f"analysis {self.pk}"


class ShadowAnalysis(MachineResult):
    """A candidate model's result, in its own table so that it can never reach the pathway."""

    photograph = models.ForeignKey(Photograph, models.PROTECT, related_name="shadow_analyses")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["model_version", "photograph"], name="shadow_once")
        ]

    def __str__(self) -> str:
        return f"shadow analysis {self.pk}"
