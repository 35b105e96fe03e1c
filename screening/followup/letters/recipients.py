"""Who a letter goes to."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from screening.followup.models import Letter
from screening.followup.models.letters import TO_DOCTOR, TO_HOSPITAL
from screening.patients.models import Patient


class Recipient(NamedTuple):
    name: str
    address: str
    email: str

    @property
    def postal(self) -> str:
        return "\n".join(filter(None, [self.name, self.address]))


def has_doctor(patient: Patient) -> bool:
    return any([patient.doctor_name, patient.clinic, patient.doctor_address, patient.doctor_email])


def recipient(letter: Letter) -> Recipient:
    """Read from the register as it is now, so that a corrected address is used."""
    patient = letter.patient
    if letter.kind in TO_HOSPITAL:
        if hospital := getattr(patient.site, "hospital", None):
            return Recipient(hospital.name, hospital.address, hospital.email)
        return Recipient(_("Hospital eye service"), "", "")
    if letter.kind in TO_DOCTOR:
        name = "\n".join(filter(None, [patient.doctor_name, patient.clinic]))
        return Recipient(name or _("The doctor"), patient.doctor_address, patient.doctor_email)
    address = "\n".join(filter(None, [patient.address, patient.postcode]))
    return Recipient(patient.full_name, address, patient.email if patient.email_consent else "")
