"""The shipped model on real photographs from the validation part, and on altered ones."""

from functools import cache
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from sklearn.datasets import load_sample_image

from analysis import overlays, pipeline
from analysis.evaluation.folders import read_folder
from analysis.field_of_view import find_field_of_view
from analysis.learned.layout import FINDINGS, square_of
from analysis.learned.model import loaded
from analysis.result import MAP_THRESHOLD, Modality, QualityProblem, Verdict
from analysis.training.samples import held_out
from tests.factories.files import shared


def first(folder, count, wanted):
    examples = read_folder(shared(folder), split="train")
    return [example for example in examples if held_out(example) and wanted(example)][:count]


@cache
def result_of(path):
    return pipeline.analyse(path)


def analysed(picture):
    file = BytesIO()
    picture.save(file, "JPEG", quality=95)
    return pipeline.analyse(file.getvalue())


@pytest.fixture(scope="module")
def healthy():
    return Image.open(shared("vessels/images/hrf_01_h.jpg"))


@pytest.fixture(scope="module")
def severe():
    return first("idrid", 6, lambda example: example.dr_grade >= 3)


def test_it_is_the_default_and_passes_most_healthy_eyes():
    examples = first("deepdrid", 15, lambda example: example.dr_grade == 0)
    results = [result_of(example.path) for example in examples]
    normal = [result for result in results if result.verdict is Verdict.NORMAL]
    assert len(normal) >= 10
    for result in normal:
        assert (result.engine, result.dr_grade) == ("learned", 0)
        assert result.reasons == ("no retinopathy seen",)
        assert not any(lesions.count for lesions in result.lesions.values())


def test_a_very_sharp_healthy_eye_is_normal(healthy):
    assert analysed(healthy).verdict is Verdict.NORMAL


def test_severe_disease_is_referable_with_lesions_to_show_for_it(severe):
    for example in severe:
        result = result_of(example.path)
        assert (result.verdict, result.referable) == (Verdict.ABNORMAL, True)
        assert sum(lesions.count for lesions in result.lesions.values()) >= 3
        assert result.retinopathy_score >= result.referable_score > 0.5


def test_the_landmarks_and_the_eye_are_where_people_marked_them(severe):
    for example in severe:
        result = result_of(example.path)
        for found, marked in ((result.disc, example.disc), (result.fovea, example.fovea)):
            assert np.hypot(found.x - marked.x, found.y - marked.y) < result.disc.radius
        assert result.eye == example.eye


def test_a_mirror_swaps_the_eye_and_keeps_the_verdict(severe):
    result, mirrored = (
        result_of(severe[0].path),
        analysed(ImageOps.mirror(Image.open(severe[0].path))),
    )
    assert {result.eye, mirrored.eye} == {"L", "R"}
    assert mirrored.verdict == result.verdict
    assert result.width - mirrored.disc.x == pytest.approx(
        result.disc.x, abs=result.disc.radius / 3
    )


@pytest.mark.parametrize(
    ("folder", "kind", "least"),
    [
        ("idrid-lesions", "hard_exudates", 0.6),
        ("idrid-lesions", "haemorrhages", 0.35),
        ("vessels", "vessels", 0.65),
    ],
)
def test_the_maps_lie_on_the_tracings_at_the_original_size(folder, kind, least):
    shared_pixels = all_pixels = 0
    for example in first(folder, 3, lambda example: kind in example.masks):
        found = overlays.probability_map(result_of(example.path), kind) >= MAP_THRESHOLD
        traced = example.mask(kind)
        shared_pixels += np.count_nonzero(found & traced)
        all_pixels += np.count_nonzero(found) + np.count_nonzero(traced)
    assert 2 * shared_pixels / all_pixels > least


def half_black(picture):
    picture = picture.copy()
    picture.paste((6, 3, 2), (0, 0, picture.width, picture.height // 2))
    return picture


def macula_in_shadow(picture):
    """As through a small pupil. Too little is dark for the rule about a share of the field."""
    blot = Image.new("L", picture.size)
    middle = picture.width // 2, picture.height // 2
    ImageDraw.Draw(blot).circle(middle, picture.width // 5, fill=245)
    shade = Image.new("RGB", picture.size, (30, 22, 20))
    return Image.composite(shade, picture, blot.filter(ImageFilter.GaussianBlur(50)))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda picture: picture.filter(ImageFilter.GaussianBlur(14)), QualityProblem.BLURRED),
        (lambda picture: ImageEnhance.Brightness(picture).enhance(0.1), QualityProblem.DARK),
        (lambda picture: picture.resize((150, 100)), QualityProblem.TOO_SMALL),
        (half_black, None),
        (macula_in_shadow, QualityProblem.SHADOW),
    ],
)
def test_a_spoiled_healthy_eye_is_unknown_but_still_scored(healthy, spoil, cause):
    result = analysed(spoil(healthy))
    assert (result.verdict, result.modality, result.dr_grade) == (
        Verdict.UNKNOWN,
        Modality.COLOUR,
        None,
    )
    assert cause in (*result.quality_problems, None)
    assert result.quality_problems[0].advice in result.reasons
    assert result.quality_score < 0.5
    assert None not in (result.referable_score, result.proliferative_score)


def test_disease_that_shows_through_a_shadow_is_abnormal(severe):
    for example in severe:
        result = analysed(half_black(Image.open(example.path)))
        assert QualityProblem.SHADOW in result.quality_problems
        assert (result.verdict, result.referable) == (Verdict.ABNORMAL, True)


@pytest.mark.parametrize("name", ["china.jpg", "flower.jpg"])
def test_another_kind_of_picture_is_not_graded(name):
    result = analysed(Image.fromarray(load_sample_image(name)))
    assert (result.verdict, result.modality, result.dr_grade) == (
        Verdict.UNKNOWN,
        Modality.OTHER,
        None,
    )


def test_the_network_answers_a_mirrored_square_exactly_in_mirror(severe):
    photograph = pipeline.load(severe[0].path)
    square = square_of(photograph, find_field_of_view(photograph.pixels))
    _, network = loaded(None)
    plain, mirrored = network(square), network(np.ascontiguousarray(square[:, ::-1]))
    assert np.array_equal(plain.maps, mirrored.maps[..., ::-1])
    assert np.array_equal(plain.landmarks, mirrored.landmarks[..., ::-1])
    changed = np.array(FINDINGS)[plain.findings != mirrored.findings]
    assert changed.tolist() == ["right_eye"]
