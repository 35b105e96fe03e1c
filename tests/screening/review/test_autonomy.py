from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from screening.patients.register.merging import merge
from screening.patients.services import update_patient
from screening.review import autonomy, claims, sending_back
from screening.review.errors import Refused
from screening.review.models import AutonomyChange, Case
from screening.review.protocol import change_protocol
from screening.review.standing import standing
from tests.factories.intake import CameraFactory, HoldFactory, PatientFactory, VisitFactory
from tests.factories.review import (
    FIELDS,
    MODEL,
    analysed_visit,
    case_of,
    changed,
    correct_visit,
    grade_visit,
    past_catches,
)


@pytest.fixture
def camera(db):
    return CameraFactory()


@pytest.fixture
def trusted(camera, coordinator, ophthalmologist):
    past_catches(camera, ophthalmologist, 30)
    autonomy.grant(coordinator, camera, MODEL)
    return camera


def miss(camera, grader, icdr=2, **visit):
    visit = analysed_visit(camera=camera, sampled=True, **visit)
    grade_visit(visit, grader, icdr)
    return visit


def withdrawn_for():
    return [change.reason for change in AutonomyChange.objects.unacknowledged()]


def last_year(person):
    return VisitFactory(patient=person, date=timezone.localdate() - timedelta(365))


def test_autonomy_comes_when_the_promised_number_of_cases_is_in(
    camera, coordinator, ophthalmologist
):
    past_catches(camera, ophthalmologist, standing(camera.pk, MODEL).needed - 1)
    with pytest.raises(Refused):
        autonomy.grant(coordinator, camera, MODEL)
    grade_visit(analysed_visit(camera=camera, sampled=True, verdict="abnormal"), ophthalmologist, 2)
    assert standing(camera.pk, MODEL).lower >= 0.85
    assert case_of(analysed_visit(camera=camera)).state == "open"  # until the coordinator says so
    autonomy.grant(coordinator, camera, MODEL)
    assert case_of(analysed_visit(camera=camera)).cleared_at


def test_only_blind_grades_count_and_each_person_once(camera, ophthalmologist):
    person = PatientFactory()
    for visit in (last_year(person), VisitFactory(patient=person)):
        analysed_visit(visit=visit, camera=camera, sampled=True, verdict="abnormal")
        grade_visit(visit, ophthalmologist, 2)
    grade_visit(analysed_visit(camera=camera, verdict="abnormal"), ophthalmologist, 2)
    miss(camera, ophthalmologist)
    found = standing(camera.pk, MODEL)
    assert (found.referable, found.misses, found.estimate) == (2, 1, 0.5)


def test_an_audited_miss_stands_for_the_visits_that_were_cleared(trusted, ophthalmologist):
    miss(trusted, ophthalmologist)
    assert standing(trusted.pk, MODEL).estimate == pytest.approx(30 * 4 / (30 * 4 + 10))


def test_a_tenth_of_clearable_visits_and_a_quarter_of_flagged_are_still_blind(trusted):
    draws = [("normal", 0.09), ("normal", 0.11), ("abnormal", 0.24), ("abnormal", 0.26)]
    cases = [case_of(analysed_visit(camera=trusted, verdict=v, draw=draw)) for v, draw in draws]
    assert [(case.sampled, case.probability, case.state) for case in cases] == [
        (True, 0.1, "open"),
        (False, 0.1, "final"),
        (True, 0.25, "open"),
        (False, 0.25, "open"),
    ]


def test_a_clearance_gives_12_months_and_never_counts_towards_24(trusted, ophthalmologist):
    person = PatientFactory()
    cleared = analysed_visit(visit=last_year(person), camera=trusted)
    assert (cleared.outcomes.get().source, cleared.outcomes.get().months) == ("machine", 12)
    assert grade_visit(analysed_visit(person), ophthalmologist).months == 12


