"""A person on the register."""

from datetime import date
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet
from screening.patients import search
from screening.patients.keys import KEY_LENGTH, KeyField, fold_identifier, fold_name


class Sex(models.TextChoices):
    FEMALE = "F", _("Female")
    MALE = "M", _("Male")
    OTHER = "O", _("Other")


class DiabetesType(models.TextChoices):
    TYPE_1 = "1", _("Type 1")
    TYPE_2 = "2", _("Type 2")
    OTHER = "other", _("Other")


class Status(models.TextChoices):
    ELIGIBLE = "eligible", _("Eligible")
    SUSPENDED = "suspended", _("Suspended")
    EXCLUDED = "excluded", _("Excluded")
    MOVED = "moved", _("Moved away")
    DIED = "died", _("Died")


def with_consent_renewed(values: dict[str, Any], email_before: str) -> dict[str, Any]:
    """Consent was given for one address, so another has none unless `values` say so."""
    if values.get("email", email_before).casefold() == email_before.casefold():
        return values
    return {"email_consent": False, **values}


class PatientQuerySet(SiteScopedQuerySet["Patient"]):
    def unmerged(self) -> Self:
        return self.filter(merged_into=None)

    def identified_by(self, identifier: str) -> "Patient | None":
        """The person who has this id now, following any merges."""
        patient = self.filter(identifier_key=fold_identifier(identifier)).first()
        while patient and patient.merged_into_id:
            patient = self.filter(pk=patient.merged_into_id).first()
        return patient

    def search(self, text: str) -> Self:
        """People matching an id, the start of their names, a date of birth, or a mix of them."""
        for condition, order in search.attempts(text):
            found = self.filter(condition).order_by(*order)
            if found.values_list("pk")[:1]:  # ordered, so that a scan reads only the index
                return found
        return self.none()

    def by_name(self) -> Self:
        return self.order_by(*search.BY_NAME)


class Patient(models.Model):
    _KEY_SOURCES = {
        "identifier_key": ("identifier", fold_identifier),
        "family_key": ("family_name", fold_name),
        "given_key": ("given_name", fold_name),
    }
    KEY_FIELDS = tuple(_KEY_SOURCES)

    # Unindexed on purpose: a site holds so much of the register that planners which pick its
    # index over a name's make searches slow.
    site = models.ForeignKey(
        "accounts.Site",
        models.PROTECT,
        related_name="patients",
        verbose_name=_("site"),
        db_index=False,
    )
    identifier = models.CharField(_("patient ID"), max_length=64)
    family_name = models.CharField(_("family name"), max_length=100)
    given_name = models.CharField(_("given name"), max_length=100, blank=True)
    date_of_birth = models.DateField(_("date of birth"), db_index=True)
    sex = models.CharField(_("sex"), max_length=1, choices=Sex, blank=True)
    ethnicity = models.CharField(_("ethnicity"), max_length=100, blank=True)
    deprivation = models.CharField(_("deprivation group"), max_length=40, blank=True)

    diabetes_type = models.CharField(
        _("diabetes type"), max_length=5, choices=DiabetesType, blank=True
    )
    diagnosed_on = models.DateField(_("diabetes diagnosed on"), null=True, blank=True)
    pregnant = models.BooleanField(_("pregnant"), default=False)
    expected_delivery = models.DateField(_("expected delivery"), null=True, blank=True)

    clinic = models.CharField(_("clinic"), max_length=200, blank=True, db_index=True)
    doctor_name = models.CharField(_("doctor"), max_length=200, blank=True)
    doctor_address = models.TextField(_("doctor's address"), max_length=500, blank=True)
    doctor_email = models.EmailField(_("doctor's email"), blank=True)

    address = models.TextField(_("address"), max_length=500, blank=True)
    postcode = models.CharField(_("postcode"), max_length=20, blank=True)
    phone = models.CharField(_("phone"), max_length=40, blank=True)
    email = models.EmailField(_("email"), blank=True)
    email_consent = models.BooleanField(
        _("agrees to letters by email"), default=False, db_default=False
    )
    language = models.CharField(_("language"), max_length=40, blank=True)
    access_needs = models.TextField(_("access needs"), max_length=1000, blank=True)

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.ELIGIBLE)
    status_reason = models.CharField(_("reason"), max_length=300, blank=True)
    status_review_on = models.DateField(_("review on"), null=True, blank=True)
    status_changed_at = models.DateTimeField(null=True, blank=True)
    status_changed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
    )
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="merged_records", db_index=False
    )
    due_on = models.DateField(_("next screen due"), null=True, blank=True, db_index=True)
    registered_on = models.DateField(_("registered on"), default=timezone.localdate)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(auto_now=True)

    identifier_key = KeyField(max_length=KEY_LENGTH, editable=False)
    family_key = KeyField(max_length=KEY_LENGTH, editable=False)
    given_key = KeyField(max_length=KEY_LENGTH, editable=False)

    objects = PatientQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["identifier_key"], name="patient_one_id")]
        indexes = [
            models.Index(fields=["family_key", "given_key", "id"], name="patient_by_name"),
            models.Index(fields=["given_key", "family_key", "id"], name="patient_by_given_name"),
            models.Index(
                fields=["expected_delivery"],
                name="patient_pregnant",
                condition=models.Q(pregnant=True),
            ),
            models.Index(
                fields=["status", "status_review_on"],
                name="patient_not_eligible",
                condition=~models.Q(status="eligible"),
            ),
            models.Index(
                fields=["merged_into"],
                name="patient_merged",
                condition=models.Q(merged_into__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        """Free of identity, since it can reach a log."""
        return f"patient {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("patients:detail", args=[self.pk])

    @property
    def full_name(self) -> str:
        return f"{self.given_name} {self.family_name}".strip()

    @property
    def status_tone(self) -> str:
        return {"eligible": "success", "suspended": "info"}.get(self.status, "neutral")

    def age_on(self, day: date) -> int:
        born = self.date_of_birth
        return day.year - born.year - ((day.month, day.day) < (born.month, born.day))

    @property
    def age(self) -> int:
        return self.age_on(timezone.localdate())

    def derive_key(self, name: str) -> str:
        source, fold = self._KEY_SOURCES[name]
        return fold(getattr(self, source))
