import csv
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from analysis.evaluation.folders import Example
from analysis.evaluation.study.cases import StudyError, choose_classes
from analysis.training.fronds import draw_frond
from screening.cli.study import command
from tests.factories.vessels import grey_picture, tree


@pytest.fixture(scope="module")
def tracings(tmp_path_factory):
    """0.png to 7.png; the odd ones have fronds."""
    folder = tmp_path_factory.mktemp("tracings")
    for seed in range(8):
        canvas, random = tree(seed) // 255, np.random.default_rng(seed)
        for x, y in random.integers(250, 750, (25 * (seed % 2), 2)):
            draw_frond(canvas, x, y, random)
        cv2.imwrite(str(folder / f"{seed}.png"), canvas * np.uint8(255))
    return folder


@pytest.fixture
def study(tracings, tmp_path):
    shutil.copytree(tracings, tmp_path / "images")

    def run(labels, *options):
        (tmp_path / "labels.csv").write_text(labels)
        arguments = [str(tmp_path), "--out", str(tmp_path / "out"), "--jobs", "1", *options]
        return CliRunner().invoke(command, arguments, catch_exceptions=False)

    return run


def labels(count=8, classes=("control", "pdr")):
    return "file,label\n" + "".join(f"{n}.png,{classes[n % 2]}\n" for n in range(count))


def table(tmp_path):
    with (tmp_path / "out/features.csv").open(encoding="utf-8-sig") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def test_a_study_writes_its_report_and_features(study, tmp_path):
    cv2.imwrite(str(tmp_path / "images/blank.png"), np.zeros((300, 300), np.uint8))
    result = study(labels() + "blank.png,pdr\n<b>.png,control\n")
    assert result.exit_code == 0
    assert "8 of 10 pictures measured" in result.output
    assert "to expect on new people: 1.000" in result.output
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert report.count("<img") == 3 and "<b>" not in report
    assert "leaving one picture out" in report and "folds split by person" in report
    rows = table(tmp_path)
    assert float(rows["0.png"]["area"]) == pytest.approx((tree() > 0).sum(), rel=0.03)
    assert rows["blank.png"]["area"] == "" and "not measurable" in rows["blank.png"]["problem"]


def test_inverted_tracings_masks_and_angiograms_are_all_measured(study, tmp_path):
    (tmp_path / "masks/vessels").mkdir(parents=True)
    cv2.imwrite(str(tmp_path / "images/1.png"), 255 - tree())
    cv2.imwrite(str(tmp_path / "masks/vessels/2.png"), tree())
    cv2.imwrite(str(tmp_path / "images/3.png"), grey_picture(tree(), bright=True))
    study(labels(4))
    rows = table(tmp_path)
    assert rows["0.png"]["area"] == rows["1.png"]["area"] == rows["2.png"]["area"] != ""
    assert rows["3.png"]["vessels_from"] == "angiogram"


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (labels(classes=("pdr", "PDR")), (), "only one class"),
        (labels(4), (), "Too few images"),
        (labels(classes=("a", "b")), (), "--diseased: a, b"),
        (labels(), ("--label", "grade"), "no column 'grade'"),
    ],
)
def test_a_study_that_cannot_be_done_says_why(study, text, options, cause):
    result = study(text, *options)
    assert result.exit_code == 1 and cause in result.output


def test_a_mistyped_control_is_never_taken_for_disease():
    def diseased(*labels):
        examples = [Example(Path("a.png"), "a", columns={"label": label}) for label in labels]
        return choose_classes(examples).diseased

    assert diseased("control", "Control.", "pdr") == {"pdr"}
    assert diseased("normal", "abnormal", "not normal") == {"abnormal", "not normal"}
    for mistyped in ("contorl", "**control**"):
        with pytest.raises(StudyError, match="mistyped control"):
            diseased("control", mistyped, "pdr")


def test_constant_features_are_named(study, tmp_path):
    for number in range(6):
        cv2.imwrite(str(tmp_path / f"images/{number}.png"), tree())
    result = study(labels(6))
    assert result.exit_code == 1 and "Every feature is constant: area" in result.output
