"""A model file is whole, or it is refused."""

import zipfile
from dataclasses import replace

import pytest

from analysis import pipeline
from analysis.learned.model import Calibration, Model, fingerprint

CALIBRATION = Calibration([[1, 0, 0, 0, 0, 0]] * 4, [0.2, 0.5, 0.5, 0.5], 0.5, [128] * 6)
MODEL = Model(bytes(range(256)) * 40, CALIBRATION, frozenset({fingerprint("P1")}))


@pytest.fixture
def file(tmp_path):
    MODEL.save(tmp_path / "model.zip")
    return tmp_path / "model.zip"


def test_a_saved_model_opens_whole(file):
    opened = Model.open(file)
    assert opened == MODEL
    assert opened.has_seen("P1")
    assert not opened.has_seen("P2")


def test_another_threshold_is_another_version():
    assert (
        replace(MODEL, calibration=replace(CALIBRATION, most_unusable=0.6)).version != MODEL.version
    )


def flip_a_bit(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)


def edit_a_threshold(file):
    with zipfile.ZipFile(file) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("network.onnx", entries["network.onnx"])
        archive.writestr("model.json", entries["model.json"].replace(b"0.2", b"0.9"))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.unlink(), "is missing"),
        (lambda file: file.write_bytes(file.read_bytes()[:5000]), "damaged"),
        (flip_a_bit, "damaged"),
        (edit_a_threshold, "do not match"),
        (lambda file: None, "network cannot be started"),
    ],
)
def test_a_bad_model_stops_the_engine_and_names_the_cause(file, damage, cause):
    damage(file)
    with pytest.raises(pipeline.EngineError, match=cause):
        pipeline.check("learned", file)
