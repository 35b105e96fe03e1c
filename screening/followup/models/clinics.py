"""Screening sessions, their slots, and who is booked into them."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet
from screening.followup.models.invitations import CallKind, Invitation


class ClinicQuerySet(SiteScopedQuerySet["Clinic"]):
    site_path = "site"


class Clinic(models.Model):
    """One session, at one place on one day."""

    site = models.ForeignKey("accounts.Site", models.PROTECT, related_name="clinics")
    place = models.CharField(_("place"), max_length=200)
    kind = models.CharField(_("kind"), max_length=12, choices=CallKind, default=CallKind.ROUTINE)
    day = models.DateField(_("day"), db_index=True)
    cancelled = models.BooleanField(default=False)

    objects = ClinicQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.place}, {self.day}"


class ClinicSlotQuerySet(SiteScopedQuerySet["Slot"]):
    site_path = "clinic__site"

    def free(self) -> "ClinicSlotQuerySet":
        taken = Appointment.objects.filter(slot=models.OuterRef("pk"), state__in=HOLDING_A_SLOT)
        return self.filter(~models.Exists(taken), clinic__cancelled=False)


class Slot(models.Model):
    """A time for one person."""

    clinic = models.ForeignKey(Clinic, models.CASCADE, related_name="slots")
    starts_at = models.DateTimeField(db_index=True)

    objects = ClinicSlotQuerySet.as_manager()

    def __str__(self) -> str:
        return f"slot at {self.starts_at}"


class Attendance(models.TextChoices):
    BOOKED = "booked", _("Booked")
    ATTENDED = "attended", _("Attended")
    NOT_ATTENDED = "not_attended", _("Did not attend")
    CANCELLED = "cancelled", _("Cancelled")
    MOVED = "moved", _("Moved")


HOLDING_A_SLOT = [Attendance.BOOKED, Attendance.ATTENDED, Attendance.NOT_ATTENDED]


class AppointmentQuerySet(SiteScopedQuerySet["Appointment"]):
    site_path = "patient__site"

    def booked(self) -> "AppointmentQuerySet":
        return self.filter(state=Attendance.BOOKED)


class Appointment(models.Model):
    """A person in a slot. Moving closes this row and makes another, so the history stays."""

    patient = models.ForeignKey("patients.Patient", models.CASCADE, related_name="appointments")
    slot = models.ForeignKey(Slot, models.PROTECT, related_name="appointments")
    invitation = models.ForeignKey(Invitation, models.CASCADE, related_name="appointments")
    state = models.CharField(max_length=12, choices=Attendance, default=Attendance.BOOKED)
    booked_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, blank=True)

    objects = AppointmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["slot"],
                condition=models.Q(state__in=["booked", "attended"]),
                name="one_person_a_slot",
            )
        ]
        indexes = [
            models.Index(
                fields=["invitation", "slot"],
                condition=models.Q(state="booked"),
                name="appointment_booked",
            )
        ]

    def __str__(self) -> str:
        return f"appointment {self.pk}"
