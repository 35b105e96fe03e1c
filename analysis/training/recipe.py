"""From labelled folders to a model file."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from analysis.evaluation.folders import FolderError
from analysis.learned.layout import LANDMARKS, MAPS
from analysis.learned.model import Model, fingerprint
from analysis.training import calibration
from analysis.training.export import to_onnx
from analysis.training.fitting import Part, fit
from analysis.training.marking import mark
from analysis.training.network import Network
from analysis.training.pasting import stock_of
from analysis.training.samples import Sample, prepare
from analysis.training.tangles import fit_tangles
from analysis.training.tracing import fit_tracer
from analysis.training.views import Views

_STEPS = 8000
_TRACER_STEPS = 8000
_TANGLE_STEPS = 2400
_FIRST_PART = 1 / 3  # of the steps; then missing marks are filled in and the first layers settle


def train(folders: Sequence[Path], work: Path, *, effort: float, seed: int, jobs: int) -> Model:
    """Fit a model on the `train` splits. Run again with the same `work`, it carries on."""
    samples = prepare(folders, work / "photographs", jobs=jobs)
    fitted = [sample for sample in samples if not sample.held_out]
    validation = [sample for sample in samples if sample.held_out]
    _require_every_label(fitted)
    calibration.require_enough(validation)
    run = work / _name_of(samples, effort, seed)
    run.mkdir(exist_ok=True)
    network = run / "network.onnx"
    network.write_bytes(to_onnx(_fit_all(fitted, run, effort, seed, jobs)))
    chosen = calibration.calibrate(calibration.read_all(network, validation, jobs=jobs))
    people = (sample.example.patient for sample in samples)
    return Model(network.read_bytes(), chosen, frozenset(map(fingerprint, filter(None, people))))


def _fit_all(samples: Sequence[Sample], run: Path, effort: float, seed: int, jobs: int) -> Network:
    steps, tracer_steps, tangle_steps = (
        max(3, round(effort * each)) for each in (_STEPS, _TRACER_STEPS, _TANGLE_STEPS)
    )
    first, second = run / "first.pt", run / "second.pt"
    part = Part(steps, until=round(steps * _FIRST_PART))
    half_trained = fit(part, Views(samples, stock_of(samples), seed=seed), first, jobs=jobs)
    marked = mark(half_trained, samples, run)
    stock = stock_of(marked)
    if not second.exists():
        second.hardlink_to(first)
    part = Part(steps, until=steps)
    network = fit(part, Views(marked, stock, seed=seed), second, jobs=jobs)
    traced = [sample for sample in marked if "vessels" in sample.example.masks]
    fit_tracer(network, Views(traced, stock, seed=seed, roaming=True), tracer_steps)
    clear = [sample for sample in marked if sample.example.dr_grade in (0, 1, 2, 3)]
    fit_tangles(network, Views(clear, stock, seed=seed, fronded=True), tangle_steps)
    return network


def _require_every_label(samples: Sequence[Sample]) -> None:
    """The network starts knowing nothing of eyes, so it needs examples of all that is not drawn."""
    lacking = [
        f"masks/{name}/"
        for name in MAPS
        if name != "new_vessels" and not any(name in s.example.masks for s in samples)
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
