"""Facts and their sums. Both keep their earlier versions, so any past day's figures can be had."""

from datetime import date
from typing import Self, TypeVar

from django.db import models

from screening.reports.facts.row import NEVER, VISIT

OPEN = date.max
_CURRENT = models.Q(until=OPEN)
_Row = TypeVar("_Row", bound="Cell")


class CellQuerySet(models.QuerySet[_Row]):
    def as_of(self, day: date | None) -> Self:
        """As things stood at the end of that day, or stand now."""
        return self.filter(since__lte=day, until__gt=day) if day else self.filter(_CURRENT)


class Cell(models.Model):
    """`facts.row.Row` explains the columns. Facts and sums share them, so one condition gives
    both a number and the people behind it."""

    since = models.DateField()
    until = models.DateField(default=OPEN)
    month = models.SmallIntegerField()
    site = models.IntegerField()
    clinic = models.CharField(max_length=200, blank=True)
    age = models.CharField(max_length=5, blank=True)
    sex = models.CharField(max_length=1, blank=True)
    ethnicity = models.CharField(max_length=100, blank=True)
    deprivation = models.CharField(max_length=40, blank=True)
    language = models.CharField(max_length=40, blank=True)
    diabetes_type = models.CharField(max_length=5, blank=True)
    previous = models.SmallIntegerField(default=0)
    offered = models.SmallIntegerField(default=NEVER)
    attended = models.SmallIntegerField(default=NEVER)
    weeks = models.SmallIntegerField(default=NEVER)
    urgent = models.BooleanField(default=False)
    screened = models.BooleanField(default=False)
    ungradable = models.BooleanField(null=True)
    retaken = models.BooleanField(null=True)
    staff = models.IntegerField(null=True)
    camera = models.IntegerField(null=True)
    model_version = models.CharField(max_length=100, blank=True)
    machine = models.CharField(max_length=9, blank=True)
    cleared = models.BooleanField(null=True)
    score = models.SmallIntegerField(null=True)
    quality = models.SmallIntegerField(null=True)
    level = models.SmallIntegerField(null=True)
    final = models.SmallIntegerField(null=True)
    seconds = models.SmallIntegerField(null=True)
    weight = models.FloatField(default=0)
    blind_weight = models.FloatField(default=0)

    objects = CellQuerySet.as_manager()

    class Meta:
        abstract = True


class Fact(Cell):
    """Unconstrained, so that an erased person's facts are there to be taken off the sums."""

    topic = models.CharField(max_length=8)
    day = models.DateField()
    patient = models.ForeignKey(
        "patients.Patient", models.DO_NOTHING, db_constraint=False, related_name="+"
    )
    visit = models.ForeignKey(
        "patients.Visit",
        models.DO_NOTHING,
        null=True,
        db_constraint=False,
        db_index=False,
        related_name="+",
    )

    class Meta:
        indexes = [
            models.Index(fields=["topic", "day", "id"], name="fact_by_day"),
            models.Index(fields=["clinic", "topic", "day"], name="fact_by_clinic"),
            models.Index(
                fields=["final", "machine", "day"],
                condition=models.Q(topic=VISIT),
                name="fact_by_result",
            ),
        ]

    def __str__(self) -> str:
        return f"fact {self.pk}"


class Tally(Cell):
    """How many facts agree in the columns of one rollup; `key` is a digest of those."""

    rollup = models.CharField(max_length=24)
    key = models.BigIntegerField()
    count = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "until"], name="tally_once")]
        indexes = [
            models.Index(fields=["rollup", "until", "month"], name="tally_by_month"),
            models.Index(fields=["rollup", "clinic", "until", "month"], name="tally_by_clinic"),
        ]

    def __str__(self) -> str:
        return f"tally {self.pk}"


class Progress(models.Model):
    """How far counting has got through the audit log and the register. There is one row."""

    started_on = models.DateField()
    entry = models.BigIntegerField(default=0)
    position = models.BigIntegerField(default=0)
    person = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return "counting progress"
