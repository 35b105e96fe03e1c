"""The programme's clinical settings. Each change is a new row, whose id is the protocol version."""

from dataclasses import fields
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.protocols.outcomes import SURVEILLANCE_MONTHS
from screening.protocols.rules import Rules, Scheme
from screening.review.models.permanent import Permanent


class Arrangement(models.TextChoices):
    SINGLE = "single", _("One grader")
    DOUBLE = "double", _("Blind second grading, with arbitration")


def _between(least: float, most: float) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class ProtocolManager(models.Manager["Protocol"]):
    def current(self) -> "Protocol":
        return self.order_by("pk").last() or self.create()


class Protocol(Permanent):
    scheme = models.CharField(
        _("grading scale"),
        max_length=4,
        default=Scheme.ICDR.value,
        choices=[("icdr", _("International (ICDR 0 to 4)")), ("nhs", _("NHS (R, M, P, U)"))],
    )
    arrangement = models.CharField(
        _("who grades"), max_length=6, choices=Arrangement, default=Arrangement.SINGLE
    )
    regrade_share = models.FloatField(
        _("normal first grades that are graded again"), default=0.1, validators=_between(0, 1)
    )
    fields_per_eye = models.PositiveSmallIntegerField(
        _("fields required of each eye"),
        default=2,
        choices=[(2, _("Macula and disc")), (1, _("Macula only"))],
    )
    maculopathy_surveillance = models.BooleanField(
        _("watch maculopathy in surveillance instead of referring it"),
        default=Rules.maculopathy_surveillance,
    )

    recall_months = models.PositiveSmallIntegerField(
        _("recall (months)"), default=Rules.recall_months, validators=_between(1, 24)
    )
    extended_recall_months = models.PositiveSmallIntegerField(
        _("recall after two clear screens in a row (months)"),
        default=Rules.extended_recall_months,
        validators=_between(1, 36),
    )
    surveillance_months = models.PositiveSmallIntegerField(
        _("surveillance (months)"),
        default=Rules.surveillance_months,
        choices=[(months, str(months)) for months in SURVEILLANCE_MONTHS],
    )
    urgent_days = models.PositiveSmallIntegerField(
        _("urgent referral seen (days)"), default=Rules.urgent_days, validators=_between(1, 42)
    )
    severe_days = models.PositiveSmallIntegerField(
        _("severe retinopathy seen (days)"), default=Rules.severe_days, validators=_between(1, 182)
    )
    routine_days = models.PositiveSmallIntegerField(
        _("routine referral seen (days)"), default=Rules.routine_days, validators=_between(1, 365)
    )
    slit_lamp_days = models.PositiveSmallIntegerField(
        _("slit-lamp examination (days)"), default=Rules.slit_lamp_days, validators=_between(1, 365)
    )
    grading_days = models.PositiveSmallIntegerField(
        _("visit graded (days)"), default=10, validators=_between(1, 60)
    )
    send_days = models.PositiveSmallIntegerField(
        _("routine referral sent (days)"), default=5, validators=_between(1, 30)
    )
    acknowledge_days = models.PositiveSmallIntegerField(
        _("routine referral acknowledged (days)"), default=14, validators=_between(1, 60)
    )
    feedback_days = models.PositiveSmallIntegerField(
        _("hospital feedback (days)"), default=28, validators=_between(1, 182)
    )

    blind_share = models.FloatField(
        _("visits graded without the machine's result"), default=0.25, validators=_between(0.1, 1)
    )
    audit_share = models.FloatField(
        _("clearable visits still graded blind"), default=0.1, validators=_between(0.1, 1)
    )
    sensitivity_floor = models.FloatField(
        _("sensitivity the machine must prove"), default=0.85, validators=_between(0.8, 0.99)
    )

    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )

    objects = ProtocolManager()

    def __str__(self) -> str:
        return f"protocol {self.pk}"

    @property
    def rules(self) -> Rules:
        values = {field.name: getattr(self, field.name) for field in fields(Rules)}
        values["scheme"] = Scheme(self.scheme)
        return Rules(**values)
