"""From a photograph to the verdict: normal, abnormal or unknown."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from analysis.classical.anatomy import Anatomy
from analysis.classical.lesions import classify, evidence, find_candidates, lesion_maps
from analysis.classical.quality import LEAST_QUALITY, Measures, score_needed
from analysis.classical.retina import SIDE, Plane, Retina
from analysis.classical.weights import Weights, load_weights
from analysis.field_of_view import FieldOfView, find_field_of_view
from analysis.reading import Photograph
from analysis.result import MAP_THRESHOLD, Analysis, Modality, QualityProblem, Verdict
from analysis.signs import circle_in_original, explained, not_a_retina, point_in_original
from analysis.wording import _

MIN_SIDE = SIDE

_LEAST_DIAMETER = 350  # pixels across the field


def check(model: Path | None = None) -> None:
    load_weights(model)


def analyse(photograph: Photograph, model: Path | None = None) -> Analysis:
    weights = load_weights(model)
    field = find_field_of_view(photograph.pixels, scale=photograph.scale)
    not_retina = replace(
        not_a_retina(photograph, "classical", weights.version), field_of_view=field
    )
    if field is None:
        return replace(not_retina, reasons=(_("no field of view found: the picture is blank"),))
    anatomy = Anatomy.of(Retina.of(photograph, field), weights)
    quality = _quality(anatomy, field)
    problems = tuple(problem for problem, score in quality.items() if score < LEAST_QUALITY)
    if QualityProblem.NOT_RETINA in problems:
        return not_retina
    seen = replace(
        not_retina,
        modality=Modality.COLOUR,
        quality_score=round(min(quality.values()), 4),
        quality_problems=problems,
        eye=anatomy.eye,
        centring=anatomy.centring,
        disc=anatomy.disc and circle_in_original(field, anatomy.disc, SIDE),
        fovea=anatomy.fovea and point_in_original(field, anatomy.fovea, SIDE),
    )
    return _graded(seen, anatomy, field, weights)


def _quality(anatomy: Anatomy, field: FieldOfView) -> dict[QualityProblem, float]:
    scores = Measures.of(anatomy).scores
    if 2 * field.radius < _LEAST_DIAMETER:
        scores[QualityProblem.TOO_SMALL] = field.radius / _LEAST_DIAMETER
    return scores


def _graded(seen: Analysis, anatomy: Anatomy, field: FieldOfView, weights: Weights) -> Analysis:
    candidates = find_candidates(anatomy)
    probabilities = classify(candidates, weights.red_lesions, weights.bright_lesions)
    clues = evidence(probabilities)[None]
    retinopathy, referable, proliferative = np.minimum.accumulate(
        [
            round(float(network.probabilities(clues)[0, 1]), 4)
            for network in (weights.retinopathy, weights.referable, weights.proliferative)
        ]
    ).tolist()
    if retinopathy >= score_needed(weights.threshold, seen.quality_score):
        verdict = Verdict.ABNORMAL
    else:
        verdict = Verdict.UNKNOWN if seen.quality_problems else Verdict.NORMAL
    maps = _agreeing(lesion_maps(anatomy.retina, candidates, probabilities), verdict)
    graded = replace(
        seen,
        verdict=verdict,
        dr_grade=_grade(verdict, maps),
        retinopathy_score=retinopathy,
        referable_score=referable,
        proliferative_score=proliferative,
        maps={"vessels": _levels(anatomy.vessels), **maps},
    )
    return explained(graded)


def _agreeing(maps: Mapping[str, Plane], verdict: Verdict) -> dict[str, NDArray[np.uint8]]:
    """Scale the maps so that an abnormal eye shows its best evidence and a normal eye none."""
    highest = max(1e-3, *(float(plane.max()) for plane in maps.values()))
    gain = 1.0
    if verdict is Verdict.ABNORMAL:
        gain = max(1.0, 0.6 / highest)
    elif verdict is Verdict.NORMAL:
        gain = min(1.0, 0.49 / highest)
    return {kind: _levels(plane * gain) for kind, plane in maps.items()}


def _levels(probability: Plane) -> NDArray[np.uint8]:
    return np.asarray(probability * 255 + 0.5, np.uint8)


def _grade(verdict: Verdict, maps: Mapping[str, NDArray[np.uint8]]) -> int | None:
    """ICDR 0 to 2. The signs of severe and proliferative disease are beyond this engine."""
    if verdict is not Verdict.ABNORMAL:
        return 0 if verdict is Verdict.NORMAL else None
    seen = {kind for kind, plane in maps.items() if plane.max() >= MAP_THRESHOLD}
    return 2 if seen - {"microaneurysms"} else 1
