"""Compares a file's entries with the register, to say what an import would do."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import Site, User
from screening.patients.keys import fold_identifier, fold_name, starting_with
from screening.patients.models import Patient, Status
from screening.patients.models.patient import with_consent_renewed
from screening.patients.register.columns import BY_NAME, COLUMNS, Mapping
from screening.patients.register.sheet import Entry, Sheet
from screening.patients.register.status import GONE
from screening.tables.dates import Order

CHUNK = 900

# Sightline's own record of a person it already knows outranks a list, which may be stale.
_NOT_FROM_LISTS = ("identifier", "status_reason", "status_review_on", "due_on", "registered_on")

Known = dict[str, Any]


class Remark(NamedTuple):
    row: int
    identifier: str
    text: str


class Change(NamedTuple):
    row: int
    pk: int
    identifier: str
    fields: dict[str, tuple[Any, Any]]
    """Before and after."""
    reason: str
    """For a change of status."""


def usual_spelling(clinic: str, site: Site) -> str:
    """A clinic's name as the register has it, so that "high st" reconciles with "High St"."""
    clinic = " ".join(clinic.split())
    if not clinic:
        return ""
    names = Patient.objects.filter(site=site).values_list("clinic", flat=True).distinct()
    return next((name for name in names if fold_name(name) == fold_name(clinic)), clinic)


