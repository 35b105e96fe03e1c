"""The vessel analysis that wraps every engine."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.field_of_view import FieldOfView, find_field_of_view
from analysis.reading import Photograph
from analysis.result import Analysis, Modality, Verdict
from analysis.signs import not_a_retina
from analysis.vasculature import angiogram, modality, new_vessels
from analysis.vasculature.catalogue import reference, segmenter
from analysis.vasculature.features import features_of, standard_mask
from analysis.vasculature.proliferation import ShapeModel
from analysis.vasculature.wavelet import boundary_of
from analysis.vasculature.windows import GRID, window_features

ENGINE = "vessels"  # named in results that no grading engine had a part in
VERSION = "1"

_ANGIOGRAM = "fluorescein angiogram: measured, but only a person can grade it"
_MONOCHROME = "not in colour: only a person can grade a red-free or greyscale picture"


def analyse_with_vessels(photograph: Photograph, grade: Callable[[], Analysis]) -> Analysis:
    """Grade a colour photograph with `grade`, keep anything else from it, and measure vessels."""
    if photograph.tags.fluorescein or modality.is_monochrome(photograph.pixels):
        return _without_grading(photograph)
    return measure_vessels(grade())


def measure_vessels(analysis: Analysis, leaks: NDArray[np.float32] | None = None) -> Analysis:
    """The analysis with the features of its vessel map, and the places that look like tangles.

    `leaks` is an angiogram's log odds of leakage in each window, which are marked too.
    """
    if "vessels" not in analysis.maps or analysis.field_of_view is None:
        return analysis
    maps = dict(analysis.maps)
    sighting = maps.pop("new_vessels", None)
    mask = standard_mask(maps["vessels"])
    boundary = boundary_of(mask)
    measured = replace(analysis, features=features_of(mask, boundary), maps=maps)
    known = reference().get(segmenter(analysis.engine, analysis.modality))
    if known is None or (measured.features is None and sighting is None):
        return measured
    tangle = new_vessels.TangleModel(**known["tangle"]).tangle(window_features(mask, boundary))
    if sighting is not None:
        tangle = new_vessels.with_sighting(tangle, sighting, analysis.proliferative_score or 0)
    if leaks is not None:
        tangle = np.maximum(tangle, leaks, dtype=np.float32)
    if analysis.verdict is Verdict.NORMAL:  # a mark would contradict "no retinopathy seen"
        tangle = np.minimum(tangle, np.float32(-0.1))
    return replace(
        measured,
        proliferative_score=_proliferative_score(measured, known),
        new_vessel_regions=new_vessels.regions(tangle, analysis.field_of_view, analysis.disc),
        maps={**maps, "new_vessels": new_vessels.probability_map(tangle)},
    )


def _proliferative_score(analysis: Analysis, known: dict[str, Any]) -> float | None:
    score = analysis.proliferative_score
    # The vessels of a poor photograph say more about the photograph than about the eye.
    if score is None or analysis.quality_problems or not (analysis.features and "shape" in known):
        return score
    blended = ShapeModel(**known["shape"]).score(score, analysis.features)
    return min(blended, max(score, analysis.referable_score or 0))  # it is a kind of referable


def _without_grading(photograph: Photograph) -> Analysis:
    field = find_field_of_view(photograph.pixels, scale=photograph.scale)
    ungraded = not_a_retina(photograph, ENGINE, VERSION)
    other = replace(ungraded, reasons=(_MONOCHROME,), quality_score=None, field_of_view=field)
    share = 1 if photograph.tags.fluorescein else bright_line_share(photograph, field)
    if share < modality.BRIGHT_LINE_SHARE:
        return other
    dyed = replace(other, modality=Modality.ANGIOGRAM, reasons=(_ANGIOGRAM,), quality_problems=())
    if field is None:
        return dyed
    square = _square(photograph, field, angiogram.SIDE)
    segmented = replace(dyed, maps={"vessels": angiogram.segment_angiogram(*square)})
    return measure_vessels(segmented, angiogram.pooled_dye(*square, GRID))


def bright_line_share(photograph: Photograph, field: FieldOfView | None) -> float:
    """How much of the picture's vessel tree is bright; 0 if it has none."""
    if field is None:
        return 0
    return modality.bright_line_share(*_square(photograph, field, modality.SIDE)) or 0


def _square(
    photograph: Photograph, field: FieldOfView, side: int
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """The field's green channel, and which of its pixels are retina."""
    green = field.crop(cv2.extractChannel(photograph.pixels, 1), side, scale=photograph.scale)
    return green, field.mask(photograph.width, photograph.height, side)
