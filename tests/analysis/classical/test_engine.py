"""The classical engine on real photographs."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from analysis import overlays, pipeline
from analysis.classical.weights import SHIPPED, load_weights
from analysis.evaluation.accuracy.alterations import SPOILERS
from analysis.evaluation.accuracy.non_retinal import non_retinal_files
from analysis.evaluation.folders import read_folder
from analysis.field_of_view import find_field_of_view
from analysis.reading import Photograph
from analysis.result import MAP_THRESHOLD, QualityProblem, Verdict
from tests.factories.files import retina, shared


def analyse(source, **options):
    source = Photograph.from_pixels(source) if isinstance(source, np.ndarray) else source
    return pipeline.analyse(source, engine="classical", **options)


def test_a_healthy_eye_and_its_mirror_image():
    left, right = analyse(retina()), analyse(retina()[:, ::-1].copy())
    assert (left.verdict, left.dr_grade, left.eye, left.centring) == ("normal", 0, "L", "macula")
    assert not any(found.count for found in left.lesions.values())
    assert (right.verdict, right.eye) == ("normal", "R")
    assert (left.fovea.x, left.fovea.y) == pytest.approx((352, 350), abs=25)
    assert (703 - right.disc.x, right.disc.y) == pytest.approx((left.disc.x, left.disc.y), abs=8)
    json.dumps(left.line("a.jpg"), allow_nan=False)


def test_red_lesions_alone_make_an_eye_abnormal():
    blood = np.zeros((704, 704), np.float32)
    places = [(430, 300), (450, 390), (500, 340), (300, 400), (390, 420), (520, 290)]
    for number, place in enumerate(places):
        cv2.circle(blood, place, 2 + number, 1, cv2.FILLED)
    shade = 1 - cv2.GaussianBlur(blood, (0, 0), 1)[..., None] * (0.12, 0.35, 0.25)
    pale_dots = np.zeros((704, 704), np.uint8)  # the photograph's own, which pass for exudates
    for place in ((597, 544), (132, 540)):
        cv2.circle(pale_dots, place, 9, 1, cv2.FILLED)
    plain = cv2.inpaint(retina(), pale_dots, 3, cv2.INPAINT_TELEA)
    analysis = analyse((plain * shade).astype(np.uint8))
    assert (analysis.verdict, analysis.lesions["hard_exudates"].count) == ("abnormal", 0)
    spots = analysis.lesions["haemorrhages"].spots + analysis.lesions["microaneurysms"].spots
    assert sum(any(np.hypot(s.x - x, s.y - y) < 6 for s in spots) for x, y in places) >= 4


@pytest.mark.parametrize(
    ("spoiler", "problem"),
    [
        ("blurred", "blurred"),
        ("darkened", "dark"),
        ("glared", "glare"),
        ("half_shadowed", "shadow"),
    ],
)
def test_a_spoiled_photograph_is_unknown_with_the_cause(spoiler, problem):
    spoiled = SPOILERS[spoiler](retina(), find_field_of_view(retina()), np.random.default_rng(0))
    analysis = analyse(spoiled.clip(0, 255).astype(np.uint8))
    assert analysis.verdict is Verdict.UNKNOWN
    assert QualityProblem(problem).advice in analysis.reasons
    assert analysis.quality_score < 0.5


def test_other_pictures_in_a_retinas_colours_are_unknown():
    files = {name: file for name, file in non_retinal_files().items() if "orange" in name}
    assert {name: analyse(file).verdict for name, file in files.items()} == dict.fromkeys(
        files, Verdict.UNKNOWN
    )


def test_the_marks_lie_on_the_traced_lesions():
    example = read_folder(shared("idrid-lesions"), "train")[0]
    analysis = analyse(example.path)
    assert (analysis.verdict, analysis.referable) == (Verdict.ABNORMAL, True)
    for kind in ("hard_exudates", "haemorrhages"):
        marked = overlays.probability_map(analysis, kind) >= MAP_THRESHOLD
        assert example.mask(kind)[marked].mean() > 0.4


def test_landmarks_on_labelled_photographs():
    for example in read_folder(shared("idrid"), "train")[::80]:
        analysis = analyse(example.path)
        assert analysis.eye == example.eye
        for found, true in ((analysis.disc, example.disc), (analysis.fovea, example.fovea)):
            assert np.hypot(found.x - true.x, found.y - true.y) < 85  # a disc radius


def test_other_weights_are_used_and_named(tmp_path):
    replace(load_weights(), threshold=0).save(tmp_path / "eager")
    analysis = analyse(retina(), model=tmp_path / "eager")
    assert analysis.verdict is Verdict.ABNORMAL
    assert analysis.model_version != load_weights().version


def test_one_changed_byte_in_the_weights_is_noticed(tmp_path):
    contents = bytearray(SHIPPED.read_bytes())
    contents[len(contents) // 2] ^= 1
    (tmp_path / "weights").write_bytes(contents)
    with pytest.raises(pipeline.EngineError, match="damaged"):
        pipeline.check("classical", tmp_path / "weights")


@pytest.mark.parametrize("size", [(1, 1), (3, 5000), (20, 20), (17, 900)])
def test_noise_of_any_shape_is_unknown_with_a_reason(size):
    analysis = analyse(np.random.default_rng(0).integers(256, size=(*size, 3), dtype=np.uint8))
    assert analysis.verdict is Verdict.UNKNOWN
    assert analysis.reasons[0]
