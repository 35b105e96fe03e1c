"""Rebuild `vasculature/reference.json` for an engine, and for angiograms if there are any.

    python -m analysis.training.vessel_reference FOLDER... [--engine NAME]

It holds the healthy ranges, the model of a tangled window and the shape model of the proliferative
score. The tangle model learns from healthy vessel maps with and without drawn fronds; real eyes
set only the level at which it marks.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from analysis import batch, pipeline
from analysis.evaluation.folders import Example, read_folder
from analysis.result import Analysis, Modality
from analysis.training.fronds import draw_frond
from analysis.training.samples import held_out
from analysis.vasculature.catalogue import FEATURE_NAMES, REFERENCE_FILE, reference, segmenter
from analysis.vasculature.features import standard_mask
from analysis.vasculature.new_vessels import TangleModel, has_vessels, model_inputs
from analysis.vasculature.proliferation import ShapeModel
from analysis.vasculature.step import analyse_with_vessels
from analysis.vasculature.wavelet import boundary_of
from analysis.vasculature.windows import CELL, window_features

_MOST_PER_GRADE = 120  # in each folder, besides the validation part
_FRONDS_PER_EYE = 10
_ROUNDS = 4
_HARD_PER_EYE = 15
_QUIET_PERCENTILE = 95  # of healthy eyes have no window past the level
_INFLUENCES = (0.25, 0.5, 1.0)
_LEAST_GAIN = 0.01  # in ROC area: the validation part has too few proliferative eyes to show less


@dataclass(frozen=True)
class Eye:
    example: Example
    segmenter: str
    features: dict[str, float]
    engine_score: float
    windows: NDArray[np.float32]
    fronds: NDArray[np.float32]  # the features of windows centred on drawn fronds

    @classmethod
    def of(cls, example: Example, analysis: Analysis, *, engine_score: float) -> Self:
        mask = standard_mask(analysis.maps["vessels"])
        random = np.random.default_rng(crc32(example.path.name.encode()))
        roots = random.choice(np.argwhere(mask), _FRONDS_PER_EYE)
        canvas = mask.astype(np.uint8)
        for y, x in roots:
            draw_frond(canvas, x, y, random)
        drawn = canvas.view(np.bool_)
        return cls(
            example,
            segmenter(analysis.engine, analysis.modality),
            dict(analysis.features or {}),
            engine_score,
            window_features(mask, boundary_of(mask)),
            window_features(drawn, boundary_of(drawn))[tuple(roots.T // CELL)],
        )

    @property
    def healthy(self) -> bool:
        return self.example.dr_grade == 0 or self.example.columns.get("label") == "normal"

    @property
    def proliferative(self) -> bool:
        return self.example.dr_grade == 4


def fit(eyes: Sequence[Eye]) -> dict[str, Any]:
    """One segmenter's entry in the reference."""
    healthy = [eye for eye in eyes if eye.healthy]
    ranges = np.percentile(_values(healthy), [2.5, 97.5], axis=0).T
    entry = {
        "photographs": len(healthy),
        "healthy": {
            name: [float(f"{end:.4g}") for end in ends]
            for name, ends in zip(FEATURE_NAMES, ranges, strict=True)
        },
        "tangle": asdict(_fit_tangle(healthy)),
    }
    shape = fit_shape([eye for eye in eyes if eye.example.dr_grade is not None])
    return entry | {"shape": asdict(shape)} if shape else entry


