"""The calls that outside programs rely on: add a person, send a photograph, read its result."""

import errno
import json
from datetime import timedelta
from unittest import mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from screening.audit.models import Entry
from screening.imaging.models import Photograph
from screening.patients.models import Patient, Visit
from screening.processing.models import Job, Priority
from screening.processing.worker import run_pending
from tests.factories.intake import CameraFactory, PatientFactory, retina_bytes

ADA = {
    "patient_id": "007",
    "family_name": "Example",
    "given_name": "Ada",
    "date_of_birth": "1960-03-14",
}


@pytest.fixture
def api(api_for, uploader):
    return api_for(uploader)


def send(api, content=None, name="a.jpg", **fields):
    file = SimpleUploadedFile(name, retina_bytes() if content is None else content)
    return api.post("/api/v1/images/", {"file": file, "patient_id": "007", "eye": "L", **fields})


def test_from_a_new_person_to_an_analysis(api):
    added = api.post("/api/v1/patients/", ADA, format="json")
    assert added.status_code == 201
    assert added.json().items() >= ADA.items()

    sent = send(api)
    assert sent.status_code == 201
    url = f"/api/v1/images/{sent.json()['id']}/"
    waiting = api.get(url).json()
    assert (waiting["status"], waiting["analysis"]) == ("queued", None)

    run_pending()
    image = api.get(url).json()
    assert (image["status"], image["patient_id"], image["eye"]) == ("done", "007", "L")
    assert image["analysis"]["file"] == "a.jpg"
    assert image["analysis"]["verdict"] in ("normal", "abnormal", "unknown")
    assert image["analysis"].keys() >= {"error", "modality", "dr_grade", "lesions", "features"}


def test_namesakes_are_accepted_and_a_taken_id_is_not(api):
    assert api.post("/api/v1/patients/", ADA, format="json").status_code == 201
    assert (
        api.post("/api/v1/patients/", ADA | {"patient_id": "7"}, format="json").status_code == 201
    )
    again = api.post("/api/v1/patients/", ADA | {"given_name": "Ben"}, format="json")
    assert again.status_code == 409
    assert "already has this ID" in again.json()["patient_id"][0]
    assert Patient.objects.get(identifier="007").given_name == "Ada"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"date_of_birth": "14/03/1960"}, "YYYY-MM-DD"),
        ({"date_of_birth": "2999-01-01"}, "between 1900 and today"),
        ({"patient_id": " "}, "blank"),
        ({"family_name": "a\0b"}, "Null"),
        ({"site": "other"}, "does not exist"),
        ({"patient_id": 7}, "JSON string"),
        ({"status": "died"}, "cannot be changed"),
        ({"e-mail": "ada@example.org"}, "no such field"),
    ],
)
def test_a_bad_person_is_refused_by_field(api, other_site, change, cause):
    response = api.post("/api/v1/patients/", ADA | change, format="json")
    assert response.status_code == 400
    assert cause in response.json()[next(iter(change))][0]
    assert not Patient.objects.exists()


@pytest.mark.parametrize(
    ("body", "status"),
    [("[" * 100_000, 400), ("{", 400), ("[1]", 400), (json.dumps("x" * 3_000_000), 413)],
    ids=["deep", "broken", "list", "large"],
)
def test_bad_json_is_refused(api, body, status):
    assert (
        api.post("/api/v1/patients/", body, content_type="application/json").status_code == status
    )


def test_photographs_join_the_days_visit_and_a_repeat_is_the_same_image(api):
    PatientFactory(identifier="007")
    first, second, repeat = send(api), send(api, retina_bytes(1), eye="R"), send(api)
    assert first.json()["visit"] == second.json()["visit"] == Visit.objects.get().pk
    assert (repeat.status_code, repeat.json()["id"]) == (200, first.json()["id"])
    assert Photograph.objects.count() == 2


def test_the_sender_may_name_the_day_the_camera_and_the_priority(api):
    PatientFactory(identifier="007")
    CameraFactory(name="Van")
    then = timezone.now() - timedelta(days=3)
    image = send(api, taken_at=then.isoformat(), camera="van", bulk="true", field="disc").json()
    assert (image["camera"], image["field"]) == ("Van", "disc")
    assert Visit.objects.get().date == then.date()
    assert Job.objects.get().priority == Priority.BULK


@pytest.mark.parametrize("elsewhere", [False, True])
def test_an_unknown_id_is_held_and_still_analysed(api, other_site, elsewhere):
    if elsewhere:
        PatientFactory(identifier="007", site=other_site)
    pk = send(api).json()["id"]
    run_pending()
    image = api.get(f"/api/v1/images/{pk}/").json()
    assert (image["status"], image["patient_id"], image["visit"]) == ("held", None, None)
    assert image["holds"][0]["reason"] == "unknown_id"
    assert image["analysis"]["verdict"]


def test_the_same_bytes_under_two_people_are_held(api):
    PatientFactory(identifier="007"), PatientFactory(identifier="008")
    keys = [send(api, patient_id=identifier).json()["id"] for identifier in ("007", "008")]
    assert [api.get(f"/api/v1/images/{pk}/").json()["status"] for pk in keys] == ["held", "held"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"hello", "not a JPEG"), (retina_bytes()[:5000], "truncated")],
    ids=["empty", "text", "truncated"],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(api, content, cause):
    response = send(api, content, "bad.jpg")
    assert response.status_code == 400
    assert "bad.jpg" in response.json()["file"][0]
    assert cause in response.json()["file"][0]


@pytest.mark.parametrize("field", [{"eye": "X"}, {"patient_id": ""}, {"camera": "Nobody's"}])
def test_a_bad_field_stores_nothing(api, field):
    response = send(api, **field)
    assert (response.status_code, list(response.json())) == (400, list(field))
    assert not Photograph.objects.exists()


def test_a_file_past_the_limit_is_refused_unread(api):
    response = api.generic("POST", "/api/v1/images/", b"x", CONTENT_LENGTH="300000000")
    assert response.status_code == 413
    assert "200 MB" in response.json()["file"][0]


def test_a_full_disk_asks_the_sender_to_try_again(api):
    full = OSError(errno.ENOSPC, "full")
    with mock.patch("screening.imaging.originals.store", side_effect=full):
        response = send(api)
    assert (response.status_code, response["Retry-After"]) == (503, "30")
    assert "storage is full" in response.json()["detail"]


def test_a_post_without_the_slash_is_not_turned_into_a_read(api):
    response = api.post("/api/v1/patients", ADA, format="json")
    assert response.status_code == 404
    assert "slash" in response.json()["detail"]


def test_changes_and_looks_are_audited(api, uploader):
    person = api.post("/api/v1/patients/", ADA, format="json").json()["id"]
    api.get(f"/api/v1/images/{send(api).json()['id']}/")
    api.get("/api/v1/patients/")
    actions = set(
        Entry.objects.filter(user=uploader, patient_pk=person).values_list("action", flat=True)
    )
    assert actions >= {
        "patient.added",
        "photograph.received",
        "photographs.viewed",
        "patient.viewed",
    }
