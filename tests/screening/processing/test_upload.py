import errno
from datetime import timedelta
from unittest import mock

import pytest
from botocore.exceptions import ClientError
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from screening.imaging import originals
from screening.imaging.models import Photograph
from screening.processing.models import Job
from tests.factories.intake import (
    CameraFactory,
    PatientFactory,
    VisitFactory,
    arrive,
    dicom_bytes,
    held_for,
    retina_bytes,
    work,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def visit(site):
    return VisitFactory(
        patient__identifier="4411", patient__family_name="Rao", patient__given_name="Ada"
    )


@pytest.fixture
def post(client_for, uploader, visit):
    client, url = client_for(uploader), reverse("processing:upload", args=[visit.pk])
    return lambda content, name="a.jpg", **said: client.post(
        url, {"file": SimpleUploadedFile(name, content), **said}
    )


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_an_upload_is_stored_and_queued_before_it_is_acknowledged(post, visit, format):
    content, camera = retina_bytes(format=format), CameraFactory()
    assert post(content, eye="L", field="disc", camera=camera.pk).status_code == 201
    photograph = visit.photographs.get()
    assert originals.read(photograph) == content
    assert (photograph.eye, photograph.field, photograph.camera) == ("L", "disc", camera)
    assert (photograph.format, photograph.status, Job.objects.count()) == (format, "queued", 1)


def test_the_same_file_again_makes_no_second_copy(post):
    first, second = (post(retina_bytes(), name, eye="R").json() for name in ("a.jpg", "b.jpg"))
    assert second == {"id": first["id"], "note": "already stored on this visit"}
    assert Photograph.objects.count() == Job.objects.count() == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (retina_bytes()[:4000], "truncated"),
        (b"text", "not a JPEG"),
        (b"%PDF-1", "PDF"),
    ],
    ids=["empty", "truncated", "text", "pdf"],
)
def test_a_bad_file_is_refused_with_its_cause(post, content, cause):
    response = post(content, eye="R")
    assert response.status_code == 422
    assert cause in response.json()["error"]
    assert not Photograph.objects.exists()


def test_a_large_file_is_judged_by_its_first_bytes_only_if_it_is_no_picture(post):
    assert "not a JPEG" in post(b"x" * 11_000_000).json()["error"]
    assert post(retina_bytes(size=(2400, 1800), format="BMP")).status_code == 201


@pytest.mark.parametrize(
    "full",
    [OSError(errno.ENOSPC, "full"), ClientError({"Error": {"Code": "QuotaExceeded"}}, "Put")],
)
def test_full_storage_refuses_and_the_retry_succeeds(post, full):
    with mock.patch("os.fsync", side_effect=full):
        response = post(retina_bytes(), eye="R")
    assert (response.status_code, Photograph.objects.count()) == (507, 0)
    assert "storage is full" in response.json()["error"]
    assert post(retina_bytes(), eye="R").status_code == 201
    assert default_storage.exists(Photograph.objects.get().original.name)


def test_a_silent_broker_fails_no_upload(visit, django_capture_on_commit_callbacks):
    with (
        mock.patch("celery.Celery.send_task", side_effect=ConnectionError) as send,
        django_capture_on_commit_callbacks(execute=True),
    ):
        arrive(visit=visit)
    assert send.called and work() == 1


def test_eye_and_field_come_from_the_name_or_stay_unknown(visit):
    named, silent = arrive(1, "x_OS_disc.jpg", eye="", visit=visit), arrive(2, eye="", visit=visit)
    assert (named.eye, named.field, held_for(named)) == ("L", "disc", set())
    assert (silent.eye, held_for(silent)) == ("", {"eye_unknown"})


@pytest.mark.parametrize(
    ("tags", "reasons"),
    [
        ({"PatientID": "4411", "PatientName": "RAO^ADA", "PatientBirthDate": "19600314"}, set()),
        ({"PatientName": "Ada^Ráo"}, set()),
        ({"PatientName": "Rao^A"}, set()),
        ({"PatientName": "Rao^Ben"}, {"identity_mismatch"}),
        ({"PatientName": "Ng^Ada"}, {"identity_mismatch"}),
        ({"PatientBirthDate": "19600315"}, {"identity_mismatch"}),
        ({"PatientID": "04411"}, {"identity_mismatch"}),
        ({"ImageLaterality": "L"}, {"eye_mismatch"}),
    ],
)
def test_tags_that_disagree_with_the_register_hold_it(visit, tags, reasons):
    content = dicom_bytes(SpecificCharacterSet="ISO_IR 192", **tags)
    assert held_for(arrive(content, visit=visit)) == reasons


def test_a_file_named_for_someone_else_is_held(visit):
    PatientFactory(identifier="5522")
    PatientFactory(identifier="1")
    assert held_for(arrive(1, "5522_OD.jpg", visit=visit)) == {"identity_mismatch"}
    assert held_for(arrive(2, "1.jpg", visit=visit)) == set()
    assert held_for(arrive(3, "4411_OD.jpg", visit=visit)) == set()


def test_an_unknown_id_is_held_and_still_analysed(site):
    photograph = arrive(source="api", identifier="nobody")
    work(verdict="abnormal")
    assert held_for(photograph) == {"unknown_id"}
    assert (photograph.visit, photograph.analysis.verdict) == (None, "abnormal")


def test_sending_it_again_once_the_person_is_registered_ends_the_hold(site):
    first = arrive(source="api", identifier="99")
    PatientFactory(identifier="99")
    second = arrive(source="api", identifier="99")
    work()
    assert (held_for(first), held_for(second)) == (set(), set())
    assert list(Photograph.objects.current()) == [second]


def test_an_id_of_another_site_is_unknown_here(visit, outsider):
    assert held_for(arrive(source="api", identifier="4411", user=outsider)) == {"unknown_id"}


def test_tags_outrank_a_counter_in_the_name(visit):
    content = dicom_bytes(PatientID="4411", ImageLaterality="L")
    photograph = arrive(content, "00017.dcm", source="folder", eye="")
    assert (photograph.visit, photograph.eye, held_for(photograph)) == (visit, "L", set())


def test_a_name_dates_the_visit_unless_the_clock_is_wrong(visit):
    yesterday = timezone.localdate() - timedelta(1)
    dated = arrive(1, f"4411_{yesterday:%Y%m%d}_OD.jpg", source="folder", eye="")
    reset = arrive(2, "4411_20000101_OS.jpg", source="folder", eye="")
    assert (dated.visit.date, held_for(dated)) == (yesterday, set())
    assert (reset.visit, held_for(reset)) == (visit, {"date_doubtful"})


def test_the_same_bytes_under_two_people_hold_both(visit):
    copies = arrive(visit=visit), arrive(visit=VisitFactory())
    assert [held_for(copy) for copy in copies] == [{"duplicate"}] * 2


def test_the_same_picture_in_another_format_under_two_people_holds_both(visit):
    copies = arrive(visit=visit), arrive(retina_bytes(format="PNG"), visit=VisitFactory())
    work()
    assert [held_for(copy) for copy in copies] == [{"duplicate"}] * 2


def test_a_jpeg_and_its_dicom_twin_count_once(visit):
    arrive(visit=visit), arrive(dicom_bytes(), visit=visit)
    work()
    assert held_for(Photograph.objects.current().get()) == set()


def test_the_same_file_as_the_other_eye_is_held(visit):
    arrive(visit=visit)
    assert held_for(arrive(visit=visit, eye="L")) == {"eye_mismatch"}
