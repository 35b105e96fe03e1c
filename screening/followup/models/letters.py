"""Letters, their wording, and the batches in which they are printed."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet
from screening.followup.retrying import Delivery, Retried


class LetterKind(models.TextChoices):
    REFERRAL = "referral", _("Referral to hospital")
    WITHDRAWAL = "withdrawal", _("Withdrawal of a referral")
    URGENT_NOTICE = "urgent_notice", _("Notice of urgent referral")
    RESULT = "result", _("Result for the person")
    DOCTOR_RESULT = "doctor_result", _("Result for the doctor")
    INVITATION = "invitation", _("Invitation")
    SECOND_OFFER = "second_offer", _("Second offer")
    APPOINTMENT = "appointment", _("Appointment")
    REMINDER = "reminder", _("Reminder")
    CANCELLATION = "cancellation", _("Cancelled clinic")
    NON_ATTENDANCE = "non_attendance", _("Non-attendance, for the doctor")


TO_HOSPITAL = (LetterKind.REFERRAL, LetterKind.WITHDRAWAL)
TO_DOCTOR = (LetterKind.DOCTOR_RESULT, LetterKind.NON_ATTENDANCE)
TO_THE_PERSON = ~models.Q(kind__in=[*TO_DOCTOR, *TO_HOSPITAL])
RESULTS = (LetterKind.RESULT, LetterKind.DOCTOR_RESULT, LetterKind.URGENT_NOTICE)


class Channel(models.TextChoices):
    POST = "post", _("Post")
    EMAIL = "email", _("Email")
    HAND = "hand", _("By hand or phone")


class LetterTemplate(models.Model):
    """The programme's own wording for one kind of letter, in one language or for everyone."""

    kind = models.CharField(max_length=16, choices=LetterKind)
    language = models.CharField(max_length=50, blank=True)
    subject = models.CharField(max_length=200)
    body = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "language"], name="one_template")]

    def __str__(self) -> str:
        return f"{self.kind} {self.language}"


class PrintBatchQuerySet(SiteScopedQuerySet["PrintBatch"]):
    site_path = "site"


class PrintBatch(models.Model):
    """Letters printed together. They count as sent once someone says that they were posted."""

    site = models.ForeignKey("accounts.Site", models.PROTECT, related_name="+")
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    made_at = models.DateTimeField(default=timezone.now)
    posted_at = models.DateTimeField(null=True, blank=True)

    objects = PrintBatchQuerySet.as_manager()

    def __str__(self) -> str:
        return f"batch {self.pk}"


class LetterQuerySet(SiteScopedQuerySet["Letter"]):
    site_path = "patient__site"

    def unsent(self) -> "LetterQuerySet":
        """`sent_at` says nothing more, but it lets SQLite use the index."""
        return self.filter(state__in=[Delivery.QUEUED, Delivery.FAILED], sent_at=None)

    def to_the_post(self) -> int:
        return self.update(channel=Channel.POST, state=Delivery.QUEUED, last_error="")

    def returned(self) -> "LetterQuerySet":
        """Those that came back, until someone has dealt with it."""
        return self.filter(returned_on__isnull=False, return_settled_on=None)


class Letter(Retried):
    """One letter. Its words and address are fixed as it leaves, so late corrections reach it."""

    patient = models.ForeignKey("patients.Patient", models.CASCADE, related_name="letters")
    kind = models.CharField(max_length=16, choices=LetterKind)
    channel = models.CharField(max_length=5, choices=Channel, default=Channel.POST)
    urgent = models.BooleanField(default=False)
    invitation = models.ForeignKey(
        "followup.Invitation", models.CASCADE, null=True, blank=True, related_name="letters"
    )
    appointment = models.ForeignKey(
        "followup.Appointment", models.CASCADE, null=True, blank=True, related_name="letters"
    )
    visit = models.ForeignKey(
        "patients.Visit", models.CASCADE, null=True, blank=True, related_name="letters"
    )
    outcome = models.ForeignKey(
        "followup.Outcome", models.CASCADE, null=True, blank=True, related_name="letters"
    )
    referral = models.ForeignKey(
        "followup.Referral", models.CASCADE, null=True, blank=True, related_name="letters"
    )
    batch = models.ForeignKey(
        PrintBatch, models.SET_NULL, null=True, blank=True, related_name="letters"
    )
    language = models.CharField(max_length=10, blank=True)
    sent_to = models.TextField(blank=True)
    subject = models.TextField(blank=True)
    body = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    returned_on = models.DateField(null=True, blank=True)
    return_settled_on = models.DateField(null=True, blank=True)

    objects = LetterQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state"], condition=models.Q(sent_at=None), name="letter_unsent"),
            models.Index(
                fields=["returned_on"],
                condition=models.Q(returned_on__isnull=False, return_settled_on=None),
                name="letter_returned",
            ),
        ]

    def __str__(self) -> str:
        return f"letter {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("followup:letter", args=[self.pk])

    @property
    def to_person(self) -> bool:
        return self.kind not in (*TO_DOCTOR, *TO_HOSPITAL)

    @property
    def lacks_address(self) -> bool:
        if self.channel != Channel.POST:
            return False
        if self.kind in TO_HOSPITAL:
            return not hasattr(self.patient.site, "hospital")
        return self.to_person and not self.patient.address


class Hospital(models.Model):
    """Where a site sends its referrals."""

    site = models.OneToOneField("accounts.Site", models.CASCADE, related_name="hospital")
    name = models.CharField(_("hospital eye service"), max_length=200)
    address = models.TextField(_("address"), blank=True, max_length=500)
    email = models.EmailField(
        _("email"), blank=True, help_text=_("Referrals go by email when this is filled in.")
    )

    def __str__(self) -> str:
        return self.name
