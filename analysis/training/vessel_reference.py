"""Rebuild `vasculature/reference.json`: healthy ranges, and the model of a tangled window.

    python -m analysis.training.vessel_reference FOLDER... [--engine NAME]

No public photograph here has its new vessels outlined. The model therefore learns from healthy
vessel maps with and without drawn fronds, and real eyes set only the level at which it marks.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from analysis import batch, pipeline
from analysis.evaluation.folders import Example, read_folder
from analysis.vasculature.catalogue import FEATURE_NAMES, REFERENCE_FILE, reference, segmenter
from analysis.vasculature.features import standard_mask
from analysis.vasculature.new_vessels import TangleModel, has_vessels, model_inputs
from analysis.vasculature.wavelet import boundary_of
from analysis.vasculature.windows import CELL, window_features

_MOST_PER_FOLDER = 250
_FRONDS_PER_EYE = 6
_QUIET_PERCENTILE = 95  # of healthy eyes have no window past the level


@dataclass(frozen=True)
class _Eye:
    segmenter: str
    features: list[float]
    windows: NDArray[np.float32]
    fronds: NDArray[np.float32]  # the features of windows centred on drawn fronds


def draw_frond(canvas: NDArray[np.uint8], x: int, y: int, random: np.random.Generator) -> None:
    """Fine vessels that wander and loop round a point of a 1024 px mask, in place."""
    reach = random.uniform(18, 45)
    for _ in range(random.integers(4, 11)):
        steps = int(reach * random.uniform(0.5, 1.4))
        turning = np.convolve(random.normal(0, 0.55, steps), np.ones(4) / 3, "same")
        headings = random.uniform(0, 2 * np.pi) + turning.cumsum()
        path = 2 * np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(axis=0)
        path += (x, y) + random.normal(0, reach / 3, 2) - path.mean(axis=0)
        cv2.polylines(canvas, [path.astype(np.int32)], False, 1, int(random.integers(2, 4)))


def fit(eyes: Sequence[_Eye]) -> dict[str, Any]:
    """One segmenter's entry in the reference."""
    ranges = np.percentile([eye.features for eye in eyes], [2.5, 97.5], axis=0).T
    plain = model_inputs(np.vstack([eye.windows[has_vessels(eye.windows)][::7] for eye in eyes]))
    inputs = np.vstack([plain, model_inputs(np.vstack([eye.fronds for eye in eyes]))])
    mean, deviation = inputs.mean(axis=0, dtype=float), inputs.std(axis=0, dtype=float)
    classifier = LogisticRegression(C=0.003, max_iter=1000)  # held tight: the fronds are drawn
    classifier.fit((inputs - mean) / deviation, np.arange(len(inputs)) >= len(plain))
    weights = classifier.coef_[0] / deviation
    bias = float(classifier.intercept_[0] - weights @ mean)
    model = TangleModel(weights.round(4).tolist(), round(bias, 4), level=0)
    level = np.percentile([model.tangle(eye.windows).max() for eye in eyes], _QUIET_PERCENTILE)
    return {
        "photographs": len(eyes),
        "healthy": {
            name: [float(f"{end:.4g}") for end in ends]
            for name, ends in zip(FEATURE_NAMES, ranges, strict=True)
        },
        "tangle": asdict(replace(model, level=round(float(level), 4))),
    }


def _measure(example: Example, engine: str) -> _Eye | None:
    analysis = pipeline.analyse(example.path, engine=engine)
    if analysis.features is None or analysis.quality_problems:
        return None
    mask = standard_mask(analysis.maps["vessels"])
    random = np.random.default_rng(crc32(example.path.name.encode()))
    roots = random.choice(np.argwhere(mask), _FRONDS_PER_EYE)
    canvas = mask.astype(np.uint8)
    for y, x in roots:
        draw_frond(canvas, x, y, random)
    drawn = canvas.view(np.bool_)
    return _Eye(
        segmenter(engine, analysis.modality),
        [analysis.features[name] for name in FEATURE_NAMES],
        window_features(mask, boundary_of(mask)),
        window_features(drawn, boundary_of(drawn))[tuple(roots.T // CELL)],
    )


def _healthy(folder: Path) -> list[Example]:
    examples = read_folder(folder, "train")
    healthy = [e for e in examples if e.dr_grade == 0 or e.columns.get("label") == "normal"]
    return healthy[:: len(healthy) // _MOST_PER_FOLDER + 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--engine", choices=pipeline.ENGINES, default=pipeline.DEFAULT_ENGINE)
    arguments = parser.parse_args()
    examples = [example for folder in arguments.folders for example in _healthy(folder)]
    groups = defaultdict(list)
    for eye in filter(None, batch.run(partial(_measure, engine=arguments.engine), examples)):
        groups[eye.segmenter].append(eye)
    entries = reference() | {name: fit(eyes) for name, eyes in groups.items()}
    REFERENCE_FILE.write_text(json.dumps(entries, indent=1, sort_keys=True) + "\n", "utf-8")


if __name__ == "__main__":
    main()
