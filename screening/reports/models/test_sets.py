"""Visits with an agreed grade, which graders sit as a test."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet


class TestSetQuerySet(SiteScopedQuerySet["TestSet"]):
    pass


class TestSet(models.Model):
    name = models.CharField(_("name"), max_length=100)
    site = models.ForeignKey("accounts.Site", models.PROTECT, related_name="+")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    objects = TestSetQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("reports:test_set", args=[self.pk])


class TestCase(models.Model):
    """`reference` was the visit's final grade when the set was made."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="cases")
    reference = models.ForeignKey("review.Grade", models.CASCADE, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"test case {self.pk}"


class TestAnswer(models.Model):
    """`eyes` holds the findings in the right eye and the left, as a grade's do."""

    case = models.ForeignKey(TestCase, models.CASCADE, related_name="answers", db_index=False)
    grader = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    eyes = models.JSONField()
    level = models.SmallIntegerField()
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "grader"], name="answer_once")]

    def __str__(self) -> str:
        return f"test answer {self.pk}"
