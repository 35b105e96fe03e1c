from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from screening.protocols.agreement import Reading, agree, is_normal
from screening.protocols.clearance import Circumstances, Picture, may_clear
from screening.protocols.findings import Disease, Eye, Sign, View, typical_signs
from screening.protocols.grades import grade
from screening.protocols.outcomes import Action, Plan, add_months, decide, decide_at_slit_lamp
from screening.protocols.rules import Rules, Scheme

ICDR, NHS = Rules(), Rules(scheme=Scheme.NHS)
RECALL = Plan(Action.RECALL, months=12)
WATCH = Plan(Action.SURVEILLANCE, months=6)
SLIT_LAMP = Plan(Action.SLIT_LAMP, days=91)
ROUTINE = Plan(Action.ROUTINE, days=91)
SOON = Plan(Action.ROUTINE, days=28)
URGENT = Plan(Action.URGENT, days=14)


def eye(signs="", **rest):
    return Eye(signs=frozenset(Sign(name) for name in signs.split()), **rest)


@pytest.mark.parametrize(
    ("signs", "icdr", "icdr_plan", "nhs", "nhs_plan"),
    [
        ("", 0, RECALL, "R0M0P0", RECALL),
        ("microaneurysms", 1, RECALL, "R1M0P0", RECALL),
        ("cotton_wool", 2, ROUTINE, "R0M0P0", RECALL),
        ("cotton_wool microaneurysms", 2, ROUTINE, "R1M0P0", RECALL),
        ("haemorrhages", 2, ROUTINE, "R1M0P0", RECALL),
        ("venous_loop", 2, ROUTINE, "R1M0P0", RECALL),
        ("blots", 2, ROUTINE, "R2LM0P0", WATCH),
        ("beading_one", 2, ROUTINE, "R2LM0P0", WATCH),
        ("mild_irma", 2, ROUTINE, "R2LM0P0", WATCH),
        ("haemorrhages_some_quadrants", 2, ROUTINE, "R2LM0P0", WATCH),
        ("haemorrhages_all_quadrants", 3, SOON, "R2HM0P0", SOON),
        ("beading_several", 3, SOON, "R2HM0P0", SOON),
        ("prominent_irma", 3, SOON, "R2HM0P0", SOON),
        ("new_vessels_disc", 4, URGENT, "R3AM0P0", URGENT),
        ("vitreous_haemorrhage laser", 4, URGENT, "R3AM0P1", URGENT),
        ("stable_treated", 4, WATCH, "R3SM0P1", WATCH),
        ("stable_treated new_vessels_elsewhere", 4, URGENT, "R3AM0P1", URGENT),
        ("exudate_near_fovea", 2, ROUTINE, "R1M1P0", ROUTINE),
        ("red_lesion_near_fovea", 1, RECALL, "R1M0P0", RECALL),
        ("laser", 0, RECALL, "R0M0P1", RECALL),
    ],
)
def test_signs_give_the_published_grade_and_outcome(signs, icdr, icdr_plan, nhs, nhs_plan):
    result = grade(eye(signs))
    assert (result.icdr, result.nhs) == (icdr, nhs)
    assert decide([Eye(), eye(signs)], ICDR) == icdr_plan
    assert decide([eye(signs), Eye()], NHS) == nhs_plan


def test_a_red_lesion_near_the_fovea_is_maculopathy_only_with_reduced_acuity():
    assert grade(eye("red_lesion_near_fovea", acuity_reduced=True)).nhs == "R1M1P0"


@pytest.mark.parametrize("rules", [ICDR, NHS])
def test_maculopathy_is_watched_where_the_programme_runs_surveillance(rules):
    rules = replace(rules, maculopathy_surveillance=True)
    assert decide([eye("exudate_near_fovea microaneurysms"), Eye()], rules) == WATCH
    assert decide([eye("exudate_near_fovea beading_several"), Eye()], rules) == SOON


@pytest.mark.parametrize("rules", [ICDR, NHS])
def test_an_unseen_eye_goes_to_slit_lamp_unless_it_is_excused(rules):
    assert decide([Eye(), Eye(View.UNGRADABLE)], rules) == SLIT_LAMP
    assert decide([Eye(), Eye(View.NOT_PHOTOGRAPHED)], rules) == SLIT_LAMP
    assert decide([Eye(), Eye(View.EXCUSED)], rules) == RECALL
    assert decide([Eye(View.EXCUSED)] * 2, rules) == SLIT_LAMP
    assert decide_at_slit_lamp([Eye(), Eye(View.UNGRADABLE)], rules) == ROUTINE


