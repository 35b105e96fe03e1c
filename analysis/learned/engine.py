"""From a photograph to the verdict: normal, abnormal or unknown."""

from dataclasses import replace
from pathlib import Path

from analysis.field_of_view import find_field_of_view
from analysis.learned import grading, quality
from analysis.learned.evidence import Evidence
from analysis.learned.layout import SIDE, square_of
from analysis.learned.looks import settled
from analysis.learned.model import loaded
from analysis.reading import Photograph
from analysis.result import Analysis, Eye, Modality, QualityProblem, Verdict
from analysis.signs import circle_in_original, explained, not_a_retina, point_in_original

MIN_SIDE = SIDE

_SURE_OF_EYE = 0.9


def check(model: Path | None = None) -> None:
    loaded(model)


def analyse(photograph: Photograph, model: Path | None = None) -> Analysis:
    weights, network = loaded(model)
    calibration = weights.calibration
    field = find_field_of_view(photograph.pixels, scale=photograph.scale)
    no_retina = not_a_retina(photograph, "learned", weights.version)
    if field is None:
        return no_retina
    square = square_of(photograph, field)
    outputs = network(square)
    evidence = settled(Evidence.of(outputs), network.other_looks(square), calibration)
    retina, shadow = quality.is_retina(evidence, square), quality.shadow_share(square)
    judged = quality.judge(evidence, 2 * field.radius, shadow, calibration.most_unusable)
    if retina and shadow > quality.MOST_SHADOW:  # beside it, even plain lesions are overlooked
        outputs = network(quality.lit_part(square))
        evidence = Evidence.of(outputs)
    scores = grading.scores_of(evidence, calibration.weights)
    scored = replace(  # even if it seems to be no retina: it may be a ruined photograph of one
        no_retina,
        retinopathy_score=round(float(scores[0]), 5),
        referable_score=round(float(scores[1]), 5),
        proliferative_score=round(float(scores[3]), 5),
    )
    if not retina:
        return scored

    grade = _trusted(grading.grade_of(scores, calibration.grade_cuts), judged, evidence)
    marks = evidence.landmarks
    seen = replace(
        scored,
        modality=Modality.COLOUR,
        verdict=Verdict.UNKNOWN if grade is None else Verdict.ABNORMAL if grade else Verdict.NORMAL,
        dr_grade=grade,
        quality_score=round(judged.score, 5),
        quality_problems=judged.problems,
        eye=_eye(evidence),
        centring=marks.centring,
        field_of_view=field,
        disc=marks.disc and circle_in_original(field, marks.disc, SIDE),
        fovea=marks.fovea and point_in_original(field, marks.fovea, SIDE),
        maps=grading.agreeing_maps(outputs.maps, grade, calibration),
    )
    return explained(seen)


def _trusted(grade: int, judged: quality.Quality, evidence: Evidence) -> int | None:
    """A poor photograph can show referable disease, but it cannot rule it out.

    Its scores understate, since part of the retina is unseen. So plain lesions are enough.
    """
    if not judged.problems:
        return grade
    if QualityProblem.NOT_RETINA in judged.problems or not grade:
        return None
    visible = evidence.shows_lesions if grade >= 2 else evidence.shows_more_than_dots
    return max(grade, 2) if visible else None


def _eye(evidence: Evidence) -> Eye | None:
    """The disc is on the nose's side of the fovea. With either hidden, the network must be sure."""
    disc, fovea = evidence.landmarks.disc, evidence.landmarks.fovea
    if disc and fovea and abs(disc.x - fovea.x) > abs(disc.y - fovea.y):
        return "R" if disc.x > fovea.x else "L"
    right = evidence.chance("right_eye")
    return "R" if right > _SURE_OF_EYE else "L" if right < 1 - _SURE_OF_EYE else None