def test_what_the_machine_never_clears(trusted, ophthalmologist):
    def with_history(**findings):
        person = PatientFactory()
        grade_visit(analysed_visit(visit=last_year(person)), ophthalmologist, **findings)
        return {"patient": person}

    held = VisitFactory()
    HoldFactory(photograph__visit=held)
    doubts = {
        "a field missing": {"fields": FIELDS[:3]},
        "unreadable": {"verdict": "unknown"},
        "mild retinopathy": {"verdict": "abnormal", "dr_grade": 1},
        "held": {"visit": held},
        "acuity": {"visit": VisitFactory(left_acuity="6/12")},
        "symptoms": {"visit": VisitFactory(symptoms="Floaters")},
        "pregnant": {"patient": PatientFactory(pregnant=True)},
        "referable before": with_history(icdr=2),
        "other disease before": with_history(diseases=["naevus"]),
        "laser before": with_history(signs=["laser"]),
        "ungradable before": with_history(ungradable=True),
        "unidentified camera": {"camera": None},
        "another camera": {"camera": CameraFactory()},
        "nothing in doubt": with_history(icdr=1),
    }
    cases = {
        why: case_of(analysed_visit(**{"camera": trusted} | how)) for why, how in doubts.items()
    }
    assert [why for why, case in cases.items() if case.cleared_at] == ["nothing in doubt"]


def test_symptoms_recorded_after_a_clearance_undo_it(trusted):
    visit = analysed_visit(camera=trusted)
    visit.symptoms = "A shadow"
    visit.save()
    assert changed(visit).state == "open"
    assert not visit.outcomes.current().exists()


def test_a_pregnancy_recorded_after_a_clearance_undoes_it(trusted, coordinator):
    visit = analysed_visit(camera=trusted)
    update_patient(coordinator, visit.patient, pregnant=True)
    assert case_of(visit).state == "open"


def test_history_that_a_merge_brings_undoes_a_clearance(trusted, coordinator, ophthalmologist):
    treated = PatientFactory()
    grade_visit(analysed_visit(visit=last_year(treated)), ophthalmologist, signs=["laser"])
    visit = analysed_visit(camera=trusted)
    assert case_of(visit).cleared_at
    merge(treated, visit.patient, by=coordinator)
    assert case_of(visit).state == "open"


def test_old_successes_do_not_mask_a_fall(trusted, coordinator, ophthalmologist):
    past_catches(trusted, ophthalmologist, 300)
    for expected in ([], [], ["fall"]):
        miss(trusted, ophthalmologist)
        assert withdrawn_for() == expected
    assert standing(trusted.pk, MODEL).lower > 0.85
    with pytest.raises(Refused):
        autonomy.grant(coordinator, trusted, MODEL)


def test_any_sight_threatening_miss_withdraws_it_even_outside_the_sample(trusted, ophthalmologist):
    correct_visit(analysed_visit(camera=trusted), ophthalmologist, 3)
    assert withdrawn_for() == ["miss"]
    assert not standing(trusted.pk, MODEL).earned


def test_a_new_model_withdraws_it(trusted):
    assert not case_of(analysed_visit(camera=trusted, model_version="test-2")).cleared_at
    assert not case_of(analysed_visit(camera=trusted)).cleared_at
    assert withdrawn_for() == ["model"]


def test_an_audit_case_left_for_14_days_withdraws_it(trusted, time_machine):
    opened = case_of(analysed_visit(camera=trusted, sampled=True)).opened_at
    for days, expected in ((13, []), (14, ["audit_overdue"])):
        time_machine.move_to(opened + timedelta(days))
        autonomy.watch()
        assert withdrawn_for() == expected


def test_a_higher_floor_withdraws_it(trusted):
    change_protocol(None, sensitivity_floor=0.95)
    assert withdrawn_for() == ["protocol"]


def test_cleared_visits_go_back_to_review(trusted, coordinator, ophthalmologist, client_for):
    old, recent = analysed_visit(camera=trusted), analysed_visit(camera=trusted)
    Case.objects.filter(visit=old).update(cleared_at=timezone.now() - timedelta(30))
    since = timezone.localdate() - timedelta(7)
    client_for(coordinator).post(reverse("review:send_back", args=[trusted.pk]), {"since": since})
    assert [slot.case.visit for slot in claims.waiting(ophthalmologist)] == [recent]
    assert sending_back.send_back(coordinator, trusted, since) == 0
