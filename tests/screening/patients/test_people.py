from datetime import date

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from screening.audit.models import Entry
from screening.patients import search, services
from screening.patients.models import Patient
from screening.patients.views import PAGE_SIZE
from tests.factories.intake import PatientFactory, PhotographFactory, VisitFactory

pytestmark = pytest.mark.django_db

ADA = {
    "identifier": "007",
    "family_name": "Rao",
    "given_name": "Ada",
    "date_of_birth": "1961-04-03",
}


@pytest.fixture
def register(site):
    for identifier, family, given, born in [
        ("007", "O'Néill", "Ada", date(1961, 4, 3)),
        ("0071", "García López", "José María", date(1961, 3, 4)),
        ("7", "Smith", "Ada", date(1980, 12, 31)),
        ("AB-12", "王", "伟", date(1975, 1, 1)),
    ]:
        PatientFactory(
            identifier=identifier, family_name=family, given_name=given, date_of_birth=born
        )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("007", {"007"}),
        ("00", {"007", "0071"}),
        (" ab-12 ", {"AB-12"}),
        ("oneill", {"007"}),
        ("O’NEILL, ada", {"007"}),
        ("ada sm", {"7"}),
        ("ada", {"007", "7"}),
        ("jose garcia", {"0071"}),
        ("lopez", {"0071"}),
        ("王", {"AB-12"}),
        ("1961-04-03", {"007"}),
        ("3/4/1961", {"007", "0071"}),
        ("garcia 3.4.1961", {"0071"}),
        ("31/12/1980", {"7"}),
        ("%", set()),
        ("\0", set()),
        ("99/99/9999", set()),
    ],
)
def test_search_finds_what_people_type(register, typed, expected):
    assert {patient.identifier for patient in Patient.objects.search(typed)} == expected


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's query plan")
@pytest.mark.parametrize("typed", ["0071", "ada smith", "3/4/1961"])
def test_search_reads_an_index_before_it_resorts_to_a_scan(typed):
    *indexed, _last = search.attempts(typed)
    for condition, _order in indexed:
        assert "SCAN" not in Patient.objects.filter(condition).explain()


def test_adding_a_person_makes_them_due_and_is_audited(client_for, uploader):
    response = client_for(uploader).post(reverse("patients:add"), ADA)
    patient = Patient.objects.get()
    assert response.url == patient.get_absolute_url()
    assert (patient.identifier, patient.due_on) == ("007", timezone.localdate())
    assert Entry.objects.filter(action="patient.added", patient_pk=patient.pk).exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"identifier": " ab-12"}, "already has this ID"),
        ({"identifier": "new", "date_of_birth": "2999-01-01"}, "between 1900 and today"),
        ({"identifier": "new", "family_name": ""}, "required"),
    ],
)
def test_a_bad_entry_names_its_cause(register, client_for, uploader, change, message):
    assert message in client_for(uploader).post(reverse("patients:add"), ADA | change).text
    assert Patient.objects.count() == 4


def test_adding_returns_only_to_our_own_pages(client_for, uploader):
    client, url = client_for(uploader), reverse("patients:add")
    assert client.post(f"{url}?next=/held/", ADA).url == "/held/"
    elsewhere = client.post(f"{url}?next=//example.invalid/", ADA | {"identifier": "8"})
    assert elsewhere.url.startswith("/patients/")


def test_an_edit_is_searchable_and_audits_only_field_names(client_for, uploader):
    patient = services.add_patient(uploader, **ADA | {"date_of_birth": date(1961, 4, 3)})
    client_for(uploader).post(
        reverse("patients:edit", args=[patient.pk]), ADA | {"family_name": "Ng"}
    )
    assert list(Patient.objects.search("ng")) == [patient]
    assert Entry.objects.get(action="patient.edited").detail == {"fields": ["family_name"]}


def test_correcting_a_childs_birth_date_to_an_adults_makes_them_due(uploader):
    patient = services.add_patient(uploader, **ADA | {"date_of_birth": timezone.localdate()})
    assert patient.due_on > timezone.localdate()
    patient = services.update_patient(uploader, patient, date_of_birth=date(1961, 4, 3))
    assert patient.due_on == timezone.localdate()


def test_the_list_pages_and_enter_opens_a_sole_match(client_for, uploader):
    people = PatientFactory.create_batch(PAGE_SIZE + 1)
    client, url = client_for(uploader), reverse("patients:list")
    first, second = (client.get(url, {"page": page}).context for page in (1, 2))
    assert {*first["people"], *second["people"]} == set(people)
    assert (first["next"], second["next"]) == (2, None)
    found = client.post(url, {"q": people[3].identifier})
    assert found.url == people[3].get_absolute_url()


def test_a_search_leaves_no_name_in_an_address_or_a_title(client_for, coordinator):
    sisters = PatientFactory.create_batch(2, family_name="Okafor")
    PatientFactory(family_name="Rao")
    client = client_for(coordinator)
    found = client.post(reverse("patients:list"), {"q": "okafor"}, follow=True)
    assert found.redirect_chain == [("/patients/?found", 302)]
    assert set(found.context["people"]) == set(sisters)
    assert len(client.get(reverse("patients:list")).context["people"]) == 3

    for name in ("patients:detail", "patients:edit", "followup:person", "register:status"):
        head = client.get(reverse(name, args=[sisters[0].pk])).text.split("</title>")[0]
        assert "Okafor" not in head

    log = client.post(reverse("audit:log"), {"person": "okafor", "kind": "looks"}, follow=True)
    assert "okafor" not in log.redirect_chain[0][0]
    assert {line.patient for line in log.context["lines"]} == {sisters[0]}


def test_another_site_finds_nobody(register, client_for, outsider):
    client, patient = client_for(outsider), Patient.objects.first()
    assert client.get(reverse("patients:list"), {"q": "ada"}).context["people"] == []
    assert client.get(patient.get_absolute_url()).status_code == 404
    assert client.post(reverse("patients:edit", args=[patient.pk]), ADA).status_code == 404


def test_the_timeline_is_newest_first_and_the_look_is_audited(client_for, uploader):
    patient = PatientFactory(family_name="<b>Bold</b>")
    old, new = (VisitFactory(patient=patient, date=date(year, 5, 1)) for year in (2020, 2021))
    photograph = PhotographFactory(visit=old)
    page = client_for(uploader).get(patient.get_absolute_url()).text
    links = [page.index(row.get_absolute_url()) for row in (new, old, photograph)]
    assert links == sorted(links)
    assert "<b>Bold" not in page
    assert Entry.objects.filter(is_look=True, patient_pk=patient.pk, user=uploader).exists()


def test_a_box_left_ticked_agrees_to_email_at_the_new_address(client_for, uploader):
    patient = PatientFactory(email="old@example.org", email_consent=True)
    said = ADA | {"email": "new@example.org", "email_consent": "on"}
    page = client_for(uploader).post(reverse("patients:edit", args=[patient.pk]), said, follow=True)
    assert ("agrees to letters by email", "Yes") in page.context["details"]
