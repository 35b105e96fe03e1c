"""The same photograph gives the same pixels, verdict and landmarks in every format."""

import shutil
import subprocess
from datetime import date, datetime
from functools import cache
from pathlib import Path

import numpy as np
import pydicom
import pytest
from PIL import Image, ImageOps
from pydicom import Dataset

from analysis import pipeline
from analysis.reading import UnreadableError, inspect, read
from tests.factories.files import FORMATS, LOSSLESS, LOSSY, dicom, exif, retina, saved, tiff

PYDICOM_SAMPLES = Path(pydicom.__file__).parent / "data" / "test_files"


def picture():
    return retina(200)[20:180]


@pytest.mark.parametrize("name", LOSSLESS)
def test_a_lossless_format_gives_the_very_pixels(name):
    file = LOSSLESS[name](picture())
    assert np.array_equal(read(file).pixels, picture())
    assert (inspect(file).width, inspect(file).height) == (200, 160)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_reduced_alike(name):
    photograph = read(FORMATS[name](picture()), min_side=70)
    assert (photograph.width, photograph.height, photograph.scale) == (200, 160, 2)
    expected = np.asarray(Image.fromarray(picture()).reduce(2), int)
    assert np.abs(photograph.pixels - expected).mean() < 2


@cache
def reference():
    return pipeline.analyse(saved(retina(), "BMP"))


@cache
def analysed_as(name):
    return pipeline.analyse(LOSSY[name](retina()))


@pytest.mark.parametrize("name", LOSSY)
def test_a_lossy_format_gives_the_same_score_and_landmarks(name):
    found, expected = analysed_as(name), reference()
    assert found.retinopathy_score == pytest.approx(expected.retinopathy_score, abs=0.05)
    assert found.eye == "L"
    for mark, wanted in ((found.disc, expected.disc), (found.fovea, expected.fovea)):
        assert np.hypot(mark.x - wanted.x, mark.y - wanted.y) < expected.disc.radius / 4


@pytest.mark.parametrize("name", LOSSY)
def test_a_lossy_format_gives_the_same_verdict(name):
    assert analysed_as(name).verdict == reference().verdict


def test_the_content_decides_the_format(tmp_path):
    (tmp_path / "eye.jpg").write_bytes(dicom(picture()))
    assert inspect(tmp_path / "eye.jpg").format == "DICOM"


def test_a_jpeg_and_its_dicom_twin_have_the_same_pixels():
    jpeg = saved(picture(), "JPEG", quality=95, subsampling="4:2:2")
    assert np.array_equal(read(LOSSY["DICOM JPEG in YBR"](picture())).pixels, read(jpeg).pixels)


@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_grey_is_scaled_not_clipped(white):
    ramp = np.linspace(0, white, 256).round().astype(np.uint16)[None].repeat(4, axis=0)
    assert read(tiff(ramp)).pixels[0, :, 1].tolist() == list(range(256))


def test_monochrome1_is_inverted():
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
    assert np.array_equal(read(dicom(ramp, colours="MONOCHROME1")).pixels[..., 0], 255 - ramp)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_as_a_viewer_would(orientation, tmp_path):
    path = tmp_path / "turned.jpg"
    path.write_bytes(saved(picture(), "JPEG", exif=exif(Orientation=orientation)))
    with Image.open(path) as stored:
        shown = ImageOps.exif_transpose(stored)
    photograph = read(path)
    assert np.array_equal(photograph.pixels, shown)
    assert (photograph.width, photograph.height) == shown.size


@pytest.mark.parametrize(
    "command",
    ["dcmcjpeg +e1", "dcmcjpeg +el", "dcmcjpeg +eb", "dcmcjpeg +ee", "dcmcjpls +in", "dcmcrle"],
)
def test_dicom_compressed_by_dcmtk(command, tmp_path):
    if not shutil.which(command.split()[0]):
        pytest.skip("DCMTK is not installed")
    (tmp_path / "plain").write_bytes(dicom(picture()))
    subprocess.run([*command.split(), "plain", "packed"], cwd=tmp_path, check=True)
    assert np.abs(read(tmp_path / "packed").pixels - picture().astype(int)).mean() < 3


@pytest.mark.parametrize(
    "name",
    [
        "SC_rgb_dcmtk_+eb+cr.dcm",
        "SC_rgb_dcmtk_+eb+cy+np.dcm",
        "SC_rgb_gdcm_KY.dcm",
        "SC_rgb_jls_lossy_line.dcm",
        "SC_rgb_jpeg_gdcm.dcm",
        "SC_rgb_rle_16bit.dcm",
        "SC_ybr_full_422_uncompressed.dcm",
    ],
)
def test_pydicoms_colour_bars_have_their_true_colours(name):
    red_green_blue = read(PYDICOM_SAMPLES / name).pixels[[5, 25, 45], 50]
    assert np.abs(red_green_blue - 255 * np.eye(3)).max() <= 6


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_sample_of_pydicom_is_read_or_refused():
    outcomes = {}
    for path in PYDICOM_SAMPLES.glob("*.dcm"):
        try:
            outcomes[path.name] = read(path).pixels.shape
        except UnreadableError as error:
            outcomes[path.name] = str(error)
    assert outcomes["JPGExtended.dcm"] == outcomes["JPEG2000.dcm"] == (1024, 256, 3)
    assert "CT Image" in outcomes["CT_small.dcm"]
    assert "2 frames" in outcomes["SC_rgb_rle_2frame.dcm"]


def coded(value):
    item = Dataset()
    item.CodeValue = value
    return [item]


def test_dicom_tags():
    file = dicom(
        picture(),
        PatientID="007",
        PatientName="Ng^Ana",
        PatientBirthDate="19600229",
        ImageLaterality="L",
        Laterality="R",
        StudyDate="20260301",
        AcquisitionDateTime="20260314101502",
        RelativeImagePositionCodeSequence=coded("111901"),
        ContrastBolusAgentSequence=coded("350086004"),
    )
    tags = inspect(file).tags
    assert (tags.patient_id, tags.family_name, tags.given_name) == ("007", "Ng", "Ana")
    assert tags.date_of_birth == date(1960, 2, 29)
    assert tags.taken_at == datetime(2026, 3, 14, 10, 15, 2)
    assert (tags.eye, tags.centring, tags.fluorescein) == ("L", "disc", True)
    assert "Ana" not in repr(tags)


def test_exif_tags():
    written = exif(Make="Canon", Model="Canon CR-2", DateTime="2026:03:14 10:15:02")
    tags = inspect(saved(picture(), "JPEG", exif=written)).tags
    assert (tags.camera, tags.taken_at) == ("Canon CR-2", datetime(2026, 3, 14, 10, 15, 2))
