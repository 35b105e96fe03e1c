"""From labelled folders to a model file: a teacher, its labels, the pupil, and calibration."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from analysis.evaluation.folders import FolderError
from analysis.learned.layout import LANDMARKS, MAPS
from analysis.learned.model import Model, fingerprint
from analysis.training import calibration
from analysis.training.export import to_onnx
from analysis.training.fitting import Course, fit
from analysis.training.network import Network
from analysis.training.pasting import stock_of
from analysis.training.samples import Sample, prepare
from analysis.training.teaching import teach
from analysis.training.views import Views

TEACHER = Course(
    "convnext_tiny.fb_in22k_ft_in1k", width=32, steps=3000, encoder_rate=1.5e-4, traced_share=0.45
)
PUPIL = Course(
    "tf_efficientnetv2_b0.in1k", width=16, steps=15000, encoder_rate=5e-4, traced_share=0.28
)


def train(
    folders: Sequence[Path],
    work: Path,
    *,
    seed: int = 0,
    effort: float = 1.0,
    jobs: int = 1,
    courses: tuple[Course, Course] = (TEACHER, PUPIL),
) -> Model:
    """Fit a model on the `train` splits. Run again with the same `work`, it carries on.

    `effort` multiplies the number of steps.
    """
    samples = prepare(folders, work / "photographs", jobs=jobs)
    fitted = [sample for sample in samples if not sample.held_out]
    validation = [sample for sample in samples if sample.held_out]
    _require_every_label(fitted)
    calibration.require_enough(validation)
    teacher, pupil = (replace(each, steps=max(1, round(each.steps * effort))) for each in courses)
    run = work / _name_of(samples, teacher, pupil, seed)
    run.mkdir(exist_ok=True)
    stock = stock_of(fitted)

    def learn(course: Course, lessons: Sequence[Sample], name: str) -> Network:
        views = Views(lessons, stock, traced_share=course.traced_share, seed=seed)
        return fit(course, views, run / f"{name}.pt", jobs=jobs)

    taught = teach(learn(teacher, fitted, "teacher"), fitted, run / "labels", jobs=jobs)
    network = run / "network.onnx"
    network.write_bytes(to_onnx(learn(pupil, taught, "pupil")))
    chosen = calibration.calibrate(calibration.read_all(network, validation, jobs=jobs))
    people = (sample.example.patient for sample in samples)
    return Model(network.read_bytes(), chosen, frozenset(map(fingerprint, filter(None, people))))


def _require_every_label(samples: Sequence[Sample]) -> None:
    """The network starts knowing nothing of eyes, so each of its outputs needs some examples."""
    lacking = [
        f"masks/{name}/" for name in MAPS if not any(name in s.example.masks for s in samples)
    ] + [
        f"{name}_x and {name}_y"
        for name in LANDMARKS
        if not any(getattr(s.example, name) for s in samples)
    ]
    if lacking:
        raise FolderError(f"No folder's train split has {', '.join(lacking)}. Add one that does.")


def _name_of(samples: Sequence[Sample], *settings: object) -> str:
    """Other photographs, labels or settings start afresh instead of resuming the wrong run."""
    labelled = [(sample.picture_file.name, dict(sample.example.columns)) for sample in samples]
    return "run-" + hashlib.sha256(repr((labelled, settings)).encode()).hexdigest()[:12]