def _fit_tangle(eyes: Sequence[Eye]) -> TangleModel:
    """Each round adds the healthy windows that look most like fronds, mostly those on the disc."""
    fronds = np.vstack([eye.fronds for eye in eyes])
    plain = [eye.windows[has_vessels(eye.windows)][::40] for eye in eyes]
    classifier = LogisticRegression(C=0.05, max_iter=1000)
    for _ in range(_ROUNDS):
        windows = np.vstack([fronds, *plain])
        model = TangleModel(*_linear(classifier, windows, np.arange(len(windows)) < len(fronds)), 0)
        for eye in eyes:
            hardest = np.argsort(model.tangle(eye.windows), axis=None)[-_HARD_PER_EYE:]
            plain.append(eye.windows.reshape(-1, len(FEATURE_NAMES))[hardest])
    level = np.percentile([model.tangle(eye.windows).max() for eye in eyes], _QUIET_PERCENTILE)
    return replace(model, level=round(float(level), 4))


def fit_shape(eyes: Sequence[Eye]) -> ShapeModel | None:
    """The features get influence only if they help on people that neither model was fitted to."""
    known, unseen = (
        [eye for eye in eyes if held_out(eye.example) is side] for side in (False, True)
    )
    classes, truth = (np.array([eye.proliferative for eye in part]) for part in (known, unseen))
    if len(set(classes)) < 2 or len(set(truth)) < 2:
        return None
    classifier = LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000)
    silent = ShapeModel(*_linear(classifier, _values(known), classes), influence=0)

    def area(model: ShapeModel) -> float:
        scores = [model.score(eye.engine_score, eye.features) for eye in unseen]
        return float(roc_auc_score(truth, scores))

    best = max((replace(silent, influence=influence) for influence in _INFLUENCES), key=area)
    print(
        f"Validation, {truth.sum()} proliferative of {len(truth)}: ROC area {area(silent):.3f} "
        f"by the engine alone, {area(best):.3f} with the features at influence {best.influence}."
    )
    return best if area(best) >= area(silent) + _LEAST_GAIN else silent


def _linear(
    classifier: LogisticRegression, features: NDArray[np.float32], classes: NDArray[np.bool_]
) -> tuple[list[float], float]:
    """Weights and bias, fitted on standardised inputs but applying to plain ones."""
    inputs = model_inputs(features)
    mean, deviation = inputs.mean(axis=0, dtype=float), inputs.std(axis=0, dtype=float)
    classifier.fit((inputs - mean) / deviation, classes)
    weights = (classifier.coef_[0] / deviation).round(4)
    return weights.tolist(), round(float(classifier.intercept_[0] - weights @ mean), 4)


def _values(eyes: Sequence[Eye]) -> NDArray[np.float32]:
    return np.array([[eye.features[name] for name in FEATURE_NAMES] for eye in eyes], np.float32)


def measure(example: Example, engine: str) -> Eye | None:
    """None for a photograph that the engine would have retaken."""
    photograph = pipeline.load(example.path, engine=engine)
    grade = cache(partial(pipeline.grade, photograph, engine=engine))
    analysis = analyse_with_vessels(photograph, grade)
    if analysis.features is None or analysis.quality_problems:
        return None
    graded = analysis.modality is Modality.COLOUR
    return Eye.of(example, analysis, engine_score=(graded and grade().proliferative_score) or 0)


def _sample(folder: Path) -> list[Example]:
    groups = defaultdict(list)
    for example in read_folder(folder, "train"):
        groups[example.dr_grade, held_out(example)].append(example)
    return [
        example
        for group in groups.values()
        for example in group[:: (len(group) - 1) // _MOST_PER_GRADE + 1]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--engine", choices=pipeline.ENGINES, default=pipeline.DEFAULT_ENGINE)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    examples = [example for folder in arguments.folders for example in _sample(folder)]
    measured = batch.run(partial(measure, engine=arguments.engine), examples, jobs=arguments.jobs)
    groups = defaultdict(list)
    for eye in filter(None, measured):
        groups[eye.segmenter].append(eye)
    entries = reference() | {
        name: fit(eyes) for name, eyes in groups.items() if any(eye.healthy for eye in eyes)
    }
    REFERENCE_FILE.write_text(json.dumps(entries, indent=1, sort_keys=True) + "\n", "utf-8")


if __name__ == "__main__":
    main()
