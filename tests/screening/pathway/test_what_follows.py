from datetime import date, timedelta
from unittest import mock

import pytest
from django.urls import reverse

from screening.followup.models import Obligation
from screening.followup.pathway import referrals, slit_lamp
from screening.review.errors import Refused
from screening.review.models import Grade
from screening.review.protocol import change_protocol
from tests.factories.review import (
    FIELDS,
    analysed_visit,
    answer,
    case_of,
    changed,
    correct_visit,
    grade_visit,
)

MONDAY = date(2027, 3, 1)


@pytest.fixture(autouse=True)
def _on_monday(time_machine):
    time_machine.move_to(f"{MONDAY} 10:00Z")


@pytest.fixture
def visit(db):
    return analysed_visit()


def owed(visit):
    rows = Obligation.objects.open().filter(patient=visit.patient)
    return {row.kind: (row.due_on - MONDAY).days for row in rows}


def register(visit):
    visit.patient.refresh_from_db()
    return visit.patient.status, visit.patient.due_on


def referred(visit, grader, icdr=2, sent=False):
    grade_visit(visit, grader, icdr)
    referral = visit.referrals.get()
    if sent:
        referrals.advance(None, referral, "sent")
    return referral


@pytest.mark.parametrize(
    ("findings", "obligations", "standing"),
    [
        ({}, {}, ("eligible", date(2028, 3, 1))),
        ({"icdr": 2}, {"send_referral": 5}, ("suspended", None)),
        ({"icdr": 4}, {"send_referral": 1}, ("suspended", None)),
        ({"diseases": ["detachment"]}, {"send_referral": 0}, ("suspended", None)),
        ({"ungradable": True}, {"slit_lamp": 91}, ("suspended", date(2027, 5, 31))),
        ({"signs": ["stable_treated"]}, {"surveillance": 184}, ("suspended", date(2027, 9, 1))),
    ],
)
def test_each_outcome_has_its_next_step(visit, ophthalmologist, findings, obligations, standing):
    assert owed(visit) == {"grade": 10}
    grade_visit(visit, ophthalmologist, **findings)
    assert (owed(visit), register(visit)) == (obligations, standing)


def test_no_grade_is_kept_without_its_referral(visit, ophthalmologist):
    failing = mock.patch("screening.followup.pathway.referring.take_step", side_effect=OSError)
    with failing, pytest.raises(OSError):
        grade_visit(visit, ophthalmologist, 4)
    assert not Grade.objects.exists()
    assert owed(visit) == {"grade": 10}


def test_a_referral_runs_to_feedback_on_its_page(visit, ophthalmologist, coordinator, client_for):
    url, client = referred(visit, ophthalmologist).get_absolute_url(), client_for(coordinator)
    for state, expected in [
        ("sent", {"acknowledge_referral": 14}),
        ("acknowledged", {"attend_hospital": 91}),
        ("missed", {"rebook_hospital": 14}),
        ("attended", {"hospital_feedback": 28}),
    ]:
        client.post(url, {"action": "step", "state": state, "on": MONDAY})
        assert owed(visit) == expected
    client.post(url, {"action": "feedback", "result": "in_care-3", "on": MONDAY})
    assert owed(visit) == {"hospital_care": 92}
    client.post(url, {"action": "feedback", "result": "recall-0-12", "on": MONDAY})
    assert (owed(visit), register(visit)) == ({}, ("eligible", date(2028, 3, 1)))


def test_steps_out_of_turn_or_in_the_future_are_refused(visit, ophthalmologist):
    referral = referred(visit, ophthalmologist)
    with pytest.raises(Refused, match="does not follow"):
        referrals.advance(None, referral, "attended")
    with pytest.raises(Refused, match="future"):
        referrals.advance(None, referral, "sent", on=MONDAY + timedelta(1))


def test_an_urgent_finding_does_not_wait_for_a_second_grade(visit, make_user):
    change_protocol(None, arrangement="double")
    referral = referred(visit, make_user("ophthalmologist"), 4, sent=True)
    assert set(owed(visit)) == {"grade", "acknowledge_referral"}
    for _second_then_arbitration in range(2):
        grade_visit(visit, make_user("ophthalmologist"), 0)
    referral.refresh_from_db()
    assert (referral.state, referral.in_doubt) == ("sent", True)


def test_a_correction_cancels_an_unsent_referral(visit, ophthalmologist):
    referred(visit, ophthalmologist)
    correct_visit(visit, ophthalmologist, 1)
    assert visit.referrals.get().state == "withdrawn"
    assert (owed(visit), register(visit)) == ({}, ("eligible", date(2028, 3, 1)))


def test_only_a_clinician_with_a_reason_withdraws_a_sent_one(
    visit, ophthalmologist, coordinator, client_for
):
    url = referred(visit, ophthalmologist, sent=True).get_absolute_url()
    correct_visit(visit, ophthalmologist, 0)
    clinician, withdrawal = client_for(ophthalmologist), {"action": "withdraw", "reason": "Dust"}
    assert url in clinician.get(reverse("review:queue")).text
    assert client_for(coordinator).post(url, withdrawal).status_code == 403
    clinician.post(url, withdrawal | {"reason": " "})
    assert set(owed(visit)) == {"acknowledge_referral", "review_referral"}
    clinician.post(url, withdrawal)
    assert (owed(visit), register(visit)) == ({}, ("eligible", date(2028, 3, 1)))


def test_a_withdrawal_against_the_grade_leaves_another_plan(visit, ophthalmologist):
    referrals.withdraw(ophthalmologist, referred(visit, ophthalmologist), "Too frail")
    changed(visit)
    assert owed(visit) == {"surveillance": 184}


def test_a_more_urgent_correction_is_sent_again(visit, ophthalmologist):
    referred(visit, ophthalmologist, sent=True)
    correct_visit(visit, ophthalmologist, 4)
    assert owed(visit) == {"send_referral": 1}
    assert visit.referrals.get().due_on == MONDAY + timedelta(14)


def test_a_photograph_added_after_grading_reopens_the_visit(ophthalmologist):
    visit = analysed_visit(fields=FIELDS[:2])
    grade_visit(visit, ophthalmologist)
    analysed_visit(visit=visit, fields=FIELDS[2:])
    assert (owed(visit), case_of(visit).round) == ({"grade": 10}, 2)
    grade_visit(visit, ophthalmologist)
    assert (owed(visit), register(visit)) == ({}, ("eligible", date(2028, 3, 1)))


def test_the_slit_lamp_result_is_recorded_on_its_page(visit, ophthalmologist, client_for):
    grade_visit(visit, ophthalmologist, ungradable=True)
    client, url = client_for(ophthalmologist), reverse("pathway:slit_lamp", args=[visit.pk])
    assert "Tick what you see" in client.post(url, {"on": MONDAY, "R": "clear"}).text
    client.post(url, {"on": MONDAY, "R": "clear", "L": "new_vessels_disc"})
    assert owed(visit) == {"send_referral": 1}
    assert "New vessels on the disc" in client.get(visit.referrals.get().get_absolute_url()).text


def test_a_retina_that_the_slit_lamp_cannot_show_is_referred(visit, ophthalmologist):
    grade_visit(visit, ophthalmologist, ungradable=True)
    slit_lamp.record(ophthalmologist, visit, answer(ungradable=True))
    assert visit.referrals.get().urgency == "routine"
