import errno
import zipfile
from datetime import date, timedelta
from pathlib import Path
from unittest import mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from screening.imaging.models import Photograph
from screening.processing.batches import archives, background, closing, parts
from screening.processing.models import Batch, Job, Priority
from tests.factories.intake import (
    CameraFactory,
    PatientFactory,
    dicom_bytes,
    held_for,
    retina_bytes,
    zip_bytes,
)

pytestmark = pytest.mark.django_db
YESTERDAY = date.today() - timedelta(2)


class Sender:
    """Does what the page's script does."""

    def __init__(self, client, **choice):
        self.client = client
        self.urls = client.post(reverse("processing:start_batch"), choice).json()
        self.batch = Batch.objects.latest("pk")

    def files(self, files):
        for path, content in files.items():
            said = {"path": path, "stamp": "1", "file": SimpleUploadedFile("f", content)}
            response = self.client.post(self.urls["files"], said)
        return response

    def archive(self, content, stop_after=None):
        said = {"path": "day.zip", "size": len(content), "stamp": "1"}
        response = self.client.post(self.urls["archives"], said)
        plan = response.json()
        self.sent = plan.get("missing", [])[:stop_after]
        for number in self.sent:
            part = SimpleUploadedFile(
                "p", content[number * plan["partBytes"] :][: plan["partBytes"]]
            )
            response = self.client.post(plan["parts"], {"number": number, "file": part})
        background.advance(seconds=600)
        return response

    def confirm(self, **said):
        self.client.post(self.urls["page"], said)
        background.advance(seconds=600)
        self.batch.refresh_from_db()

    def correct(self, row, **said):
        said = {"identifier": row.identifier, "eye": row.eye, "keep": "on", **said}
        return self.client.post(reverse("processing:correct_batch_file", args=[row.pk]), said)

    def refusals(self):
        return {row.name: row.note for row in self.batch.files.filter(state="refused")}


@pytest.fixture
def sender(client_for, uploader, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 20_000)
    PatientFactory(identifier="0041", family_name="Rao")
    PatientFactory(identifier="0052")
    return Sender(client_for(uploader))


def filed():
    rows = Photograph.objects.values_list("visit__patient__identifier", "eye", "visit__date")
    return sorted(rows, key=str)


def leftovers(settings):
    return [path for path in (Path(settings.MEDIA_ROOT) / "batches").rglob("*") if path.is_file()]


DAY = {
    f"0041_{YESTERDAY:%Y%m%d}_101502_Color_R_001.jpg": retina_bytes(1),
    f"Rao_0041_{YESTERDAY:%Y%m%d}/left/001.jpg": retina_bytes(2),
    "0052_OD.jpg": retina_bytes(3),
    "notes.txt": b"Van was late",
    "__MACOSX/._0052_OD.jpg": b"clutter",
}


@pytest.mark.parametrize("zipped", [False, True])
def test_a_day_is_filed_only_once_confirmed(sender, settings, zipped):
    sender.archive(zip_bytes(DAY)) if zipped else sender.files(DAY)
    assert filed() == [] and list(sender.refusals()) == ["notes.txt"]
    counts = sender.client.get(sender.urls["page"]).context["counts"]
    assert (counts["waiting"], counts["people"], counts["doubted"]) == (3, 2, 0)

    sender.confirm(day=YESTERDAY - timedelta(1))
    assert filed() == [
        ("0041", "L", YESTERDAY),
        ("0041", "R", YESTERDAY),
        ("0052", "R", YESTERDAY - timedelta(1)),
    ]
    assert set(Job.objects.values_list("priority", flat=True)) == {Priority.BULK}
    assert (sender.batch.state, leftovers(settings)) == ("done", [])


def test_an_interrupted_folder_resumes_without_duplicates(sender):
    first = next(iter(DAY))
    sender.files({first: DAY[first]})
    again = Sender(sender.client)
    assert again.batch == sender.batch
    assert again.urls["received"] == [[first, len(DAY[first]), "1"]]
    again.files(DAY)
    again.confirm()
    later = Sender(sender.client)
    later.files(DAY)
    later.confirm()
    assert len(filed()) == later.batch.files.filter(state="repeat").count() == 3


def test_an_interrupted_zip_sends_only_what_is_missing(sender):
    content = zip_bytes(DAY)
    sender.archive(content, stop_after=2)
    sender.confirm()
    assert sender.batch.state == "open"
    sender.archive(content)
    assert sender.sent[0] == 2
    sender.confirm()
    assert len(filed()) == 3


@pytest.mark.parametrize("step", ["staging.add", "closing.unstage"])
def test_work_cut_short_is_finished_without_duplicates(sender, step):
    with mock.patch(f"screening.processing.batches.{step}", side_effect=OSError):
        sender.archive(zip_bytes(DAY))
        sender.confirm()
    assert sender.batch.state != "done"
    background.advance(seconds=600)
    sender.confirm()
    assert (sender.batch.state, len(filed())) == ("done", 3)


def test_a_full_disk_stops_the_batch_and_loses_nothing(sender):
    full = mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "full"))
    with full:
        assert sender.files({"0052_OD.jpg": retina_bytes()}).status_code == 507
    sender.files(DAY)
    with full:
        sender.confirm()
    assert filed() == []
    background.advance(seconds=600)
    assert len(filed()) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_a_twin_counts_once_but_a_namesake_does_not(sender, order):
    files = {
        "0041_OD.jpg": retina_bytes(1),
        "0041_OD.dcm": dicom_bytes(1, PatientID="0041"),
        "0041_OS.jpg": retina_bytes(2),
        "0041_OS.dcm": dicom_bytes(3, PatientID="0041"),
    }
    sender.files(dict(list(files.items())[::order]))
    sender.confirm()
    names = set(Photograph.objects.values_list("file_name", flat=True))
    assert names == set(files) - {"0041_OD.jpg"}


