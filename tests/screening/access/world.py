"""One site with a row of every kind that an address can name, and an address for every route."""

import re
from dataclasses import dataclass
from itertools import product

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import URLResolver, get_resolver, reverse

from screening.accounts import tokens
from screening.accounts.access import Policy, policy_of
from screening.followup import models as followup
from screening.followup.failsafe import check
from screening.followup.failsafe.lists import LISTS
from screening.followup.recall.appointments import book
from screening.imaging.derivatives import KINDS
from screening.patients import models as register
from screening.patients.register.duplicates import REASONS
from screening.patients.register.merging import merge
from screening.processing import models as processing
from screening.reports import test_sets
from screening.reports.measures import MEASURES, PROGRAMME
from screening.review import claims
from tests.factories.intake import CameraFactory, HoldFactory, retina_bytes, zip_bytes
from tests.factories.register import in_days, person, slots
from tests.factories.reports import catch_up
from tests.factories.review import analysed_visit, case_of, grade_visit

NAME = "Zanzibar"

# What the numbers in an address stand for. The first pattern that matches its start decides.
ROWS = {
    r"users/": "user",
    r"tokens/": "token",
    r"sites/|recall/settings/hospital/": "site",
    r"patients/import/": "import",
    r"patients/duplicates/": "likeness",
    r"patients/merges/": "merge",
    r"patients/absences/": "absence",
    r"(api/v1/)?patients/|recall/people/|api/v1/fhir/Patient/": "patient",
    r"photographs/|api/v1/images/": "photograph",
    r"cameras/|autonomy/": "camera",
    r"(api/v1/|review/)?visits/|referrals/slit-lamp/": "visit",
    r"batches/files/": "batch file",
    r"batches/archives/": "archive",
    r"batches/": "batch",
    r"review/slots/": "slot",
    r"(api/v1/)?referrals/|letters/referral/": "referral",
    r"api/v1/results/": "outcome",
    r"recall/offers/": "invitation",
    r"recall/appointments/": "appointment",
    r"recall/clinics/": "clinic",
    r"letters/batches/": "print batch",
    r"letters/": "letter",
    r"statistics/test-sets/": "test set",
    r"statistics/test-cases/": "test case",
}

# The words to try in an address, by its start.
WORDS = {
    r"welcome/|accounts/|api/v1/<path": ["1"],
    r"admin/steps/": [1],
    r"users/": ["sign-out"],
    r".*/layers/": ["vessels"],
    r"photographs/|api/v1/images/": KINDS,
    r"desk/lists/": list(LISTS),
    r"desk/check/": list(check.STATES),
    r"letters/wording/": ["invitation"],
    r"letters/": ["posted"],
    r"statistics/standards/": [PROGRAMME[0].key],
    r"statistics/people/": list(MEASURES),
    r"api/v1/fhir/DiagnosticReport/": ["visit-{visit}"],
    r"api/v1/fhir/Observation/": ["visit-{visit}-R"],
}


@dataclass(frozen=True)
class Route:
    pattern: str
    name: str
    parameters: tuple[str, ...]
    policy: Policy | None

    @property
    def names_a_row(self):
        return bool(re.search(r"<int:(pk|visit)>|/fhir/.*<", self.pattern))

    def addresses(self, rows):
        for values in product(*(self._values(name, rows) for name in self.parameters)):
            yield reverse(self.name, kwargs=dict(zip(self.parameters, values, strict=True)))

    def _values(self, parameter, rows):
        if parameter in ("pk", "visit"):
            return [rows[self._look_up(ROWS)]]
        if parameter == "other":
            return [rows["namesake"]]
        words = self._look_up(WORDS)
        return [str(word).format(**rows) for word in words]

    def _look_up(self, table):
        found = [value for start, value in table.items() if re.match(start, self.pattern)]
        assert found, f"Say in {__name__} what the address {self.pattern} names."
        return found[0]


def routes(resolver=None, start="", space=""):
    for entry in (resolver or get_resolver()).url_patterns:
        pattern = start + str(entry.pattern)
        if isinstance(entry, URLResolver):
            inner = f"{space}{entry.namespace}:" if entry.namespace else space
            yield from routes(entry, pattern, inner)
        else:
            parameters = tuple(re.findall(r"<(?:\w+:)?(\w+)>", pattern))
            yield Route(pattern, f"{space}{entry.name}", parameters, policy_of(entry.callback))


def fill(site, staff):
    """Everything that has a name is called `NAME`. Returns the id of one row of each kind."""
    grader, coordinator = staff["ophthalmologist"], staff["coordinator"]
    patient, namesake, invited, *twins = (
        person(family_name=NAME, identifier=f"{NAME}{n}", due_on=in_days(-400)) for n in range(5)
    )
    camera = CameraFactory(name=NAME)
    layers = default_storage.save("layers.zip", ContentFile(zip_bytes({"vessels.png": b"PNG"})))
    found = {"verdict": "abnormal", "layer_file": layers, "layers": ["vessels"]}
    visit = analysed_visit(patient, camera=camera, stored=True, **found)
    grade_visit(visit, grader, 4)
    photograph = visit.photographs.first()
    waiting = analysed_visit(namesake, camera=camera, stored=True, **found)
    HoldFactory(photograph__visit=None, photograph__file_name=f"{NAME}.jpg")
    appointment = book(invited, slots(days=0, place=NAME)[0], by=coordinator)
    batch = processing.Batch.objects.create(site=site, created_by=staff["uploader"])
    staged = default_storage.save("staged.jpg", ContentFile(retina_bytes()))
    test_set = test_sets.draw(coordinator, NAME, site, 1)
    rows = {
        "user": staff["uploader"],
        "token": tokens.find(tokens.issue(staff["uploader"], NAME)),
        "site": site,
        "patient": patient,
        "namesake": namesake,
        "import": register.RegisterImport.objects.create(
            site=site,
            file_name=f"{NAME}.csv",
            content=f"patient_id,family_name,date_of_birth\n9,{NAME},1950-01-31".encode(),
        ),
        "likeness": register.Likeness.objects.create(
            first=patient, second=namesake, reason=next(iter(REASONS))
        ),
        "merge": merge(*twins, by=coordinator),
        "absence": register.Absence.objects.create(
            patient=patient, clinic=NAME, noticed_on=in_days(-1)
        ),
        "camera": camera,
        "visit": visit,
        "photograph": photograph,
        "batch": batch,
        "batch file": batch.files.create(path=f"{NAME}.jpg", stem=NAME, size=1, staged=staged),
        "archive": processing.Archive.objects.create(batch=batch, name=NAME, size=9, stamp="1"),
        "slot": claims.claim_case(grader, case_of(waiting)),
        "referral": followup.Referral.objects.get(),
        "outcome": followup.Outcome.objects.get(),
        "invitation": appointment.invitation,
        "appointment": appointment,
        "clinic": appointment.slot.clinic,
        "print batch": followup.PrintBatch.objects.create(site=site),
        "letter": followup.Letter.objects.filter(patient=patient).first(),
        "test set": test_set,
        "test case": test_sets.standing_cases().get(),
    }
    catch_up()
    return {kind: row.pk for kind, row in rows.items()}
