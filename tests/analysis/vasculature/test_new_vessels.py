import json
from dataclasses import asdict, replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from analysis import pipeline
from analysis.evaluation.folders import Example
from analysis.result import Circle, QualityProblem, Verdict
from analysis.training import vessel_reference
from analysis.training.fronds import draw_frond
from analysis.vasculature import step
from analysis.vasculature.catalogue import FEATURE_NAMES, healthy_range
from analysis.vasculature.proliferation import ShapeModel
from tests.factories.vessels import FIELD, analysis_of, tree


@pytest.fixture(scope="module")
def fitted():
    """A reference fitted to drawn trees, as the command fits one to photographs."""
    eyes = [
        vessel_reference.Eye.of(
            Example(Path(f"{seed}.png"), "drawn", dr_grade=0),
            step.measure_vessels(analysis_of(tree(seed))),
            engine_score=0,
        )
        for seed in range(1, 13)
    ]
    return json.loads(json.dumps(vessel_reference.fit(eyes)))


@pytest.fixture
def known(fitted, monkeypatch):
    entry = dict(fitted)
    monkeypatch.setattr(step, "reference", lambda: {"classical": entry})
    return entry


def with_fronds(*places):
    canvas = tree() // 255
    for x, y in places:
        for seed in (1, 2):
            draw_frond(canvas, x, y, np.random.default_rng(seed))
    return canvas * np.uint8(255)


def test_fronds_are_marked_on_the_disc_and_elsewhere(known):
    analysis = analysis_of(with_fronds((560, 480), (300, 800)), disc=Circle(480, 512, 70))
    found = step.measure_vessels(analysis)
    elsewhere, on_disc = sorted(found.new_vessel_regions[:2], key=lambda region: region.on_disc)
    assert on_disc.on_disc and np.hypot(on_disc.x - 560, on_disc.y - 480) < on_disc.radius < 150
    assert not elsewhere.on_disc and np.hypot(elsewhere.x - 300, elsewhere.y - 800) < 40
    marked = FIELD.restore(found.maps["new_vessels"], 1024, 1024) >= 128
    assert marked[800, 300] and marked.mean() < 0.06
    json.dumps(found.line("a.png"), allow_nan=False)


@pytest.mark.parametrize(
    "analysis",
    [analysis_of(tree()), analysis_of(with_fronds((300, 800)), verdict=Verdict.NORMAL)],
    ids=["plain tree", "called normal"],
)
def test_nothing_is_marked(known, analysis):
    found = step.measure_vessels(analysis)
    assert found.new_vessel_regions == () and found.maps["new_vessels"].max() < 128


@pytest.mark.parametrize(
    ("level", "place", "score", "marked"),
    [
        (0, (300, 800), 0.9, False),
        (240, (700, 200), 0.5, True),
        (150, (700, 200), 0.5, False),
        (150, (700, 200), 0.9, True),
        (150, (300, 800), 0.5, True),
    ],
    ids=["shape alone", "sure", "faint", "faint, proliferative eye", "faint, on a tangle"],
)
def test_an_engines_sighting_leads_and_shape_and_score_support_it(
    known, level, place, score, marked
):
    analysis = analysis_of(with_fronds((300, 800)), proliferative_score=score)
    sighting = cv2.circle(np.zeros((1024, 1024), np.uint8), place, 40, level, cv2.FILLED)
    found = step.measure_vessels(replace(analysis, maps={**analysis.maps, "new_vessels": sighting}))
    assert len(found.new_vessel_regions) == marked
    for region in found.new_vessel_regions:
        assert np.hypot(region.x - place[0], region.y - place[1]) < 30


def test_a_sighting_is_marked_though_blood_hides_the_other_vessels(known):
    empty = analysis_of(np.zeros((512, 512), np.uint8), proliferative_score=0.7)
    sighting = cv2.circle(np.zeros((1024, 1024), np.uint8), (300, 800), 40, 250, cv2.FILLED)
    found = step.measure_vessels(replace(empty, maps={**empty.maps, "new_vessels": sighting}))
    assert (found.features, len(found.new_vessel_regions)) == (None, 1)


def test_an_empty_map_is_not_measurable_and_keeps_the_engines_score(known):
    empty = analysis_of(np.zeros((512, 512), np.uint8), proliferative_score=0.7)
    found = step.measure_vessels(empty)
    assert (found.features, found.proliferative_score) == (None, 0.7)


@pytest.mark.parametrize(
    ("influence", "changes", "score"),
    [
        (1, {}, 0.5),
        (0, {}, 0.2),
        (1, {"referable_score": 0.3}, 0.3),
        (1, {"quality_problems": (QualityProblem.BLURRED,)}, 0.2),
    ],
)
def test_shape_moves_the_engines_odds(known, influence, changes, score):
    known["shape"] = asdict(ShapeModel([0] * 8, np.log(4), influence))
    scores = {"proliferative_score": 0.2, "referable_score": 0.9} | changes
    found = step.measure_vessels(analysis_of(tree(), **scores))
    assert found.proliferative_score == pytest.approx(score)


@pytest.mark.parametrize(("engine_knows", "helps"), [(False, True), (True, False)])
def test_features_get_influence_only_where_they_help(engine_knows, helps):
    random = np.random.default_rng(0)
    nothing = np.zeros(0, np.float32)
    eyes = [
        vessel_reference.Eye(
            Example(Path(f"{number}.png"), "drawn", dr_grade=4 * diseased),
            "classical",
            dict(zip(FEATURE_NAMES, np.exp(random.normal(diseased, 1, 8)), strict=True)),
            engine_score=0.1 + 0.8 * diseased if engine_knows else random.uniform(0.3, 0.7),
            windows=nothing,
            fronds=nothing,
        )
        for number, diseased in enumerate([0, 1] * 150)
    ]
    assert (vessel_reference.fit_shape(eyes).influence > 0) is helps


@pytest.mark.parametrize(
    ("engine", "modality"), [*((name, "colour") for name in pipeline.ENGINES), ("", "angiogram")]
)
def test_every_way_of_finding_vessels_has_healthy_ranges(engine, modality):
    for name in FEATURE_NAMES:
        low, high = healthy_range(name, engine=engine, modality=modality)
        assert 0 < low < high
    assert healthy_range("area", engine=engine, modality="other") is None