def test_doubts_are_shown_then_corrected_left_out_or_held(sender):
    sender.files(
        {name: retina_bytes(n) for n, name in enumerate(["9.jpg", "8_OD.jpg", "7_OD.jpg"])}
    )
    mended, dropped, ignored = sender.batch.files.order_by("pk")
    assert "Nobody at this site" in mended.doubt and "which eye" in mended.doubt
    assert "Ready" in sender.correct(mended, identifier="0052", eye="L", day=YESTERDAY).text
    sender.correct(dropped, keep="")
    sender.confirm()
    assert filed() == [("0052", "L", YESTERDAY), (None, "R", None)]
    ignored.refresh_from_db()
    assert held_for(ignored.photograph) == {"unknown_id"}


@pytest.mark.parametrize("believed", [False, True])
def test_an_old_date_is_held_unless_someone_vouches_for_it(sender, believed):
    sender.files({"0052_20010203_OD.jpg": retina_bytes()})
    sender.confirm(old_dates=believed)
    assert filed() == [("0052", "R", date(2001, 2, 3) if believed else timezone.localdate())]
    assert Photograph.objects.get().held is not believed


def test_choosing_a_camera_reads_the_names_by_its_pattern(sender):
    sender.files({"os-x-0052.jpg": retina_bytes()})
    camera = CameraFactory(name_pattern="{eye}-*-{id}")
    url = reverse("processing:read_batch_again", args=[sender.batch.pk])
    sender.client.post(url, {"camera": camera.pk})
    sender.confirm()
    assert filed() == [("0052", "L", timezone.localdate())]
    assert Photograph.objects.get().camera == camera


def test_a_discarded_batch_leaves_nothing(sender, settings):
    sender.files(DAY)
    sender.archive(zip_bytes(DAY), stop_after=1)
    sender.client.post(reverse("processing:discard_batch", args=[sender.batch.pk]))
    assert (Batch.objects.count(), filed(), leftovers(settings)) == (0, [], [])


def test_only_filed_batches_are_forgotten(sender):
    sender.files(DAY)
    sender.confirm()
    waiting = Sender(sender.client).batch
    Batch.objects.update(created_at=timezone.now() - timedelta(31))
    closing.forget_old()
    assert (list(Batch.objects.all()), len(filed())) == ([waiting], 3)


def test_paths_are_only_labels(sender, settings):
    sender.archive(
        zip_bytes({"../../0052_OD.jpg": retina_bytes(), "/tmp/0052_OS.jpg": retina_bytes(1)})
    )
    assert {row.path for row in sender.batch.files.all()} == {
        "day.zip/0052_OD.jpg",
        "day.zip/tmp/0052_OS.jpg",
    }
    assert not list(Path(settings.MEDIA_ROOT).parent.rglob("0052*"))


def test_one_zip_may_hold_another_and_no_more(sender):
    inner = {"0052_OD.jpg": retina_bytes(), "deep.zip": zip_bytes({"0052_OS.jpg": retina_bytes(1)})}
    sender.archive(zip_bytes({"inner.zip": zip_bytes(inner)}))
    assert "nested too deeply" in sender.refusals()["deep.zip"]
    assert sender.batch.files.get(state="waiting").path == "day.zip/inner.zip/0052_OD.jpg"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"not an archive", "not a ZIP"),
        (lambda: zip_bytes(DAY)[:30_000], "truncated"),
        (lambda: zip_bytes({}), "no files"),
        (lambda: zip_bytes({"a.tif": bytes(25_000_000)}), "too large once unpacked"),
        (lambda: zip_bytes({f"{n}.jpg": b"" for n in range(11)}), "too many files"),
    ],
)
def test_a_bad_archive_is_refused_whole(sender, settings, monkeypatch, make, cause):
    monkeypatch.setattr(archives, "MOST_ENTRIES", 10)
    assert sender.archive(make()).status_code == 422
    assert cause in sender.refusals()["day.zip"]
    assert leftovers(settings) == []


def test_inner_archives_count_towards_the_limit(sender, monkeypatch):
    monkeypatch.setattr(archives, "MOST_ENTRIES", 4)
    sender.archive(zip_bytes({f"{n}.zip": zip_bytes(dict.fromkeys("abc", b"x")) for n in range(3)}))
    assert "too many files" in sender.refusals()["day.zip"]
    assert sender.batch.files.count() == 5


def test_a_bad_entry_spares_the_rest(sender):
    content = bytearray(zip_bytes(DAY, zipfile.ZIP_STORED))
    content[5000] ^= 0xFF
    sender.archive(bytes(content))
    assert "damaged inside the ZIP" in sender.refusals()[next(iter(DAY))]
    assert sender.batch.files.filter(state="waiting").count() == 2


def test_an_entry_that_could_not_be_bounded_is_not_unpacked(sender):
    sender.archive(zip_bytes({"0052_OD.jpg": retina_bytes()}, zipfile.ZIP_BZIP2))
    assert "unusual" in sender.refusals()["0052_OD.jpg"]


def test_a_crowded_directory_is_refused_before_it_is_parsed(sender, monkeypatch):
    monkeypatch.setattr(archives, "_MOST_RECORDS", 2)
    content = zip_bytes(DAY)
    with mock.patch("zipfile.ZipInfo", side_effect=AssertionError):
        sender.archive(content)
    assert "too many files" in sender.refusals()["day.zip"]