@dataclass
class Plan:
    """What importing a file would do. Nothing is written until it is applied."""

    site: Site
    user: User | None = None
    clinic: str = ""
    """When the file is one clinic's whole list, that clinic."""
    added: list[Entry] = field(default_factory=list)
    changed: list[Change] = field(default_factory=list)
    refused: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    unchanged: int = 0
    kept_values: int = 0
    """Empty cells where the register holds a value, which stays."""
    listed: set[int] = field(default_factory=set)
    absent: list[int] = field(default_factory=list)
    _seen: dict[str, Entry] = field(default_factory=dict)

    @property
    def counts(self) -> dict[str, int]:
        return {
            "added": len(self.added),
            "changed": len(self.changed),
            "unchanged": self.unchanged,
            "refused": len(self.refused),
            "absent": len(self.absent),
        }

    @property
    def fingerprint(self) -> str:
        """Differs when other choices, or a change to the register, have altered the plan."""
        digest = hashlib.sha256()
        for item in chain(self.added, self.changed, self.absent):
            digest.update(repr(item).encode())
        return digest.hexdigest()

    def compare(self, sheet: Sheet, mapping: Mapping, order: Order | None) -> Iterator[int]:
        """Fill the plan, yielding how many rows are done."""
        entries, done = sheet.entries(mapping, order, timezone.localdate()), 0
        fields = list({BY_NAME[name].field_name for name in mapping if name})
        while chunk := list(islice(entries, CHUNK)):
            keys = [fold_identifier(entry.values.get("identifier", "")) for entry in chunk]
            known = _known(keys)
            for key, entry in zip(keys, chunk, strict=True):
                self._place(key, entry, known.get(key), fields)
            done += len(chunk)
            yield done
        if self.clinic:
            expected = Patient.objects.unmerged().filter(site=self.site, clinic=self.clinic)
            everyone = expected.exclude(status__in=GONE).order_by("pk").values_list("pk", flat=True)
            self.absent = [pk for pk in everyone if pk not in self.listed]

    def _place(self, key: str, entry: Entry, known: Known | None, fields: list[str]) -> None:
        if self.clinic:
            entry.values.setdefault("clinic", self.clinic)
        if known:
            self.listed.add(known["merged_into"] or known["pk"])
        earlier = self._seen.setdefault(key, entry)
        if cause := " ".join(entry.problems) or self._objection(key, entry, earlier, known):
            self.refused.append(Remark(entry.row, entry.values.get("identifier", ""), cause))
        elif earlier is not entry:
            self._leave(entry, _("It repeats row %d.") % earlier.row)
        elif known is None:
            self.added.append(entry)
        elif known["merged_into"]:
            self._leave(entry, _("This id was merged into another record, which is not changed."))
        else:
            self._update(entry, known, fields)

    def _objection(self, key: str, entry: Entry, earlier: Entry, known: Known | None) -> str:
        if earlier.values != entry.values:
            return _("Row %d has the same id and other details.") % earlier.row
        if known is None:
            return self._lost_zeros(key, entry)
        if self.user and not self.user.can_see(known["site"]):
            return _("This id is in use at another site.")
        if _someone_else(entry.values, known):
            return _("The register has someone else under this id: %(name)s, born %(born)s.") % {
                "name": f"{known['given_name']} {known['family_name']}",
                "born": known["date_of_birth"],
            }
        return ""

    @cached_property
    def _zero_padded(self) -> set[int]:
        """Hashes of everyone whose id starts with a zero, which take less room than the text."""
        people = Patient.objects.filter(starting_with("identifier_key", "0"))
        rows = people.values_list("identifier_key", "date_of_birth", "family_key").iterator()
        return {hash((key.lstrip("0"), born, family)) for key, born, family in rows}

    def _lost_zeros(self, key: str, entry: Entry) -> str:
        """A spreadsheet drops leading zeros, which would enter everyone a second time."""
        if key.isdecimal() and self._zero_padded:
            person = (key, entry.values["date_of_birth"], fold_name(entry.values["family_name"]))
            if hash(person) in self._zero_padded:
                return _(
                    "The register has this person under the same id with leading zeros. "
                    "Save the id column as text."
                )
        return ""

    def _leave(self, entry: Entry, note: str) -> None:
        self.unchanged += 1
        self.notes.append(Remark(entry.row, entry.values["identifier"], note))

    def _update(self, entry: Entry, known: Known, fields: list[str]) -> None:
        values = entry.values
        self.kept_values += sum(name not in values and bool(known[name]) for name in fields)
        changes = {
            name: (known[name], value)
            for name, value in with_consent_renewed(values, known["email"]).items()
            if name not in _NOT_FROM_LISTS and value != known[name]
        }
        if note := _not_taken(values, known):
            self.notes.append(Remark(entry.row, known["identifier"], note))
        if values.get("status") not in GONE or known["status"] == Status.DIED:
            changes.pop("status", None)
        if changes:
            reason = values.get("status_reason", "")
            self.changed.append(
                Change(entry.row, known["pk"], known["identifier"], changes, reason)
            )
        else:
            self.unchanged += 1


def _known(keys: list[str]) -> dict[str, Known]:
    fields = [column.field_name for column in COLUMNS]
    people = Patient.objects.filter(identifier_key__in=keys)
    return {
        person["identifier_key"]: person
        for person in people.values("pk", "site", "merged_into", "identifier_key", *fields)
    }


def _someone_else(values: dict[str, Any], known: Known) -> bool:
    """One of birth date, family name and given name may be corrected; two make another person."""
    differences = int(values["date_of_birth"] != known["date_of_birth"])
    for name in ("family_name", "given_name"):
        ours, theirs = known[name], values.get(name, "")
        if ours and theirs and ours != theirs:
            differences += not set(fold_name(ours).split()) & set(fold_name(theirs).split())
    return differences > 1


def _not_taken(values: dict[str, Any], known: Known) -> str:
    """Say so where the file and the register disagree and the register's word stands."""
    status = values.get("status", Status.ELIGIBLE if known["status"] in GONE else known["status"])
    if status != known["status"] and (status not in GONE or known["status"] == Status.DIED):
        return _("The status stays “%s”. If that is wrong, change it on the person's page.") % (
            Status(known["status"]).label
        )
    if values.get("due_on", known["due_on"]) != known["due_on"]:
        return _("The due date stays as the register has it.")
    return ""
