"""One result as a DiagnosticReport with an Observation for each eye, in plain JSON."""

from dataclasses import dataclass
from urllib.parse import quote
from uuid import UUID, uuid5

from django.conf import settings
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from screening.integrations.fhir import codes
from screening.integrations.fhir.codes import Json
from screening.integrations.results import EyeResult, Result, ResultStatus
from screening.patients.models import Eye, Patient, Sex, Status
from screening.protocols.findings import Disease, View
from screening.review import labels

URI = "urn:ietf:rfc:3986"

_NAMESPACE = UUID("6f1c1f0e-5b0b-4c57-9d0a-51c4711e0001")
_GENDERS: dict[str, str] = {Sex.FEMALE: "female", Sex.MALE: "male", Sex.OTHER: "other"}
_STATUSES = {
    ResultStatus.FINAL: "final",
    ResultStatus.AMENDED: "amended",
    ResultStatus.REGRADING: "registered",
    ResultStatus.WITHDRAWN: "entered-in-error",
}


@dataclass(frozen=True)
class Report:
    """With `abroad`, references are those of a transaction on a server that has its own ids."""

    result: Result
    abroad: bool = False

    def diagnostic_report(self) -> Json:
        results = [
            {"reference": self._urn(key) if self.abroad else f"Observation/{key}"}
            for key in map(self._eye_key, Eye.values)
        ]
        report = self._resource("DiagnosticReport", self.result.key) | {
            "code": codes.SCREENING,
            "performer": [{"display": f"{settings.PROGRAMME_NAME}, {self.result.patient.site}"}],
            "result": results,
            "conclusion": self._conclusion(),
        }
        if self.result.standing and (grader := self.result.outcome.decided_by):
            report["resultsInterpreter"] = [{"display": grader.display_name}]
        return report

    def observations(self) -> list[Json]:
        found = {eye.eye: eye for eye in self.result.eyes}
        regrading = self.result.status is ResultStatus.REGRADING
        nothing = {"dataAbsentReason": codes.REGRADING if regrading else codes.WITHDRAWN}
        return [
            self._resource("Observation", self._eye_key(side))
            | {
                "category": [codes.EXAMINATION],
                "code": codes.SEVERITY[side],
                "bodySite": codes.BODY_SITE[side],
                "method": {"text": self.result.outcome.get_source_display()},
            }
            | (_findings(found[side]) if side in found else nothing)
            for side in Eye.values
        ]

    def _resource(self, kind: str, key: str) -> Json:
        changed_at = self.result.changed_at.isoformat(timespec="milliseconds")
        own = {} if self.abroad else {"id": key, "meta": {"lastUpdated": changed_at}}
        return {
            "resourceType": kind,
            **own,
            "identifier": [{"system": URI, "value": self._urn(key)}],
            "status": _STATUSES[self.result.status],
            "subject": self._subject(),
            "effectiveDateTime": self.result.outcome.seen_on.isoformat(),
            "issued": changed_at,
        }

    def _eye_key(self, side: str) -> str:
        return f"{self.result.key}-{side}"

    def _urn(self, key: str) -> str:
        """The moment the visit was opened tells apart two programmes that share one server."""
        opened = self.result.outcome.visit.created_at
        return uuid5(_NAMESPACE, f"{key} {opened:%Y%m%d%H%M%S} {opened.microsecond // 1000}").urn

    def _subject(self) -> Json:
        """Abroad, the ID and the date of birth must both match, or the server takes nothing."""
        person = self.result.patient
        if self.abroad:
            identifier = token(settings.FHIR_ID_SYSTEM, person.identifier)
            reference = f"Patient?identifier={identifier}&birthdate={person.date_of_birth}"
        else:
            reference = f"Patient/{person.pk}"
        return {"reference": reference, "identifier": _identifier(person)}

    def _conclusion(self) -> str:
        if self.result.status is ResultStatus.WITHDRAWN:
            return _("The earlier result is withdrawn: its photographs no longer belong here.")
        if self.result.status is ResultStatus.REGRADING:
            return _("The earlier result is withdrawn while the visit is graded again.")
        outcome = self.result.outcome
        return _("%(how)s. %(plan)s, due %(date)s.") % {
            "how": outcome.get_source_display(),
            "plan": outcome.summary,
            "date": date_format(outcome.due_on),
        }


def patient(person: Patient) -> Json:
    given = {"given": [person.given_name]} if person.given_name else {}
    resource = {
        "resourceType": "Patient",
        "id": str(person.pk),
        "identifier": [_identifier(person)],
        "active": person.merged_into_id is None,
        "name": [{"family": person.family_name, **given}],
        "gender": _GENDERS.get(person.sex, "unknown"),
        "birthDate": person.date_of_birth.isoformat(),
    }
    return resource | ({"deceasedBoolean": True} if person.status == Status.DIED else {})


def token(system: str, value: str) -> str:
    """A search value. Unescaped, a comma in an ID would mean "or" and match someone else."""
    escapes = str.maketrans({sign: "\\" + sign for sign in "\\|,$"})
    return "|".join(quote(part.translate(escapes), safe=":/") for part in (system, value))


def _identifier(person: Patient) -> Json:
    system = {"system": settings.FHIR_ID_SYSTEM} if settings.FHIR_ID_SYSTEM else {}
    return {**system, "value": person.identifier}


def _findings(eye: EyeResult) -> Json:
    def value(found: Json | None) -> Json:
        if found is None:
            return {"dataAbsentReason": codes.NO_VALUE[eye.view]}
        return {"valueCodeableConcept": found}

    oedema = value(None if eye.oedema is None else codes.OEDEMA_SEEN[eye.oedema])
    findings = value(None if eye.icdr is None else codes.GRADES[eye.icdr])
    findings["component"] = [{"code": codes.OEDEMA[eye.eye], **oedema}]
    notes = [str(labels.DISEASES[Disease(disease)]) for disease in eye.diseases]
    if eye.icdr is not None and eye.view != View.GRADABLE:
        notes.append(_("The view was poor, so the disease may be worse than this."))
    return findings | ({"note": [{"text": note} for note in notes]} if notes else {})
