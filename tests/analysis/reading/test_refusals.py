"""A file that is no whole photograph is refused with its cause, before it is decoded."""

from contextlib import suppress

import numpy as np
import pytest
from PIL import Image
from pydicom import uid

from analysis.reading import MAX_BYTES, Refusal, UnreadableError, inspect, read
from analysis.reading import dicom as dicom_reader
from tests.factories.files import FORMATS, dicom, retina, saved, tiff


def claiming_size(jpeg, side):
    start = jpeg.index(b"\xff\xc0") + 5
    return jpeg[:start] + side.to_bytes(2, "big") * 2 + jpeg[start + 4 :]


def animated(pixels):
    return saved(pixels, "WEBP", save_all=True, append_images=[Image.fromarray(255 - pixels)])


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda p: b"", "empty"),
        (lambda p: b"patient_id,eye\n", "not a JPEG, PNG"),
        (lambda p: saved(p, "GIF"), "not a JPEG, PNG"),
        (lambda p: saved(p, "PDF"), "PDF"),
        (lambda p: dicom(p, SOPClassUID=uid.EncapsulatedPDFStorage), "PDF"),
        (lambda p: dicom(p, SOPClassUID=uid.OphthalmicTomographyImageStorage), "OCT"),
        (lambda p: dicom(p, Modality="OPT"), "OCT"),
        (lambda p: dicom(p, NumberOfFrames=25), "multi-frame image .25 frames"),
        (lambda p: tiff(np.stack([p, p])), "multi-frame image .2 frames"),
        (animated, "multi-frame image .2 frames"),
        (lambda p: dicom(p, syntax=uid.MPEG2MPML, frame=b"film"), "MPEG2"),
        (lambda p: claiming_size(saved(p, "JPEG"), 11_000), "121 megapixels.*120 megapixels"),
        (lambda p: claiming_size(saved(p, "JPEG"), 60_000), "120 megapixels"),
        (lambda p: dicom(p, Rows=60_000, Columns=60_000), "120 megapixels"),
    ],
)
def test_refused_by_name(make, words):
    with pytest.raises(UnreadableError, match=words):
        inspect(make(retina(64)))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("kept", [0.3, 0.9])
def test_a_truncated_file_is_refused_without_decoding(name, kept):
    file = FORMATS[name](retina(64))
    with pytest.raises(UnreadableError, match="truncated"):
        inspect(file[: int(kept * len(file))])


def test_a_file_past_the_limit(tmp_path):
    with (tmp_path / "big.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(UnreadableError, match="200 MB"):
        read(tmp_path / "big.jpg")


def test_a_deflated_file_is_measured_by_what_it_inflates_to(monkeypatch):
    monkeypatch.setattr(dicom_reader, "MAX_BYTES", 100_000)
    file = dicom(np.zeros((400, 400), np.uint8), syntax=uid.DeflatedExplicitVRLittleEndian)
    assert len(file) < 2000
    with pytest.raises(UnreadableError) as refused:
        inspect(file)
    assert refused.value.refusal is Refusal.TOO_LARGE


def test_a_frame_larger_than_its_dicom_header_says():
    frame = saved(retina(200), "JPEG2000", no_jp2=True)
    with pytest.raises(UnreadableError, match="damaged"):
        read(dicom(retina(64), syntax=uid.JPEG2000Lossless, frame=frame))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FORMATS)
def test_damage_never_gives_another_error(name):
    file, random, outcomes = FORMATS[name](retina(32)), np.random.default_rng(0), set()
    for place in range(0, min(len(file), 800), 13):
        damaged = bytearray(file)
        damaged[place] ^= int(random.integers(1, 256))
        shape = None
        with suppress(UnreadableError):
            shape = read(bytes(damaged)).pixels.shape[2:]
        outcomes.add(shape)
    assert None in outcomes
    assert outcomes <= {None, (3,)}
