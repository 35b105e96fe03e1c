"""`sightline analyse`, as its users call it."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from analysis import pipeline
from analysis.overlays import MAP_NAMES
from screening.cli import main
from tests.factories.files import FORMATS, dicom, retina, saved

BLANK = saved(np.zeros((30, 40, 3), np.uint8), "PNG")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, contents=BLANK):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(contents)
    return name


def analyse(*arguments):
    result = CliRunner().invoke(main, ["analyse", *arguments], catch_exceptions=False)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_the_line_and_maps_are_in_upright_original_pixels():
    wide = np.pad(retina(), ((0, 0), (300, 20), (0, 0)))
    result, [line] = analyse(put("a.jpg", FORMATS["JPEG turned"](wide)), "--out", "out")
    assert result.exit_code == 0
    assert "1/1" in result.stderr
    assert (line["file"], line["error"], line["modality"]) == ("a.jpg", None, "colour")
    assert (line["width"], line["height"], line["eye"]) == (1024, 704, "L")
    assert (line["disc"]["x"], line["disc"]["y"]) == pytest.approx((412, 322), abs=25)
    assert len(line["features"]) == 8
    assert {Image.open(f"out/a/{name}.png").size for name in MAP_NAMES} == {(1024, 704)}
    assert Image.open("out/a/overlay.jpg").size == (1024, 704)
    vessels, green = np.asarray(Image.open("out/a/vessels.png")) >= 128, wide[..., 1]
    assert green[vessels].mean() < green[np.roll(vessels, 8, axis=0)].mean() - 3


def test_a_bad_file_gets_a_line_and_the_rest_go_on():
    result, lines = analyse(put("empty.jpg", b""), "absent.jpg", put("blank.png"))
    assert result.exit_code == 1
    assert [line["verdict"] for line in lines] == [None, None, "unknown"]
    assert "empty" in lines[0]["error"]
    assert "no such file" in lines[1]["error"]
    assert lines[0].keys() == lines[2].keys()


def test_a_fault_in_one_analysis_costs_only_that_file(monkeypatch):
    real, faults = pipeline.analyse, [ArithmeticError("odd")]

    def faulty(*arguments, **options):
        if faults:
            raise faults.pop()
        return real(*arguments, **options)

    monkeypatch.setattr(pipeline, "analyse", faulty)
    result, lines = analyse(put("a.png"), put("b.png"))
    assert (result.exit_code, [line["verdict"] for line in lines]) == (1, [None, "unknown"])


def test_colliding_stems_get_a_suffix():
    names = ["x/a.png", "y/A.jpg", "a-2.png", "...png"]
    _, lines = analyse(*map(put, names), "--out", "out")
    assert [line["out"] for line in lines] == ["out/a", "out/A-3", "out/a-2", "out/image"]
    assert len(list(Path("out").glob("*/*"))) == 4 * 7


def test_a_folder_is_searched_by_name_and_by_content():
    put("day/A.JPG"), put("day/notes.txt", b"notes"), put("day/._A.JPG", b"fork")
    put("day/later/1.2.840", dicom(np.zeros((20, 20), np.uint8)))
    assert [line["file"] for line in analyse("day")[1]] == ["day/A.JPG", "day/later/1.2.840"]


def test_a_second_run_does_not_analyse_the_first_ones_pictures():
    put("day/a.png")
    analyse("day", "--out", "day/out")
    assert [line["file"] for line in analyse("day", "--out", "day/out")[1]] == ["day/a.png"]


@pytest.mark.parametrize("engine", pipeline.ENGINES)
def test_damaged_weights_stop_everything(engine):
    result, lines = analyse(put("a.png"), "--engine", engine, "--model", put("weights", b"PK"))
    assert (result.exit_code, lines) == (1, [])
    assert "cannot load its weights" in result.stderr


def test_several_processes_keep_the_order_and_need_no_database(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGHTLINE_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    names = [put(f"{number}.png") for number in range(9, 0, -1)]
    command = [sys.executable, "-m", "screening.cli", "analyse", *names, "--jobs", "2"]
    lines = subprocess.check_output(command).splitlines()
    assert [json.loads(line)["file"] for line in lines] == names
    assert not (tmp_path / "data").exists()
