"""Counts and reasons are read off the maps."""

import numpy as np
import pytest

from analysis.field_of_view import FieldOfView
from analysis.result import LESION_KINDS, Analysis, Circle, Modality, Point, Verdict
from analysis.signs import explained
from analysis.wording import translated

SIDE = 500  # so a map's pixel is two of the original's
FOVEA = Point(500, 500)


def graded(disc_x=800, fovea=FOVEA, **spots):
    """An abnormal eye with a disc diameter of 120 pixels, and spots at these original pixels."""
    maps = {kind: np.zeros((SIDE, SIDE), np.uint8) for kind in LESION_KINDS}
    for kind, places in spots.items():
        for x, y in places:
            maps[kind][y // 2, x // 2] = 200
    return explained(
        Analysis(
            "test",
            "1",
            1000,
            1000,
            Modality.COLOUR,
            Verdict.ABNORMAL,
            reasons=(),
            dr_grade=2,
            field_of_view=FieldOfView(500, 500, 500),
            disc=Circle(disc_x, 500, 60),
            fovea=fovea,
            maps=maps,
        )
    )


@pytest.mark.parametrize(("disc_x", "side"), [(800, "temporal"), (200, "nasal")])
def test_quadrants_follow_the_side_of_the_disc(disc_x, side):
    result = graded(disc_x, haemorrhages=[(300, 300), (320, 340), (300, 700)])
    quadrants = result.lesions["haemorrhages"].quadrants
    assert (quadrants[f"upper_{side}"], quadrants[f"lower_{side}"]) == (2, 1)
    assert sum(quadrants.values()) == 3
    assert "haemorrhages: 3" in result.reasons


@pytest.mark.parametrize(
    ("x", "risk", "reason"),
    [
        (384, 2, "hard exudates within one disc diameter of the fovea"),
        (376, 1, "the nearest hard exudate is 1.1 disc diameters from the fovea"),
        (200, 1, "the nearest hard exudate is 2.5 disc diameters from the fovea"),
    ],
)
def test_oedema_risk_is_the_distance_from_exudate_to_fovea(x, risk, reason):
    result = graded(hard_exudates=[(x, 500), (100, 500)])
    assert result.oedema_risk == risk
    assert reason in result.reasons


def test_without_a_fovea_the_risk_from_exudates_is_not_measured():
    assert graded(fovea=None, hard_exudates=[(400, 500)]).oedema_risk is None


def test_an_abnormal_eye_with_nothing_to_mark_says_so():
    result = graded()
    assert result.oedema_risk == 0
    assert any("no single lesion" in reason for reason in result.reasons)


def test_a_reason_is_translated_with_its_numbers():
    spanish = {"{} discs from {}": "a {} discos de {}"}

    def say(reason):
        return translated(
            reason, lambda text: spanish.get(text, text), lambda n: n.replace(".", ",")
        )

    assert say("2.5 discs from 14") == "a 2,5 discos de 14"
    assert say("unknown {text} 3") == "unknown {text} 3"
