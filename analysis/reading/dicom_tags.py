"""Person, eye, time, camera and field from a DICOM header. A malformed value counts as absent."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Literal

from pydicom import Dataset
from pydicom.valuerep import DT, PersonName

from analysis.reading.photograph import Tags

_EYES: dict[str, Literal["L", "R"]] = {"L": "L", "R": "R", "OS": "L", "OD": "R"}
_FIELDS: dict[str, Literal["macula", "disc"]] = {"111900": "macula", "111901": "disc"}
_FLUORESCEIN = {"350086004", "C-B02CC"}


def dicom_tags(dataset: Dataset) -> Tags:
    name = PersonName(_text(dataset, "PatientName"))
    side = _text(dataset, "ImageLaterality") or _text(dataset, "Laterality")
    fields = _codes(dataset, "RelativeImagePositionCodeSequence")
    return Tags(
        patient_id=_text(dataset, "PatientID"),
        issuer=_text(dataset, "IssuerOfPatientID"),
        family_name=name.family_name.strip(),
        given_name=name.given_name.strip(),
        date_of_birth=_date_of_birth(dataset),
        eye=_EYES.get(side.upper()),
        taken_at=_taken_at(dataset),
        make=_text(dataset, "Manufacturer"),
        model=_text(dataset, "ManufacturerModelName"),
        serial=_text(dataset, "DeviceSerialNumber"),
        centring=next((_FIELDS[code] for code in fields if code in _FIELDS), None),
        fluorescein=_has_fluorescein(dataset),
        instance_uid=_text(dataset, "SOPInstanceUID"),
    )


def _text(dataset: Dataset, keyword: str) -> str:
    return str(dataset.get(keyword) or "").replace("\0", " ").strip()


def _codes(dataset: Dataset, keyword: str) -> Iterator[str]:
    return (_text(item, "CodeValue") for item in dataset.get(keyword) or ())


def _has_fluorescein(dataset: Dataset) -> bool:
    coded = _FLUORESCEIN.intersection(_codes(dataset, "ContrastBolusAgentSequence"))
    return bool(coded) or "fluorescein" in _text(dataset, "ContrastBolusAgent").casefold()


def _date_of_birth(dataset: Dataset) -> date | None:
    born = _moment(_text(dataset, "PatientBirthDate"))
    return born.date() if born else None


def _taken_at(dataset: Dataset) -> datetime | None:
    moments = [_moment(_text(dataset, "AcquisitionDateTime"))]
    for event in ("Acquisition", "Content", "Study"):
        if day := _text(dataset, f"{event}Date"):
            clock = _text(dataset, f"{event}Time").replace(":", "")
            moments.append(_moment(day + clock + _text(dataset, "TimezoneOffsetFromUTC")))
            moments.append(_moment(day))
    return next(filter(None, moments), None)


def _moment(text: str) -> datetime | None:
    """None unless a whole day is given, since DT would make a bare year the first of January."""
    if len(text) < 8 or not text[:8].isdigit():
        return None
    try:
        parsed = DT(text)
    except ValueError:
        return None
    return datetime.combine(parsed.date(), parsed.timetz())
