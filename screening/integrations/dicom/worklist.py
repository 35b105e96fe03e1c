"""Today's people at a camera's site, as a modality worklist, so that nobody types an ID."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from uuid import NAMESPACE_OID, uuid5

from django.utils import timezone
from pydicom import Dataset

from screening.audit.log import record_looks
from screening.followup.models import Appointment, Attendance, CallKind
from screening.imaging.models import Camera
from screening.integrations.dicom.matching import asked_for, matches
from screening.patients.models import Patient, Status, Visit

# Fundus cameras call themselves ophthalmic photography, external camera or other.
_MODALITIES = ("OP", "XC", "OT")
_PROCEDURE = "Diabetic eye screening"
_DELIMITERS = str.maketrans("^=\\", "   ")


@dataclass(frozen=True)
class Attendee:
    patient: Patient
    at: datetime
    number: str


def answer(camera: Camera, query: Dataset) -> list[Dataset]:
    steps = query.get("ScheduledProcedureStepSequence")
    modality = steps[0].get("Modality") if steps else None
    items = (
        (
            attendee.patient.pk,
            _item(attendee, camera, modality if modality in _MODALITIES else "OP"),
        )
        for attendee in _today(camera)
    )
    found = {person: item for person, item in items if matches(query, item)}
    record_looks(None, "worklist.sent", found, camera=camera.pk)
    return [_encodable(asked_for(query, item)) for item in found.values()]


def _today(camera: Camera) -> list[Attendee]:
    """Each person once. Those already seen stay on it, in case of a retake."""
    attendees = {attendee.patient.pk: attendee for attendee in _expected(camera)}
    return sorted(attendees.values(), key=lambda attendee: attendee.at)


def _expected(camera: Camera) -> Iterator[Attendee]:
    """Whoever walked in, and then whoever is booked, whose appointment takes precedence."""
    today = timezone.localdate()
    visits = Visit.objects.filter(date=today, patient__site=camera.site_id)
    for visit in visits.select_related("patient"):
        yield Attendee(visit.patient, visit.created_at, f"V{visit.pk}")
    appointments = Appointment.objects.filter(
        slot__clinic__day=today,
        patient__site=camera.site_id,
        state__in=[Attendance.BOOKED, Attendance.ATTENDED],
    ).exclude(slot__clinic__kind=CallKind.SLIT_LAMP)
    for booked in appointments.exclude(patient__status=Status.DIED).select_related(
        "patient", "slot"
    ):
        yield Attendee(booked.patient, booked.slot.starts_at, f"A{booked.pk}")


def _item(attendee: Attendee, camera: Camera, modality: str) -> Dataset:
    person, at = attendee.patient, timezone.localtime(attendee.at)
    step = Dataset()
    step.Modality = modality
    step.ScheduledStationAETitle = camera.ae_title
    step.ScheduledProcedureStepStartDate = f"{at:%Y%m%d}"
    step.ScheduledProcedureStepStartTime = f"{at:%H%M%S}"
    step.ScheduledProcedureStepDescription = _PROCEDURE
    step.ScheduledProcedureStepID = attendee.number
    step.ScheduledProcedureStepStatus = "SCHEDULED"
    item = Dataset()
    names = (name.translate(_DELIMITERS) for name in (person.family_name, person.given_name))
    item.PatientName = "^".join(names)[:64]
    item.PatientID = person.identifier
    item.PatientBirthDate = f"{person.date_of_birth:%Y%m%d}"
    item.PatientSex = person.sex
    item.AccessionNumber = item.RequestedProcedureID = attendee.number
    item.RequestedProcedureDescription = _PROCEDURE
    study = uuid5(NAMESPACE_OID, f"{person.pk} {person.created_at.timestamp():.0f} {at.date()}")
    item.StudyInstanceUID = f"2.25.{study.int}"
    item.ScheduledProcedureStepSequence = [step]
    return item


def _encodable(answer: Dataset) -> Dataset:
    """Latin-1 where it is enough, since older cameras know nothing else, and otherwise UTF-8."""
    text = "".join(str(element.value) for element in answer if element.VR != "SQ")
    answer.SpecificCharacterSet = "ISO_IR 100" if max(text, default="") <= "ÿ" else "ISO_IR 192"
    return answer