def test_visible_referable_disease_overrides_poor_quality():
    hazy = eye("new_vessels_disc", view=View.UNGRADABLE)
    assert (grade(hazy).icdr, decide([hazy, Eye()], NHS)) == (4, URGENT)
    mild = eye("microaneurysms", view=View.UNGRADABLE)
    assert (grade(mild).icdr, grade(mild).nhs) == (None, "U")


def test_a_detachment_is_seen_the_same_day():
    detached = Eye(diseases=frozenset({Disease.DETACHMENT}))
    assert decide([detached, eye("new_vessels_disc")], ICDR) == Plan(Action.SAME_DAY)


def test_two_clear_screens_in_a_row_give_two_years():
    assert decide([Eye(), Eye()], NHS, clear_last_time=True).months == 24
    assert decide([Eye(), eye("microaneurysms")], NHS, clear_last_time=True).months == 12
    assert decide([Eye(), eye("laser")], NHS, clear_last_time=True).months == 12


def test_dates():
    assert add_months(date(2024, 2, 29), 12) == date(2025, 2, 28)
    assert add_months(date(2025, 8, 31), 6) == date(2026, 2, 28)
    days = {"seen_on": date(2026, 1, 5), "decided_on": date(2026, 1, 9)}
    assert RECALL.due_on(**days) == date(2027, 1, 5)
    assert URGENT.due_on(**days) == date(2026, 1, 23)


@pytest.mark.parametrize("icdr", range(5))
def test_typical_signs_give_their_grade(icdr):
    assert grade(Eye(signs=typical_signs(icdr))).icdr == icdr


eyes = st.builds(
    Eye,
    st.sampled_from([View.GRADABLE, View.UNGRADABLE]),
    st.frozensets(st.sampled_from(Sign), max_size=3),
    st.frozensets(st.sampled_from(Disease), max_size=1),
    st.booleans(),
)
programmes = st.builds(Rules, st.sampled_from(Scheme), maculopathy_surveillance=st.booleans())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(eyes, eyes, st.sampled_from(Sign).filter(lambda s: s != Sign.STABLE_TREATED), programmes)
def test_one_more_sign_never_makes_the_outcome_less_urgent(right, left, sign, rules):
    worse = replace(right, signs=right.signs | {sign})
    assert decide([worse, left], rules).order <= decide([right, left], rules).order
    assert decide([right, left], rules) == decide([left, right], rules)


def test_graders_agree_on_grades_not_on_signs():
    one = Reading([eye("haemorrhages"), Eye()], ROUTINE)
    assert agree(one, Reading([eye("blots"), Eye()], ROUTINE), Scheme.ICDR)
    assert not agree(one, Reading([eye("blots"), Eye()], ROUTINE), Scheme.NHS)
    assert not agree(one, Reading([Eye(), eye("haemorrhages")], ROUTINE), Scheme.ICDR)
    assert not agree(one, replace(one, plan=URGENT), Scheme.ICDR)
    assert is_normal(Reading([Eye(), Eye()], RECALL), Scheme.ICDR)
    assert not is_normal(Reading([eye("microaneurysms"), Eye()], RECALL), Scheme.ICDR)


def test_the_machine_clears_only_a_complete_normal_uneventful_visit():
    four = [Picture(side, field, True) for side in "RL" for field in ("macula", "disc")]

    def clears(pictures, eyes="RL", fields=2, **circumstances):
        return may_clear(pictures, Circumstances(**circumstances), eyes=eyes, fields_per_eye=fields)

    assert clears(four)
    assert clears(four[:2], eyes="R")
    assert clears(four[::2], fields=1)
    assert not clears(four[:3])
    assert not clears([], eyes="")
    assert not clears([*four, Picture("R", "other", False)])
    assert not clears([*four, Picture("R", "disc", True, held=True)])
    assert not any(clears(four, **{name: True}) for name in Circumstances.__dataclass_fields__)
