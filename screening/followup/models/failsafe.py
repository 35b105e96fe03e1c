"""What a programme may set about recall and its failsafe lists, and the daily digest."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from screening.followup.retrying import Retried


class RecallRules(models.Model):
    """The programme's timings for calling people. There is one row, or none for the defaults."""

    invite_ahead_days = models.PositiveSmallIntegerField(
        _("Invite this many days before the due date"),
        default=42,
        validators=[MaxValueValidator(180)],
    )
    notice_days = models.PositiveSmallIntegerField(
        _("Least notice of an appointment offered by letter, in days"),
        default=7,
        validators=[MinValueValidator(1), MaxValueValidator(60)],
    )
    reminder_days = models.PositiveSmallIntegerField(
        _("Remind this many days before an appointment"),
        default=5,
        validators=[MaxValueValidator(30)],
        help_text=_("0 sends no reminders."),
    )
    return_months = models.PositiveSmallIntegerField(
        _("After two missed offers, invite again in this many months"),
        default=12,
        validators=[MinValueValidator(1), MaxValueValidator(12)],
    )

    def __str__(self) -> str:
        return "recall rules"

    @classmethod
    def current(cls) -> "RecallRules":
        return cls.objects.first() or cls(pk=1)


class ListSetting(models.Model):
    """A failsafe list's deadline and named owner, where they differ from the defaults."""

    key = models.CharField(max_length=30, unique=True)
    days = models.PositiveSmallIntegerField(null=True, blank=True)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )

    def __str__(self) -> str:
        return self.key


class RegisterCheck(models.Model):
    """The latest count of a site's people by state, which takes too long to make on each look."""

    site = models.OneToOneField("accounts.Site", models.CASCADE, related_name="+")
    made_at = models.DateTimeField()
    counts = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"register check {self.pk}"


class Stray(models.Model):
    """A person who, at the latest check, did not add up."""

    patient = models.ForeignKey("patients.Patient", models.CASCADE, related_name="+")
    fault = models.CharField(max_length=20)
    found_on = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["patient"], name="one_stray")]

    def __str__(self) -> str:
        return f"stray {self.pk}"


class Digest(Retried):
    """One day's email to one coordinator."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    day = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "day"], name="one_digest_a_day")]

    def __str__(self) -> str:
        return f"digest {self.pk}"
