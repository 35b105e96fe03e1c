"""A backup restores to exactly what was there, or is refused."""

import json
import subprocess
import threading
from unittest import mock

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, connection, transaction

from screening.audit import chain
from screening.audit.models import Entry
from screening.imaging.models import Photograph
from screening.operations.archive import tables
from screening.operations.models import Run
from screening.patients.models import Patient
from screening.processing.models import BatchFile
from tests.factories.intake import PatientFactory, stored_photograph
from tests.factories.operations import every_row, sightline, start_afresh

pytestmark = pytest.mark.usefixtures("restoring")
AWKWARD = 'O\'Brien \\N \t "ñ" 李\r\n\u2028'


@pytest.fixture
def backup(site, tmp_path):
    stored_photograph(state="failed")
    sightline("backup", tmp_path / "backup")
    return tmp_path / "backup"


def meanwhile(work):
    """On a connection of its own, as the running service would."""
    thread = threading.Thread(target=lambda: (work(), connection.close()))
    thread.start()
    thread.join(20)
    assert not thread.is_alive()


def test_everything_comes_back_on_a_new_machine(rows, settings, tmp_path):
    PatientFactory(address=AWKWARD)
    erased = PatientFactory()
    number = erased.pk
    erased.delete()
    before = every_row()
    sightline("backup", tmp_path / "backup")
    subprocess.run(
        ["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=tmp_path / "backup", check=True
    )

    start_afresh(settings, tmp_path / "new")
    assert "Restored" in sightline("restore", tmp_path / "backup")

    after = every_row()
    assert after["audit_entry"].pop()["action"] == "programme.restored"
    assert after == before
    assert "Clean" in sightline("verify", "--grace", 0)
    assert (tmp_path / "new" / "secret-key").read_text() == settings.SECRET_KEY
    assert Patient.objects.filter(created_at=before["patients_patient"][0]["created_at"]).exists()
    assert PatientFactory().pk > number
    with pytest.raises(IntegrityError), transaction.atomic():
        Entry.objects.all().delete()


def test_work_goes_on_during_a_backup_and_none_of_it_is_half_there(backup, tmp_path):
    def dump(model, file):
        if model is Photograph:  # between the audit log and the people, in alphabetical order
            meanwhile(lambda: stored_photograph(seed=7))
        return real(model, file)

    real = tables.dump
    with mock.patch.object(tables, "dump", dump):
        sightline("backup", tmp_path / "second")
    counts = json.loads((tmp_path / "second" / "manifest.json").read_text())["tables"]
    assert Photograph.objects.count() == 2
    assert (counts["imaging_photograph"]["rows"], counts["patients_visit"]["rows"]) == (1, 1)


def test_a_file_rightly_deleted_during_a_backup_is_no_loss(rows, tmp_path):
    def dump(model, file):
        if model is BatchFile:
            meanwhile(lambda: BatchFile.objects.update(staged=""))
        return real(model, file)

    real = tables.dump
    default_storage.delete("staged.jpg")
    with mock.patch.object(tables, "dump", dump):
        sightline("backup", tmp_path / "backup")
    assert Run.objects.get().faults == 0


def test_a_backup_of_a_damaged_programme_is_made_and_says_so(backup, tmp_path):
    default_storage.save(str(Photograph.objects.get().original), ContentFile(b"rot"))
    assert "already missing or damaged" in sightline("backup", tmp_path / "second", fails=True)
    assert "The backup is whole" in sightline("restore", "--check", tmp_path / "second")
    assert Run.objects.last().faults == 1


def test_a_later_backup_shares_sound_files_and_replaces_rotten_ones(backup, tmp_path):
    name = f"files/{Photograph.objects.get().original}"
    sightline("backup", tmp_path / "second", "--link-to", backup)
    assert (tmp_path / "second" / name).samefile(backup / name)
    (backup / name).write_bytes(b"rot")
    sightline("backup", tmp_path / "third", "--link-to", backup)
    assert len((tmp_path / "third" / name).read_bytes()) == Photograph.objects.get().size


def test_any_damage_is_found_before_anything_is_written(backup, settings, tmp_path):
    original = f"files/{Photograph.objects.get().original}"
    start_afresh(settings, tmp_path / "new")
    for name in (original, "tables/patients_patient.jsonl.gz", "SHA256SUMS", "manifest.json"):
        sound = (backup / name).read_bytes()
        (backup / name).write_bytes(sound.replace(b'"rows": 1', b'"rows": 2') + b" ")
        assert "damaged" in sightline("restore", backup, fails=True)
        (backup / name).unlink()
        assert name in sightline("restore", backup, fails=True)
        (backup / name).write_bytes(sound)
    assert not Patient.objects.exists()
    assert not list(settings.MEDIA_ROOT.iterdir())


def test_nothing_is_overwritten(backup, settings, tmp_path):
    assert "not empty" in sightline("backup", backup, fails=True)
    assert "a programme here already" in sightline("restore", backup, fails=True)
    start_afresh(settings, tmp_path / "new")
    default_storage.save(chain.HEAD_FILE, ContentFile(b"another programme's"))
    assert "holds other files" in sightline("restore", backup, fails=True)


def test_a_restore_that_broke_off_left_no_rows_and_can_be_run_again(backup, settings, tmp_path):
    def load(model, *more):
        if model._meta.db_table == "patients_visit":
            raise OSError("The disk went away")
        real(model, *more)

    real = tables.load
    start_afresh(settings, tmp_path / "new")
    with mock.patch.object(tables, "load", load):
        assert "went away" in sightline("restore", backup, fails=True)
    assert not Patient.objects.exists()
    sightline("restore", backup)
    assert "Clean: 1 files" in sightline("verify")


def test_a_key_from_the_environment_stays_out_of_the_backup(site, settings, tmp_path):
    PatientFactory()
    settings.SECRET_KEY = "from the environment"
    assert "Keep that too" in sightline("backup", tmp_path / "backup")
    assert not (tmp_path / "backup" / "secret-key").exists()
    start_afresh(settings, tmp_path / "new")
    assert "Set SIGHTLINE_SECRET_KEY" in sightline("restore", tmp_path / "backup", fails=True)


def test_an_empty_programme_is_taken_for_the_wrong_folder(site, tmp_path):
    assert "same SIGHTLINE_DATA" in sightline("backup", tmp_path / "backup", fails=True)
