"""`sightline train-classical`."""

import numpy as np
import pytest
from click.testing import CliRunner

from analysis import pipeline
from analysis.evaluation.folders import read_folder
from analysis.training.classical.fitting import fit_logistic, fit_perceptron
from analysis.training.classical.run import train
from screening.cli import main
from tests.factories.files import retina, saved, shared


@pytest.mark.parametrize(
    "fit",
    [
        lambda rows, labels: fit_logistic(rows, labels, strength=1),
        lambda rows, labels: fit_perceptron(
            rows, labels, [8], learning_rate_init=0.02, max_iter=30
        ),
    ],
)
def test_a_fitted_network_takes_unscaled_rows(fit):
    rows = np.random.default_rng(0).normal((500, -3), (40, 0.01), (600, 2)).astype(np.float32)
    labels = (rows[:, 0] - 500) / 40 > (rows[:, 1] + 3) / 0.01
    assert np.mean(fit(rows, labels).probabilities(rows).argmax(axis=1) == labels) > 0.97


def test_a_folder_without_tracings_says_what_is_missing(tmp_path):
    (tmp_path / "labels.csv").write_text("file,dr_grade\na.jpg,0\n")
    arguments = ["train-classical", str(tmp_path), "--out", str(tmp_path / "weights.npz")]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert "masks/vessels/" in result.stderr
    assert not (tmp_path / "weights.npz").exists()


@pytest.mark.filterwarnings("ignore:Got `batch_size`")
def test_a_few_photographs_give_weights_that_find_the_disc(tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.training.classical.lesions._TRACED_COPIES", 1)
    graded = read_folder(shared("idrid"), "train")
    traced = read_folder(shared("idrid-lesions"), "train")
    examples = [
        *read_folder(shared("vessels"), "train")[:1],
        *[e for e in traced if e.path.stem in ("IDRiD_03", "IDRiD_13", "IDRiD_14")],
        *(e for grade in (0, 4) for e in [e for e in graded if e.dr_grade == grade][:3]),
    ]
    weights, _ = train(examples, jobs=1)
    weights.save(tmp_path / "weights.npz")
    model = tmp_path / "weights.npz"
    disc = pipeline.analyse(saved(retina(), "BMP"), engine="classical", model=model).disc
    assert (disc.x, disc.y) == pytest.approx((112, 322), abs=40)
