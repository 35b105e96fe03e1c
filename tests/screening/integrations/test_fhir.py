"""Reports, by API and pushed to a server that the tests start."""

import json
from datetime import timedelta
from functools import partial

import pytest
import time_machine
from django.utils import timezone
from fhir.resources.R4B import get_fhir_model_class

from screening.followup.pathway import slit_lamp
from screening.followup.pathway.outcomes import follow_case
from screening.followup.retrying import MAX_ATTEMPTS
from screening.integrations.fhir import outbox, resources, server
from screening.integrations.models import Connection, Dispatch, Kind
from screening.integrations.running import Trouble, take_turn
from screening.patients.services import update_patient
from screening.processing.filing import set_aside
from screening.review.models import Case, Protocol
from tests.factories.connections import ID_SYSTEM, FhirServer
from tests.factories.intake import PatientFactory
from tests.factories.review import analysed_visit, answer, correct_visit, grade_visit

RIGHT, LEFT = "71491-5", "71490-7"


def valid(resource):
    """R4B is the nearest that the library has, and defines these resources as R4 does."""
    get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    assert not any(empty in json.dumps(resource) for empty in ("[]", "{}", '""', "null"))
    return resource


def code(concept):
    return concept["coding"][0]["code"]


def values(observations):
    return {
        code(each["code"]): code(each.get("valueCodeableConcept") or each["dataAbsentReason"])
        for each in observations
    }


@pytest.fixture
def read(api_for, coordinator, settings):
    settings.FHIR_ID_SYSTEM = ID_SYSTEM
    api = api_for(coordinator)
    return lambda path, **query: valid(api.get(f"/api/v1/fhir/{path}", query).json())


