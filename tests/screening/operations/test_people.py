"""Export, erasure and retention."""

import json
from datetime import timedelta
from io import BytesIO
from unittest import mock
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from screening.audit import chain
from screening.audit.models import Entry
from screening.imaging import derivatives, originals
from screening.imaging.models import Photograph
from screening.integrations.models import Turnaway
from screening.operations import stored
from screening.operations.people import erasure, retention
from screening.patients.models import Patient, Visit
from screening.patients.register.merging import merge
from screening.reports.models import Fact
from tests.factories.intake import PatientFactory, VisitFactory, arrive, stored_photograph
from tests.factories.operations import every_row, sightline
from tests.factories.reports import catch_up
from tests.factories.review import analysed_visit, grade_visit

WORDS = ("Quixote", "QX-7", "qx-8", "private remark")


@pytest.fixture
def person(rows, ophthalmologist, coordinator):
    """Graded and referred, with a merged record and a photograph that is filed under nobody."""
    arrive(50, "QX-7.jpg", identifier="qx-7", source="api")
    Turnaway.objects.create(kind="folder", name="day/QX-7_R.pdf", cause="A PDF")
    patient = PatientFactory(family_name="Quixote", identifier="QX-7", address="<b>La Mancha")
    twin = PatientFactory(family_name="Quixote", identifier="qx-8")
    visit = analysed_visit(twin, stored=True, verdict="abnormal")
    grade_visit(visit, ophthalmologist, 4, note="private remark")
    merge(patient, twin, by=coordinator)
    derivatives.picture(visit.photographs.first(), "display")
    catch_up()
    return patient


def test_the_export_holds_all_of_theirs_and_nothing_of_anyone_else(person, coordinator, client_for):
    answer = client_for(coordinator).post(reverse("operations:export_record", args=[person.pk]))
    archive = ZipFile(BytesIO(answer.getvalue()))
    record, page = json.loads(archive.read("record.json")), archive.read("record.html").decode()

    assert len(record["patients.Patient"]) == 2
    assert {"followup.Referral", "followup.Letter", "processing.Analysis"} <= record.keys()
    assert record["review.Grade"][0]["note"] == "private remark"
    assert record["audit.Entry"][-1]["action"] == "patient.exported"
    assert len(record["imaging.Photograph"]) == 5
    for row in record["imaging.Photograph"]:
        assert archive.read(row["original"]) == originals.read(Photograph.objects.get(pk=row["id"]))
    assert "&lt;b&gt;La Mancha" in page
    assert "Zanzibar" not in page + str(record)


def test_erasure_leaves_no_trace_of_them_and_everything_else_as_it_was(person, settings):
    theirs = Photograph.objects.filter(visit__patient=person)
    hashes = list(theirs.values_list("sha256", flat=True))
    before = every_row()
    assert all(word in str(before) for word in WORDS)

    sightline("erase", "qx-7", "--reason", "request", "--confirm", "QX-7")
    connection.check_constraints()
    catch_up()

    after = every_row()
    assert not [word for word in WORDS if word.lower() in str(after).lower()]
    assert not Fact.objects.filter(patient=person.pk).exists()
    assert not [p for p in settings.MEDIA_ROOT.rglob("*") if any(h in p.name for h in hashes)]
    assert after["audit_entry"][: len(before["audit_entry"])] == before["audit_entry"]
    assert after["audit_entry"][-1]["detail"]["reason"] == "request"
    kept = {table: len(after[table]) for table in ("patients_patient", "imaging_photograph")}
    assert kept == {"patients_patient": 5, "imaging_photograph": 9}
    assert (len(after["review_grade"]), len(after["followup_referral"])) == (1, 1)
    assert list(chain.faults()) == []
    assert "Clean" in sightline("verify", "--grace", 0)


def test_a_picture_that_is_also_someone_elses_stays(site):
    mine, theirs = stored_photograph(seed=1), stored_photograph(seed=1)
    identifier = mine.visit.patient.identifier
    sightline("erase", identifier, "--reason", "error", "--confirm", identifier)
    assert originals.read(theirs)


def test_files_that_an_outage_spared_are_deleted_later(site):
    identifier = stored_photograph().visit.patient.identifier
    with mock.patch.object(default_storage, "delete", side_effect=OSError):
        sightline("erase", identifier, "--reason", "error", "--confirm", identifier, fails=True)
    assert not Patient.objects.exists()
    assert list(stored.held())
    erasure.delete_files()
    assert not list(stored.held())


def test_nothing_is_erased_without_the_right_id(admin, coordinator, client_for):
    patient = PatientFactory()
    url, right = reverse("operations:erase", args=[patient.pk]), patient.identifier
    assert "Nothing was erased" in sightline("erase", right, "--reason", "request", fails=True)
    assert b"Nothing was" in client_for(admin).post(url, {"reason": "error", "typed": "x"}).content
    assert client_for(coordinator).post(url, {"reason": "error", "typed": right}).status_code == 403
    assert Patient.objects.exists()
    client_for(admin).post(url, {"reason": "error", "typed": right})
    assert not Patient.objects.exists()
    assert Entry.objects.get(action="patient.erased").user == admin


def test_retention_takes_only_those_long_gone_and_owed_nothing(ophthalmologist, admin, client_for):
    def gone(status, years):
        return PatientFactory(status=status, status_changed_at=now - timedelta(366 * years))

    now = timezone.now()
    expired = [gone("died", 9), gone("moved", 9)]
    seen_since, owed = gone("moved", 9), gone("eligible", 9)
    spared = {seen_since, owed, gone("died", 7), gone("eligible", 30), gone("excluded", 30)}
    VisitFactory(patient=seen_since)
    grade_visit(analysed_visit(owed), ophthalmologist, 4)
    Visit.objects.filter(patient=owed).update(date="2000-01-01")
    Patient.objects.filter(pk=owed.pk).update(
        status="moved", status_changed_at=now - timedelta(4000)
    )

    assert list(retention.expired(8)) == expired
    assert "--erase 2" in sightline("retention", "--years", 8)
    assert "Nothing was erased" in sightline("retention", "--years", 8, "--erase", 3, fails=True)
    assert Patient.objects.count() == 7
    client_for(admin).post(reverse("operations:retention") + "?years=8", {"count": 2})
    assert set(Patient.objects.all()) == spared
    assert Entry.objects.filter(action="patient.erased", detail__reason="retention").count() == 2
