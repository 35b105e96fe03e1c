"""From labelled folders to a model file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from analysis.evaluation.folders import FolderError
from analysis.learned.layout import FULL_SIDE, LANDMARKS, MAPS
from analysis.learned.model import Model, fingerprint
from analysis.training import calibration
from analysis.training.export import to_onnx
from analysis.training.fitting import DEVICE, Course, fit
from analysis.training.network import Network
from analysis.training.pasting import stock_of
from analysis.training.samples import Sample, prepare
from analysis.training.teaching import mark_landmarks, teach
from analysis.training.views import Views

_BACKBONE = "tf_efficientnetv2_b0.in1k"


@dataclass(frozen=True)
class Plan:
    side: int
    pupil: Course
    """The network that ships."""
    teacher: Course | None = None
    """A larger one that first fills in the missing labels. Without it, the pupil fills in its own
    landmarks a third of the way through."""


PLANS = {
    "small": Plan(
        FULL_SIDE // 2,
        Course(_BACKBONE, width=16, steps=1400, encoder_rate=6e-4, traced_share=0.35, batch=8),
    ),
    "full": Plan(
        FULL_SIDE,
        Course(_BACKBONE, width=16, steps=15000, encoder_rate=5e-4, traced_share=0.28),
        Course(
            "convnext_tiny.fb_in22k_ft_in1k",
            width=32,
            steps=3000,
            encoder_rate=1.5e-4,
            traced_share=0.45,
        ),
    ),
}


def plan_named(name: str | None, effort: float) -> Plan:
    """One of `PLANS`, by default the one that suits this machine, with its steps times `effort`."""

    def scaled(course: Course) -> Course:
        return replace(course, steps=max(3, round(course.steps * effort)))

    plan = PLANS[name or ("full" if DEVICE.type == "cuda" else "small")]
    return Plan(plan.side, scaled(plan.pupil), plan.teacher and scaled(plan.teacher))


def train(folders: Sequence[Path], work: Path, plan: Plan, *, seed: int, jobs: int) -> Model:
    """Fit a model on the `train` splits. Run again with the same `work`, it carries on."""
    samples = prepare(folders, work / "photographs", side=plan.side, jobs=jobs)
    fitted = [sample for sample in samples if not sample.held_out]
    validation = [sample for sample in samples if sample.held_out]
    _require_every_label(fitted)
    calibration.require_enough(validation)
    run = work / _name_of(samples, plan, seed)
    run.mkdir(exist_ok=True)
    network = run / "network.onnx"
    network.write_bytes(to_onnx(_follow(plan, fitted, run, seed, jobs), plan.side))
    chosen = calibration.calibrate(calibration.read_all(network, validation, jobs=jobs))
    people = (sample.example.patient for sample in samples)
    return Model(network.read_bytes(), chosen, frozenset(map(fingerprint, filter(None, people))))


def _follow(plan: Plan, samples: Sequence[Sample], run: Path, seed: int, jobs: int) -> Network:
    stock = stock_of(samples)
    first, second = run / "first.pt", run / "second.pt"

    def learn(course: Course, lessons: Sequence[Sample], file: Path, until: int = 0) -> Network:
        views = Views(lessons, stock, side=plan.side, traced_share=course.traced_share, seed=seed)
        return fit(course, views, file, jobs=jobs, until=until)

    if plan.teacher:
        teacher = learn(plan.teacher, samples, first)
        taught = teach(teacher, samples, plan.side, run / "labels", jobs=jobs)
    else:
        early = learn(plan.pupil, samples, first, until=plan.pupil.steps // 3)
        taught = mark_landmarks(early, samples, plan.side)
        if not second.exists():
            second.hardlink_to(first)
    return learn(plan.pupil, taught, second)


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