@pytest.fixture
def record_system(db, settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    remote = FhirServer()
    settings.FHIR_URL, settings.FHIR_ID_SYSTEM = f"{remote.url}/fhir", ID_SYSTEM
    yield remote
    remote.stop()


@pytest.fixture
def push(record_system):
    turn = partial(take_turn, Kind.FHIR, "here", partial(outbox.step, server.Server()))
    turn()
    return turn


@pytest.fixture
def visit(record_system, push, ophthalmologist):
    visit = analysed_visit()
    record_system.knows(visit.patient)
    grade_visit(visit, ophthalmologist, 1)
    return visit


def test_each_grade_has_its_code_on_the_right_eye(read, ophthalmologist):
    for grade, expected in enumerate(
        ["LA18643-9", "LA18644-7", "LA18645-4", "LA18646-2", "LA18648-8"]
    ):
        visit = analysed_visit()
        grade_visit(visit, ophthalmologist, grade, oedema=grade == 4)
        report = read(f"DiagnosticReport/visit-{visit.pk}")
        right, left = (read(result["reference"]) for result in report["result"])
        assert values([right, left]) == {RIGHT: expected, LEFT: "LA18643-9"}
    assert (report["status"], "Urgent referral" in report["conclusion"]) == ("final", True)
    assert values(right["component"] + left["component"]) == {
        "71489-9": "52101004",
        "71488-1": "272519000",
    }
    assert (
        read(report["subject"]["reference"])["identifier"][0]["value"] == visit.patient.identifier
    )


def test_an_ungradable_eye_has_no_value_until_the_slit_lamp(read, ophthalmologist):
    visit = analysed_visit()
    grade_visit(visit, ophthalmologist, ungradable=True)
    slit_lamp.record(ophthalmologist, visit, answer(2))
    found = [entry["resource"] for entry in read("DiagnosticReport")["entry"]]
    assert [each["resourceType"] for each in found] == 2 * [
        "DiagnosticReport",
        *2 * ["Observation"],
    ]
    assert values(found[1:3])[RIGHT] == values(found[1]["component"])["71489-9"] == "unknown"
    assert values(found[4:])[RIGHT] == "LA18645-4"
    assert read(f"DiagnosticReport/{found[3]['id']}") == found[3]


def test_a_machines_clearance_says_that_no_person_graded_it(read):
    visit = analysed_visit()
    Case.objects.update(state="final", cleared_at=timezone.now(), would_clear=True)
    follow_case(Case.objects.get(), Protocol.objects.current())
    report = read(f"DiagnosticReport/visit-{visit.pk}")
    assert "Cleared by the machine" in report["conclusion"]
    assert "resultsInterpreter" not in report


def test_searching(read, ophthalmologist):
    def reports(**query):
        bundle = read("DiagnosticReport", **query)
        return [
            e["resource"]["id"] for e in bundle.get("entry", []) if e["search"]["mode"] == "match"
        ]

    first, second = analysed_visit(PatientFactory(identifier="007")), analysed_visit()
    grade_visit(first, ophthalmologist)
    between = timezone.now().isoformat()
    grade_visit(second, ophthalmologist)
    assert reports(**{"patient.identifier": f"{ID_SYSTEM}|007"}) == [f"visit-{first.pk}"]
    assert reports(**{"patient.identifier": "urn:other|007"}) == []
    assert reports(patient=f"Patient/{second.patient_id}", _format="json") == [f"visit-{second.pk}"]
    assert reports(_lastUpdated=f"ge{between}") == [f"visit-{second.pk}"]
    assert read("DiagnosticReport", _count=1)["link"][1]["relation"] == "next"
    assert read("DiagnosticReport", code="1")["resourceType"] == "OperationOutcome"
    assert read("Observation/visit-0-R")["issue"][0]["code"] == "not-found"
    assert read("metadata")["fhirVersion"] == "4.0.1"


def test_a_result_is_pushed_once_then_amended_in_place(record_system, push, visit, ophthalmologist):
    push(), push()
    ((_, headers, body),) = record_system.requests
    bundle = valid(json.loads(body))
    assert headers["Content-Type"] == "application/fhir+json"
    (report,) = record_system.held("DiagnosticReport")
    assert [each["reference"] for each in report["result"]] == [
        entry["fullUrl"] for entry in bundle["entry"][:2]
    ]
    assert values(record_system.held("Observation"))[RIGHT] == "LA18644-7"

    correct_visit(visit, ophthalmologist, 3)
    push()
    assert [each["status"] for each in record_system.resources.values()] == 3 * ["amended"]
    assert values(record_system.held("Observation"))[RIGHT] == "LA18646-2"


def test_someone_elses_result_is_taken_back(record_system, push, visit, coordinator):
    push()
    statuses = []
    for photograph in visit.photographs.all():
        set_aside(coordinator, photograph, "Someone else")
        push()
        statuses.append(record_system.held("DiagnosticReport")[0]["status"])
        assert not any("valueCodeableConcept" in each for each in record_system.held("Observation"))
    assert statuses == 3 * ["registered"] + ["entered-in-error"]
    assert valid(json.loads(record_system.requests[-1][2])) and len(record_system.requests) == 3


def test_an_outage_is_outlasted_and_only_the_latest_version_goes(
    record_system, push, visit, ophthalmologist
):
    record_system.answers = [(503, {}), (200, "Please sign in")]
    push(), push()
    assert Dispatch.objects.get().last_error == "The server answered 503."
    correct_visit(visit, ophthalmologist, 4)
    for minutes in (0, 5, 60):
        with time_machine.travel(timezone.now() + timedelta(minutes=minutes)):
            push()
    assert list(Dispatch.objects.order_by("pk").values_list("state", "attempts")) == [
        ("cancelled", 1),
        ("sent", 2),
    ]
    assert values(record_system.held("Observation"))[RIGHT] == "LA18648-8"


def test_a_refusal_is_shown_and_mended_by_correcting_the_person(
    record_system, push, ophthalmologist, coordinator, outsider, client_for
):
    visit = analysed_visit(PatientFactory(identifier="7"))
    record_system.knows(PatientFactory.build(identifier="007"))
    grade_visit(visit, ophthalmologist, 4)
    push()
    assert Dispatch.objects.get().state == "failed"
    assert "No such patient" in client_for(coordinator).get("/connections/").text
    assert "No such patient" not in client_for(outsider).get("/connections/").text
    update_patient(coordinator, visit.patient, identifier="007")
    push()
    assert record_system.held("DiagnosticReport")[0]["subject"]["identifier"]["value"] == "007"
    assert not Dispatch.objects.unsent().exists()


def test_after_the_last_attempt_a_person_sends_it_again(
    record_system, push, visit, coordinator, outsider, client_for
):
    record_system.answers = MAX_ATTEMPTS * [(500, {})]
    for days in range(MAX_ATTEMPTS):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            push()
    client_for(outsider).post("/connections/send-again/")
    assert Dispatch.objects.get().state == "failed"
    client_for(coordinator).post("/connections/send-again/")
    push()
    assert Dispatch.objects.get().state == "sent"


def test_a_failure_passed_on_another_way_stays_closed(
    record_system, push, visit, coordinator, outsider, client_for
):
    record_system.answers = [(422, {})]
    for user, state in ((outsider, "failed"), (coordinator, "cancelled")):
        push()
        client_for(user).post(
            "/connections/told-otherwise/", {"dispatch": Dispatch.objects.get().pk}
        )
        push()
        assert Dispatch.objects.get().state == state


def test_results_decided_while_the_sender_was_down_are_sent(record_system, push, visit):
    with time_machine.travel(timezone.now() + timedelta(days=30)):
        push()
    assert len(record_system.held("DiagnosticReport")) == 1


def test_earlier_results_go_only_when_asked(record_system, push, visit, coordinator, client_for):
    Connection.objects.update(since=timezone.now())
    push()
    assert record_system.requests == []
    client_for(coordinator).post("/connections/send-earlier/", {"since": "2020-01-01"})
    push()
    assert len(record_system.held("DiagnosticReport")) == 1


def test_a_redirect_is_not_followed(record_system, push, visit):
    record_system.answers = [(307, {})]
    push()
    assert ([path for path, *_ in record_system.requests]) == ["/fhir"]
    assert Dispatch.objects.get().state == "failed"


def test_client_credentials_are_exchanged_once(
    record_system, push, visit, ophthalmologist, settings
):
    settings.FHIR_TOKEN_URL = f"{record_system.url}/token"
    settings.FHIR_CLIENT_ID, settings.FHIR_CLIENT_SECRET = "id", "secret"
    push(), correct_visit(visit, ophthalmologist, 2), push()
    assert [(path, headers["Authorization"]) for path, headers, _ in record_system.requests] == [
        ("/token", "Basic aWQ6c2VjcmV0"),
        *2 * [("/fhir", "Bearer granted")],
    ]


def test_settings_that_could_leak_or_misfile_are_refused(settings):
    """Only the settings are read here; nothing is sent."""
    settings.FHIR_URL = "http://records.example/fhir"
    with pytest.raises(Trouble, match="https"):
        server.check_settings()
    settings.FHIR_URL = "https://user:secret@records.example/fhir"
    with pytest.raises(Trouble, match="SIGHTLINE_FHIR_ID_SYSTEM"):
        server.check_settings()
    assert server.shown_address() == "https://records.example/fhir"


def test_an_id_stays_one_search_value():
    assert resources.token("urn:a", "1,2&x=|") == "urn:a|1%5C%2C2%26x%3D%5C%7C"
