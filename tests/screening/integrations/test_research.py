"""The research export: what it holds, and what it must not."""

import csv
import io
import zipfile
from unittest import mock

import numpy as np
import pytest
from click.testing import CliRunner
from django.core.files.base import ContentFile
from PIL import Image, ImageDraw

from analysis.evaluation.folders import read_folder
from screening.audit.models import Entry
from screening.cli import export_research
from screening.imaging import originals
from screening.integrations.models import Pseudonym
from screening.integrations.research import pseudonyms
from screening.integrations.research.blanking import Lettered, NoField, retina_only
from screening.patients.register.merging import merge
from tests.factories.connections import camera_file
from tests.factories.files import retina
from tests.factories.intake import CameraFactory, PatientFactory, retina_bytes, retina_picture
from tests.factories.review import analysed_visit, correct_visit, grade_visit

BOTH = [("R", "macula"), ("L", "macula")]


@pytest.fixture
def graded(ophthalmologist):
    def make(patient=None, icdr=0, camera=None, **findings):
        visit = analysed_visit(patient, camera=camera, fields=BOTH, stored=True)
        grade_visit(visit, ophthalmologist, icdr, **findings)
        return visit

    return make


@pytest.fixture
def export(tmp_path_factory):
    def run(*options):
        folder = tmp_path_factory.mktemp("export")
        with mock.patch.object(export_research, "open_programme"):
            done = CliRunner().invoke(export_research.command, [str(folder), *options])
        return folder, done.output

    return run


def png(picture):
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=0)
    return buffer.getvalue()


def test_the_folder_is_one_that_evaluate_and_train_read(graded, export, ophthalmologist):
    camera = CameraFactory(name="Dr Example's van", make="Acme", model="F1")
    correct_visit(graded(icdr=1, camera=camera), ophthalmologist, 3, oedema=True)
    graded(ungradable=True)
    analysed_visit(stored=True)
    examples = read_folder(export()[0])
    assert all(example.path.is_file() for example in examples)
    assert {(e.camera, e.eye, e.dr_grade, e.dme_grade, e.usable) for e in examples} == {
        (f"camera-{camera.pk}", "R", 3, 2, None),
        (f"camera-{camera.pk}", "L", 0, 0, None),
        ("unlisted", "R", None, None, False),
        ("unlisted", "L", 0, 0, None),
    }
    assert len({(e.patient, e.split) for e in examples}) == 2
    assert "orientation_entropy" in examples[0].columns


def test_nothing_names_the_person(graded, export):
    person = PatientFactory(identifier="ZX904417", family_name="Quillfeather")
    visit = graded(person, note="Quillfeather blinked")
    exif = Image.Exif()
    exif[0x010E] = "Quillfeather"
    tagged = retina_bytes(7, exif=exif, comment="ZX904417")
    for photograph, content in zip(
        visit.photographs.all(), (tagged, camera_file(tagged, person)), strict=True
    ):
        photograph.original = originals.store(f"{photograph.pk:064}", ContentFile(content))
        photograph.file_name = "ZX904417_Quillfeather.jpg"
        photograph.save()
    files = [path for path in export()[0].rglob("*") if path.is_file()]
    everything = b"".join(path.name.encode() + path.read_bytes() for path in files)
    assert len(files) == 4
    for secret in ("ZX904417", "Quillfeather", "1960", str(visit.date), "Exif"):
        assert secret.encode() not in everything
    assert Entry.objects.filter(action="photographs.exported", patient_pk=person.pk).exists()


@pytest.mark.parametrize(
    ("bar", "ink"), [("black", "white"), ("black", "yellow"), ("white", "black")]
)
def test_text_in_a_corner_or_in_a_bar_across_the_circle_is_removed(bar, ink):
    picture = retina_picture()
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, 640, 60), bar)
    pen.text((240, 32), "QUILL 904417", ink, font_size=22)
    pen.text((4, 440), "14/03/1960", "yellow", font_size=22)
    kept = np.asarray(Image.open(io.BytesIO(retina_only(png(picture))))).astype(int)
    assert kept[:56].max() < 12 and kept[436:, :130].max() < 12
    assert np.abs(kept - np.asarray(picture))[80:400, 200:440].mean() < 2


@pytest.mark.parametrize("ink", ["white", "yellow", "lime", "black"])
def test_a_picture_with_a_name_on_the_retina_is_left_out(ink):
    picture = Image.fromarray(retina())
    assert retina_only(png(picture))
    ImageDraw.Draw(picture).text((200, 150), "QUILL 904417", ink, font_size=22)
    with pytest.raises(Lettered):
        retina_only(png(picture))


def test_a_picture_with_no_rim_is_left_out_and_counted(graded, export):
    rimless = png(retina_picture().crop((200, 120, 440, 360)))
    with pytest.raises(NoField):
        retina_only(rimless)
    graded().photographs.filter(eye="R").update(
        original=originals.store("0" * 64, ContentFile(rimless))
    )
    folder, said = export()
    assert [example.eye for example in read_folder(folder)] == ["L"]
    assert "Left out 1: the edge of the field" in said


def test_pseudonyms_and_splits_outlast_exports_and_merges(graded, export, coordinator):
    kept, retired = graded().patient, graded().patient
    pseudonyms.aliases([kept.pk]), pseudonyms.aliases([retired.pk])
    Pseudonym.objects.filter(patient=kept).update(split="test")
    Pseudonym.objects.filter(patient=retired).update(split="train")
    first, second = ((export()[0] / "labels.csv").read_text() for _ in range(2))
    assert first == second
    trained_on = retired.pseudonyms.get().code
    merge(kept, retired, by=coordinator)
    assert list(pseudonyms.people_behind([trained_on])) == [kept.pk]
    assert {example.split for example in read_folder(export()[0])} == {"train"}


def test_a_download_holds_only_the_users_own_sites(
    graded, other_site, outsider, uploader, client_for, ophthalmologist
):
    ophthalmologist.sites.add(other_site)
    graded(icdr=1), graded(PatientFactory(site=other_site), icdr=4)
    response = client_for(outsider).post("/research-export/")
    with zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))) as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("labels.csv").decode())))
        assert archive.testzip() is None
        assert len(archive.namelist()) == 4
    assert [row["dr_grade"] for row in rows] == ["4", "0"]
    assert client_for(uploader).post("/research-export/").status_code == 403


def test_the_command_overwrites_nothing_and_says_when_nothing_matches(graded, export, tmp_path):
    graded()
    assert "No photograph" in export("--to", "2001-01-01")[1]
    assert "No site" in export("--site", "nowhere")[1]
    (tmp_path / "labels.csv").touch()
    assert "not empty" in CliRunner().invoke(export_research.command, [str(tmp_path)]).output
