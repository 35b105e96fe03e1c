"""The watched folder, on a clock that the tests turn."""

import errno
import os
from unittest import mock

import numpy as np
import pytest
from django.utils import timezone

from screening.imaging import originals
from screening.imaging.models import Photograph
from screening.integrations.folder.watcher import KEEP, PATIENCE, SETTLE, Watcher
from screening.integrations.models import Connection, Kind, Turnaway
from screening.integrations.running import Trouble, take_turn
from screening.processing.models import Job, Priority
from tests.factories.files import dicom, retina, saved, tiff
from tests.factories.intake import CameraFactory, PatientFactory, retina_bytes, zip_bytes

JPEG = retina_bytes()


class Folder:
    def __init__(self, root):
        self.root, self.now = root, 0.0
        self.restart()

    def restart(self):
        self.watcher = Watcher(self.root, lambda: self.now)

    def put(self, name, content=JPEG):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def wait(self, seconds=SETTLE):
        self.watcher.step()
        self.now += seconds
        while self.watcher.step():
            pass


@pytest.fixture
def folder(db, tmp_path):
    PatientFactory(identifier="004711")
    return Folder(tmp_path)


def test_a_file_is_stored_once_still_and_removed_only_later(folder):
    path = folder.put("004711_left.jpeg")
    folder.wait(SETTLE / 2)
    assert not Photograph.objects.exists()
    folder.wait(SETTLE / 2)
    photograph = Photograph.objects.get()
    assert (photograph.visit.patient.identifier, photograph.eye) == ("004711", "L")
    assert (originals.read(photograph), path.exists()) == (JPEG, True)
    folder.wait(KEEP)
    assert not path.exists()


def test_a_copy_that_stalls_is_left_and_taken_when_it_is_whole(folder):
    path = folder.put("004711_R.jpg", JPEG[:9000])
    folder.wait(), folder.wait(10 * KEEP)
    assert "truncated" in Turnaway.objects.get().cause
    assert (path.exists(), Photograph.objects.exists()) == (True, False)
    path.write_bytes(JPEG)
    folder.wait()
    assert (Photograph.objects.count(), Turnaway.objects.count()) == (1, 0)


def test_a_copy_made_full_size_first_is_not_taken_half_filled(folder):
    whole = retina_bytes(format="BMP")
    path = folder.put("004711_R.bmp", whole[:400_000].ljust(len(whole), b"\0"))
    folder.wait(), folder.wait(PATIENCE / 2)
    assert not Photograph.objects.exists()
    times = path.stat()
    path.write_bytes(whole)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    folder.wait()
    assert originals.read(Photograph.objects.get()) == whole


def framed(top, bottom):
    """A retina cut flat by black bars of these heights."""
    pixels = np.pad(retina()[80:-80], ((top, bottom), (100, 100), (0, 0)))
    return np.where(pixels.max(axis=2, keepdims=True) < 20, np.uint8(0), pixels)


@pytest.mark.parametrize("save", [lambda pixels: saved(pixels, "BMP"), tiff, dicom])
@pytest.mark.parametrize("share", [0.3, 0.6, 0.85])
def test_a_copy_that_never_fills_is_never_stored(folder, save, share):
    whole = save(framed(40, 40))
    path = folder.put("004711_R.tif", whole[: int(share * len(whole))].ljust(len(whole), b"\0"))
    folder.wait(), folder.wait(PATIENCE), folder.wait(10 * KEEP)
    assert (path.exists(), Photograph.objects.exists()) == (True, False)
    assert "truncated" in Turnaway.objects.get().cause
    path.write_bytes(whole)
    folder.wait(), folder.wait(PATIENCE)
    assert (originals.read(Photograph.objects.get()), Turnaway.objects.count()) == (whole, 0)


def test_a_retina_off_centre_or_a_padded_jpeg_is_no_stalled_copy(folder):
    round_retina = retina() * (np.hypot(*np.ogrid[-352:352, -352:352]) < 330)[..., None]
    folder.put("004711_R.tif", tiff(np.pad(round_retina, ((0, 200), (100, 100), (0, 0)))))
    folder.put("004711_L.jpg", JPEG + bytes(100_000))
    folder.wait(), folder.wait(PATIENCE)
    assert (Photograph.objects.count(), Turnaway.objects.count()) == (2, 0)


