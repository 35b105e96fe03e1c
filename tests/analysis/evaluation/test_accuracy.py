"""`sightline evaluate`: figures worked out by hand, and a whole run."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from analysis import overlays, pipeline
from analysis.evaluation.accuracy.cases import Case, by_eye
from analysis.evaluation.accuracy.figures import figures
from analysis.evaluation.accuracy.groups import groups
from analysis.evaluation.accuracy.stress import Trial, stress_figures
from analysis.evaluation.folders import Example
from analysis.result import Analysis, Circle, Modality, Verdict
from screening.cli import main
from tests.factories.files import retina, saved


def case(grade, verdict, score=None, *, found=None, true_disc=None, **labels):
    example = Example(Path("a.jpg"), "clinic", dr_grade=grade, **labels)
    answers = {"referable_score": score, "disc": found}
    analysis = Analysis("test", "1", 9, 9, Modality.COLOUR, Verdict(verdict), (), **answers)
    return Case(example, analysis, true_disc=true_disc)


def counts(cases):
    return {name: (found.count, found.total) for name, found in figures(cases).items()}


def test_unknown_is_wrong_for_both_but_is_not_called_normal():
    diseased = [case(1, "abnormal"), case(2, "normal"), case(3, "unknown"), case(4, "abnormal")]
    healthy = [case(0, "normal"), case(0, "unknown"), case(0, "abnormal")]
    found = counts([*diseased, *healthy, case(None, "normal")])
    assert (found["sensitivity"], found["specificity"], found["unknown"]) == (
        (2, 4),
        (1, 3),
        (2, 8),
    )
    assert (found["referable_not_normal"], found["severe_not_normal"]) == ((2, 3), (2, 2))


def test_a_missing_score_takes_the_worst_rank():
    cases = [case(0, "normal", 0.1), case(1, "abnormal", 0.9, dme_grade=2)]
    assert figures(cases)["referable_auc"].value == 1
    for grade in (0, 2):
        assert figures([*cases, case(grade, "unknown")])["referable_auc"].value == 0.5


def test_the_discs_margin_is_the_true_radius():
    answers = [Circle(9, 0, 1), Circle(11, 0, 500), None]
    cases = [case(0, "normal", found=disc, true_disc=Circle(0, 0, 10)) for disc in answers]
    assert counts(cases)["disc"] == (1, 3)


def test_vessel_pixels():
    histogram = np.zeros((2, 256), int)
    histogram[:, 127], histogram[:, 128] = (90, 2), (10, 8)
    found = figures([Case(Example(Path("a"), "f"), None, pixels={"vessels": histogram})])
    values = [found[f"vessel_{name}"].value for name in ("sensitivity", "specificity", "dice")]
    assert values == pytest.approx([0.8, 0.9, 16 / 28])


def test_the_worse_photograph_decides_an_eye():
    left = {"patient": "1", "eye": "L"}
    cases = [
        case(2, "normal", 0.4, usable=True, **left),
        case(2, "unknown", 0.3, usable=False, **left),
        case(0, "normal", 0.1, usable=True, patient="1", eye="R"),
    ]
    eyes = [(eye.verdict, eye.answer("referable_score")) for eye in by_eye(cases)]
    assert eyes == [("unknown", 0.4), ("normal", 0.1)]
    assert {group.name: len(group.cases) for group in groups(cases)} == {
        "clinic": 3,
        "clinic, good quality": 2,
        "clinic, poor quality": 1,
        "clinic, by eye": 2,
    }


def test_stress_trials():
    trials = [
        Trial("mirrored_unchanged", "a", Verdict.NORMAL, Verdict.NORMAL),
        Trial("mirrored_unchanged", "b", Verdict.UNKNOWN, Verdict.ABNORMAL),
        Trial("blurred_called_normal", "a", Verdict.NORMAL),
        Trial("glared_called_normal", "a", Verdict.ABNORMAL),
    ]
    assert [trial.failed for trial in trials] == [False, True, True, False]
    assert [found.value for found in stress_figures(trials).values()] == [0.5, 1, 0]


def test_a_whole_run(tmp_path):
    file = saved(retina(), "BMP")
    analysis = pipeline.analyse(file, engine="classical")
    tracing = saved(overlays.probability_map(analysis, "vessels") >= 128, "PNG")
    for name, contents in {"images/<b>.bmp": file, "masks/vessels/<b>.png": tracing}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(contents)
    (tmp_path / "labels.csv").write_text(
        "file,split,dr_grade,eye\n<b>.bmp,test,3,L\nlost.jpg,test,0,R\nunused.jpg,train,0,R\n"
    )
    options = ["--engine", "classical", "--out", str(tmp_path / "out"), "--json"]
    result = CliRunner().invoke(main, ["evaluate", str(tmp_path), *options], catch_exceptions=False)
    assert result.exit_code == 1
    assert "lost.jpg: the file cannot be opened" in result.stderr
    group = json.loads(result.stdout)["groups"][tmp_path.name]
    assert group["verdicts"] == {
        "grade 0": {"normal": 0, "abnormal": 0, "unknown": 1},
        "grade 3": {"normal": 1, "abnormal": 0, "unknown": 0},
    }
    assert group["figures"]["eye"]["value"] == 0.5
    assert group["figures"]["vessel_dice"]["value"] == pytest.approx(1, abs=1e-3)
    page = (tmp_path / "out" / "report.html").read_text()
    assert "&lt;b&gt;.bmp, labelled grade 3" in page
    assert "ROC curves" in page
