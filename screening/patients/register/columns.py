"""The register's columns, and the headings under which clinics save them."""

import re
from dataclasses import dataclass
from typing import Any

from screening.patients.keys import fold_name
from screening.patients.models import Patient


@dataclass(frozen=True)
class Column:
    name: str
    """The heading in an export."""
    synonyms: str = ""
    """Other headings, likeliest first."""
    attribute: str = ""
    """The field of `Patient`, where it has another name."""

    @property
    def field_name(self) -> str:
        return self.attribute or self.name

    @property
    def field(self) -> Any:
        return Patient._meta.get_field(self.field_name)

    @property
    def is_date(self) -> bool:
        return bool(self.field.get_internal_type() == "DateField")


COLUMNS = (
    Column(
        "patient_id",
        "patient identifier, nhs number, patient number, medical record number, mrn, "
        "hospital number, chi number, chi, patient ref, person id, pid, identifier, id, id number, "
        "id paciente, id del paciente, nhc",
        attribute="identifier",
    ),
    Column("family_name", "surname, last name, last, lname, family, apellidos, apellido"),
    Column(
        "given_name",
        "given names, first name, first names, forename, forenames, first, fname, given, "
        "nombre, nombres, name",
    ),
    Column("date_of_birth", "dob, birth date, born, birthday, fecha de nacimiento"),
    Column("sex", "gender, sexo"),
    Column("ethnicity", "ethnic group, ethnic origin, etnia"),
    Column("deprivation", "deprivation group, deprivation quintile, imd, imd quintile"),
    Column("diabetes_type", "type of diabetes, dm type, diabetes, tipo de diabetes"),
    Column("diagnosed_on", "date of diagnosis, diagnosis date, diagnosed"),
    Column("pregnant", "pregnancy, embarazada, embarazo"),
    Column("expected_delivery", "expected delivery date, expected date of delivery, edd"),
    Column("clinic", "practice, gp practice, practice name, surgery, clinic name, centro de salud"),
    Column("doctor_name", "doctor, gp, gp name, physician, medico"),
    Column("doctor_address", "doctors address, gp address, practice address"),
    Column("doctor_email", "doctors email, gp email, practice email"),
    Column("address", "home address, postal address, street address, direccion, domicilio"),
    Column("postcode", "postal code, zip, zip code, codigo postal"),
    Column("phone", "telephone, phone number, telephone number, mobile, tel, telefono"),
    Column("email", "email address, correo, correo electronico"),
    Column("language", "preferred language, main language, idioma"),
    Column("access_needs", "accessibility, accessibility needs, additional needs"),
    Column("status", "screening status, estado"),
    Column("status_reason"),
    Column("review_on", "review date, status review date", attribute="status_review_on"),
    Column("due_on", "next due, next screen due, next screening due, screening due, recall date"),
    Column("registered_on"),
    Column("email_consent", "consent to email, agrees to email, consentimiento de correo"),
)
BY_NAME = {column.name: column for column in COLUMNS}
REQUIRED = ("patient_id", "family_name", "date_of_birth")

Mapping = list[str]
"""For each column of a file, the name of the register's column, or "" to leave it out."""

_NOTE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_ADDRESS_PART = re.compile(r"address(line)?\d|addr\d|street|town|city|county")
_LONGEST_HEADING = 100


def _fold(heading: str) -> str:
    words = fold_name(_NOTE.sub("", heading[:_LONGEST_HEADING].replace("#", " number"))).split()
    return "".join("number" if word in ("no", "num", "nr") else word for word in words)


_HEADINGS = {
    _fold(heading): (rank, column.name)
    for column in COLUMNS
    for rank, heading in enumerate([column.name, *column.synonyms.split(",")])
    if heading
}


def guess_mapping(headings: list[str]) -> Mapping:
    """Match headings to columns. Of two for one column the likelier wins; address lines join."""
    keys = [_fold(heading) for heading in headings]
    mapping = ["address" if _ADDRESS_PART.fullmatch(key) else "" for key in keys]
    matches = [
        (*match, place)
        for place, key in enumerate(keys)
        if (match := _HEADINGS.get(key) or _HEADINGS.get(re.sub("^patients?", "", key)))
    ]
    for _rank, name, place in sorted(matches):
        if name == "address" or name not in mapping:
            mapping[place] = name
    return mapping


def count_known(headings: list[str]) -> int:
    return sum(map(bool, guess_mapping(headings)))
