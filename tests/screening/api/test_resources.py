"""Lists, filters, and the calls beyond the first three."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from screening.followup.models import Outcome, Referral
from screening.patients.register.merging import merge
from screening.processing.filing import set_aside
from tests.factories.intake import HoldFactory, PatientFactory, PhotographFactory, VisitFactory
from tests.factories.review import analysed_visit, correct_visit, grade_visit


@pytest.fixture
def api(api_for, coordinator):
    return api_for(coordinator)


def found(api, name, **filters):
    response = api.get(f"/api/v1/{name}/", filters)
    assert response.status_code == 200, response.json()
    return [row["id"] for row in response.json()["results"]]


def test_pages_give_everyone_once_even_while_people_are_added(api):
    people = PatientFactory.create_batch(5)
    seen, url = [], "/api/v1/patients/?limit=2"
    while url:
        page = api.get(url).json()
        seen += [row["id"] for row in page["results"]]
        if len(people) == 5:
            people.append(PatientFactory(family_name="Aaron"))
        url = page["next"]
    assert seen == [person.pk for person in people]


@pytest.mark.parametrize(
    "query",
    [
        "patient=7",
        "patient_id=",
        "patient_id=1&patient_id=2",
        "open=perhaps",
        "changed_since=May",
        "limit=501",
    ],
)
def test_a_filter_that_cannot_be_applied_is_refused(api, query):
    response = api.get(f"/api/v1/referrals/?{query}")
    assert (response.status_code, list(response.json())) == (400, [query.partition("=")[0]])


def test_a_made_up_cursor_is_not_found(api):
    assert api.get("/api/v1/patients/?cursor=cD1hYmM=").status_code == 404  # p=abc


def test_people_are_found_by_id_name_or_a_merged_id(api, coordinator):
    kept = PatientFactory(identifier="AB 01", family_name="Ruiz")
    merge(kept, PatientFactory(identifier="old"), by=coordinator)
    for filters in ({"patient_id": "ab01"}, {"patient_id": "old"}, {"q": "rui"}):
        assert found(api, "patients", **filters) == [kept.pk]
    assert found(api, "patients", patient_id="AB1") == []


def test_a_patch_changes_only_what_it_names(api):
    person = PatientFactory(phone="1", clinic="North")
    answer = api.patch(f"/api/v1/patients/{person.pk}/", {"phone": "2"}, format="json").json()
    person.refresh_from_db()
    assert (answer["phone"], person.phone, person.clinic) == ("2", "2", "North")


def test_a_visit_is_opened_once_and_takes_acuity(api):
    body = {"patient_id": PatientFactory().identifier, "right_acuity": "6/9"}
    pk = api.post("/api/v1/visits/", body, format="json").json()["id"]
    assert api.post("/api/v1/visits/", body, format="json").json()["id"] == pk
    visit = api.patch(f"/api/v1/visits/{pk}/", {"dilated": True}, format="json").json()
    assert (visit["right_acuity"], visit["dilated"]) == ("6/9", True)
    earlier = VisitFactory(date=timezone.localdate() - timedelta(days=9))
    assert found(api, "visits", date_to=earlier.date) == [earlier.pk]
    assert found(api, "visits", date_from=timezone.localdate()) == [pk]


def test_images_are_filtered_by_status(api):
    queued, failed = PhotographFactory(), PhotographFactory(state="failed")
    held = HoldFactory().photograph
    for status, photograph in {"queued": queued, "failed": failed, "held": held}.items():
        assert found(api, "images", status=status) == [photograph.pk]
    assert found(api, "images", visit=failed.visit_id) == [failed.pk]


def test_a_result_is_amended_and_then_withdrawn(api, ophthalmologist, coordinator):
    def only(**filters):
        (result,) = api.get("/api/v1/results/", filters).json()["results"]
        return result

    visit = analysed_visit()
    assert found(api, "results") == []
    grade_visit(visit, ophthalmologist, 1)
    first = only()
    assert (first["status"], first["action"]) == ("final", "recall")
    assert [(eye["eye"], eye["icdr"]) for eye in first["eyes"]] == [("R", 1), ("L", 0)]

    since = timezone.now().isoformat()
    assert found(api, "results", changed_since=since) == []
    correct_visit(visit, ophthalmologist, 3)
    second = only(changed_since=since)
    assert (second["status"], second["amends"]) == ("amended", first["id"])
    old = api.get(f"/api/v1/results/{first['id']}/").json()
    assert (old["status"], old["action"], old["eyes"]) == ("superseded", None, [])

    since = timezone.now().isoformat()
    for photograph in visit.photographs.all():
        set_aside(coordinator, photograph, "Someone else")
    assert only(changed_since=since)["status"] == "withdrawn"


def test_an_ungradable_eye_is_not_reported_clear(api, ophthalmologist):
    grade_visit(analysed_visit(), ophthalmologist, ungradable=True)
    right = api.get("/api/v1/results/").json()["results"][0]["eyes"][0]
    assert (right["view"], right["icdr"], right["oedema"]) == ("ungradable", None, None)


def test_a_hospital_takes_a_referral_through_to_discharge(api, ophthalmologist):
    grade_visit(analysed_visit(), ophthalmologist, 4)
    (pk,) = found(api, "referrals", open="true", urgency="urgent")

    def tell(what, **body):
        return api.post(f"/api/v1/referrals/{pk}/{what}/", body, format="json")

    early = tell("feedback", discharged=True, months=6)
    assert (early.status_code, "present state" in early.json()["detail"]) == (409, True)
    since = timezone.now().isoformat()
    assert found(api, "referrals", changed_since=since) == []
    for state in ("sent", "acknowledged", "acknowledged", "attended"):
        assert tell("steps", state=state).json()["state"] == state
    assert tell("feedback", discharged=True, months=6).json()["state"] == "discharged"
    assert found(api, "referrals", open="false", changed_since=since) == [pk]
    assert Referral.objects.get().steps.count() == 5
    assert Outcome.objects.get(in_force=True).months == 6


def test_a_list_takes_the_same_queries_however_long(api, ophthalmologist):
    def queries():
        names = ("patients/", "visits/", "images/", "results/", "referrals/")
        grade_visit(analysed_visit(), ophthalmologist, 4)
        with CaptureQueriesContext(connection) as made:
            for name in (*names, "fhir/DiagnosticReport"):
                api.get(f"/api/v1/{name}")
        return len(made)

    queries()
    assert queries() == queries()