def test_a_new_photograph_under_an_old_name_is_not_removed_unread(folder):
    folder.put("004711_R.jpg")
    folder.wait(), folder.wait(KEEP - 0.1)
    path = folder.put("004711_R.jpg", retina_bytes(1))
    folder.wait()
    assert (Photograph.objects.count(), path.exists()) == (2, True)


def test_a_full_disk_keeps_the_file_and_says_so(folder):
    def turn():
        folder.now += KEEP
        take_turn(Kind.FOLDER, "here", lambda _: folder.watcher.step())

    path = folder.put("004711_R.jpg")
    with mock.patch.object(originals, "store", side_effect=OSError(errno.ENOSPC, "full")):
        turn(), turn(), turn()
    assert "storage is full" in Connection.objects.get().problem
    assert (path.exists(), Photograph.objects.exists()) == (True, False)
    turn()
    assert (Connection.objects.get().problem, Photograph.objects.count()) == ("", 1)


def test_a_restart_makes_no_second_copy(folder):
    path = folder.put("004711_R.jpg")
    folder.wait(), folder.restart(), folder.wait(), folder.wait(KEEP)
    assert (Photograph.objects.count(), path.exists()) == (1, False)


def test_other_files_and_links_are_left_alone(folder, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "004711_L.jpg").write_bytes(JPEG)
    (folder.root / "004711_L.jpg").symlink_to(outside / "004711_L.jpg")
    (folder.root / "linked").symlink_to(outside)
    left = [folder.put(name) for name in ("004711_R.jpg.part", ".004711_R.jpg", ".sync/a.jpg")]
    left.append(folder.put("004711_R.xml", b"<notes/>"))
    folder.wait(), folder.wait(KEEP)
    assert all(path.exists() for path in (*left, outside / "004711_L.jpg"))
    assert (Photograph.objects.count(), Turnaway.objects.count()) == (0, 0)


def test_a_cameras_folder_gives_its_site_and_stays_when_the_persons_goes(folder, other_site):
    camera = CameraFactory(folder="van", site=other_site)
    PatientFactory(identifier="005500", site=other_site)
    theirs = folder.put(f"van/Example_005500_{timezone.localdate():%Y%m%d}/OD.jpg")
    folder.put("van/004711_R.jpg", retina_bytes(1))
    folder.wait(), folder.wait(KEEP)
    stranger, filed = Photograph.objects.order_by("stated_identifier")
    assert (filed.camera, filed.visit.patient.identifier, filed.held) == (camera, "005500", False)
    assert (stranger.visit, stranger.site, stranger.held) == (None, other_site, True)
    assert (theirs.parent.exists(), (folder.root / "van").exists()) == (False, True)


def test_a_folder_named_like_another_cameras_does_not_lead_to_its_site(folder, other_site):
    CameraFactory(folder="van", site=other_site)
    CameraFactory(folder="clinic")
    folder.put("van/clinic/004711_R.jpg")
    folder.wait()
    assert Photograph.objects.values_list("visit", "site").get() == (None, other_site.pk)


def test_a_zip_gives_each_its_own_eye_and_stays_if_any_is_refused(folder):
    good = folder.put("a.zip", zip_bytes({"004711_OD.jpg": JPEG, "004711_OS.jpg": retina_bytes(1)}))
    mixed = folder.put("b.zip", zip_bytes({"004711_OS_2.jpg": retina_bytes(2), "bad.jpg": b"x"}))
    folder.wait(), folder.wait(KEEP)
    assert list(Photograph.objects.order_by("pk").values_list("eye", flat=True)) == ["R", "L", "L"]
    assert (good.exists(), mixed.exists()) == (False, True)
    assert Turnaway.objects.get().name == "b.zip/bad.jpg"


def test_a_days_files_queue_behind_someone_at_a_camera(folder):
    for number in range(9):
        folder.put(f"00{number}123_R.jpg", retina_bytes(number, (320, 240)))
    folder.watcher.step()
    folder.put("z/004711_R.jpg")
    folder.wait()
    priorities = list(Job.objects.order_by("pk").values_list("priority", flat=True))
    assert priorities == [Priority.AT_CAMERA] + 9 * [Priority.BULK]


def test_sightlines_own_files_are_never_watched(db, settings, tmp_path):
    for root in (settings.MEDIA_ROOT / "originals", settings.DATA_DIR):
        with pytest.raises(Trouble, match="own files"):
            Watcher(root).step()
    with pytest.raises(Trouble, match="missing"):
        Watcher(tmp_path / "unmounted").step()
