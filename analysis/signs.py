"""Count the lesions in an engine's maps and put them into words.

Counts, oedema risk and reasons are all read off the maps that the overlay draws, so a clinician can
check every one of them there.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from analysis.field_of_view import FieldOfView
from analysis.reading import Photograph
from analysis.result import (
    LESION_KINDS,
    MAP_THRESHOLD,
    Analysis,
    Circle,
    Lesions,
    Modality,
    Point,
    QualityProblem,
    Verdict,
)
from analysis.spots import find_spots
from analysis.wording import _

QUADRANTS = ("upper_temporal", "lower_temporal", "upper_nasal", "lower_nasal")
"""Round the fovea. The nasal side is the disc's."""

_MOST_SPOTS = 200
_USUAL_DISC = 0.075  # radius, as a share of the width of a 45° field
_GRADES = {
    0: _("no retinopathy seen"),
    1: _("mild retinopathy"),
    2: _("moderate retinopathy"),
    3: _("severe retinopathy, from the extent of the lesions"),
    4: _("the pattern of proliferative or laser-treated retinopathy: look for new vessels"),
}
_TALLIES = {
    "microaneurysms": _("microaneurysms: {}"),
    "haemorrhages": _("haemorrhages: {}"),
    "hard_exudates": _("hard exudates: {}"),
    "soft_exudates": _("cotton wool spots: {}"),
}
_BY_QUADRANT = _(
    "haemorrhages by quadrant: {} upper temporal, {} lower temporal, {} upper nasal, {} lower nasal"
)


def explained(analysis: Analysis) -> Analysis:
    """A graded analysis with its `lesions`, `oedema_risk`, `referable` and `reasons` filled in."""
    lesions = {kind: _lesions(analysis, analysis.maps[kind]) for kind in LESION_KINDS}
    gap = _exudate_gap(analysis)
    counted = replace(analysis, lesions=lesions)
    if (grade := analysis.dr_grade) is not None:
        risk = _oedema_risk(lesions["hard_exudates"], gap)
        counted = replace(counted, oedema_risk=risk, referable=grade >= 2 or bool(risk))
    return replace(counted, reasons=tuple(_reasons(counted, gap)))


def not_a_retina(photograph: Photograph, engine: str, version: str) -> Analysis:
    """The result for a picture in which an engine finds nothing to grade."""
    return Analysis(
        engine=engine,
        model_version=version,
        width=photograph.width,
        height=photograph.height,
        modality=Modality.OTHER,
        verdict=Verdict.UNKNOWN,
        reasons=(QualityProblem.NOT_RETINA.advice,),
        quality_score=0.0,
        quality_problems=(QualityProblem.NOT_RETINA,),
    )


def point_in_original(field: FieldOfView, mark: Point | Circle, side: int) -> Point:
    """A mark on a `side`-pixel square round the field, in the original's pixels."""
    return Point(*(round(float(value), 1) for value in field.to_original(mark.x, mark.y, side)))


def circle_in_original(field: FieldOfView, circle: Circle, side: int) -> Circle:
    centre = point_in_original(field, circle, side)
    return Circle(centre.x, centre.y, round(float(circle.radius) * field.pixel_size(side), 1))


def _lesions(analysis: Analysis, plane: NDArray[np.uint8]) -> Lesions:
    field, disc, fovea = analysis.field_of_view, analysis.disc, analysis.fovea
    assert field is not None
    spots = find_spots(plane, MAP_THRESHOLD)
    circles = [
        circle_in_original(field, Circle(x, y, np.sqrt(area / np.pi)), len(plane))
        for (x, y), area in zip(spots.centres, spots.areas, strict=True)
    ]
    quadrants = None
    if disc and fovea:
        quadrants = dict.fromkeys(QUADRANTS, 0)
        for spot in circles:
            nasal = (spot.x > fovea.x) == (disc.x > fovea.x)
            quadrants[QUADRANTS[2 * nasal + (spot.y > fovea.y)]] += 1
    return Lesions(len(circles), tuple(circles[:_MOST_SPOTS]), quadrants)


def _exudate_gap(analysis: Analysis) -> float | None:
    """Disc diameters from the fovea to the nearest pixel of hard exudate."""
    field, fovea, plane = analysis.field_of_view, analysis.fovea, analysis.maps["hard_exudates"]
    rows, columns = np.divmod(np.flatnonzero(plane >= MAP_THRESHOLD), len(plane))
    if not (field and fovea and len(rows)):
        return None
    x, y = field.to_square(fovea.x, fovea.y, len(plane))
    gap = np.hypot(columns - x, rows - y).min() * field.pixel_size(len(plane))
    radius = analysis.disc.radius if analysis.disc else _USUAL_DISC * 2 * field.radius
    return float(gap / (2 * radius))


def _oedema_risk(exudates: Lesions, gap: float | None) -> int | None:
    """0 without hard exudates, 2 with one within a disc diameter of the fovea, and otherwise 1."""
    if not exudates.count:
        return 0
    return None if gap is None else 2 if gap <= 1 else 1


def _reasons(analysis: Analysis, gap: float | None) -> Iterator[str]:
    if analysis.dr_grade is not None:
        yield _GRADES[analysis.dr_grade]
    if analysis.verdict is Verdict.ABNORMAL:
        if gap is not None and gap <= 1:
            yield _("hard exudates within one disc diameter of the fovea")
        elif gap is not None:
            beyond = np.ceil(10 * gap) / 10
            yield _("the nearest hard exudate is {} disc diameters from the fovea").format(beyond)
        found = {kind: each for kind, each in (analysis.lesions or {}).items() if each.count}
        for kind, lesions in found.items():
            yield _TALLIES[kind].format(lesions.count)
            if kind == "haemorrhages" and lesions.quadrants:
                yield _BY_QUADRANT.format(*lesions.quadrants.values())
        if not found:
            yield _("no single lesion is clear enough to mark: look at the whole retina")
    yield from (problem.advice for problem in analysis.quality_problems)
