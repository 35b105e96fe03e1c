"""The codes in a report. Their texts are for other systems, and are not translated."""

from typing import Any

from screening.protocols.findings import View

Json = dict[str, Any]

LOINC = "http://loinc.org"
SNOMED = "http://snomed.info/sct"
_HL7 = "http://terminology.hl7.org/CodeSystem"


def concept(text: str, *codes: tuple[str, str]) -> Json:
    return {"coding": [{"system": system, "code": code} for system, code in codes], "text": text}


def _absent(code: str, text: str) -> Json:
    return concept(text, (f"{_HL7}/data-absent-reason", code))


SCREENING = concept("Diabetic retinopathy screening", (SNOMED, "134395001"))
EXAMINATION = concept("Exam", (f"{_HL7}/observation-category", "exam"))
BODY_SITE = {"R": {"text": "Right eye"}, "L": {"text": "Left eye"}}
SEVERITY = {
    "R": concept("Right eye diabetic retinopathy severity", (LOINC, "71491-5")),
    "L": concept("Left eye diabetic retinopathy severity", (LOINC, "71490-7")),
}
OEDEMA = {
    "R": concept("Right eye macular oedema", (LOINC, "71489-9")),
    "L": concept("Left eye macular oedema", (LOINC, "71488-1")),
}
GRADES = (
    concept("No apparent retinopathy", (LOINC, "LA18643-9")),
    concept("Mild non-proliferative retinopathy", (LOINC, "LA18644-7"), (SNOMED, "312903003")),
    concept("Moderate non-proliferative retinopathy", (LOINC, "LA18645-4"), (SNOMED, "312904009")),
    concept("Severe non-proliferative retinopathy", (LOINC, "LA18646-2"), (SNOMED, "312905005")),
    concept("Proliferative retinopathy", (LOINC, "LA18648-8"), (SNOMED, "59276001")),
)
OEDEMA_SEEN = {
    True: concept("Exudates in the macula", (SNOMED, "52101004")),
    False: concept("No exudates in the macula", (SNOMED, "272519000")),
}
NO_VALUE: dict[str, Json] = {
    View.UNGRADABLE: _absent("unknown", "Ungradable"),
    View.NOT_PHOTOGRAPHED: _absent("not-performed", "Not photographed"),
    View.EXCUSED: _absent("not-applicable", "Absent, or no light perception"),
}
REGRADING = _absent("temp-unknown", "Being graded again")
WITHDRAWN = _absent("error", "Withdrawn")
