import json

import pytest
from django.db import connection
from django.forms.models import model_to_dict
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from screening.review import claims
from screening.review.forms.protocol import ProtocolForm
from screening.review.models import Grade, Protocol
from tests.factories.intake import VisitFactory
from tests.factories.review import analysed_visit, changed, grade_visit

NORMAL = {"R": "clear", "L": "clear"}


@pytest.fixture
def send(ophthalmologist, client_for):
    """Post to one of the workstation's routes for a claimed case."""
    analysed_visit()
    slot, client = claims.claim_next(ophthalmologist), client_for(ophthalmologist)
    return lambda name, **values: client.post(reverse(f"review:{name}", args=[slot.pk]), values)


def test_ticks_give_the_grade_at_once_and_the_outcome_when_both_eyes_are_answered(send):
    assert send("draft", R="blots").json() == {"R": "Moderate (ICDR 2)"}
    derived = send("draft", R="blots", L="ungradable").json()
    assert (derived["L"], derived["outcome"]) == ("Ungradable", "Routine referral within 91 days")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"L": "cataract"}, "Left eye: Tick what you see"),
        ({"R": ["clear", "fibrosis"]}, "contradicts"),
        ({"R": "measles"}, "not one of the available choices"),
        ({"marks": json.dumps([{"x": 1}])}, "could not be read"),
        ({"marks": "5"}, "could not be read"),
        ({"override": "recall-0-99"}, "not one of the available choices"),
        ({"override": "urgent-14-0"}, "Say why"),
        ({"note": "x" * 4001}, "at most 4000"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(send, values, cause):
    response = send("submit", **NORMAL | values)
    assert (response.status_code, Grade.objects.count()) == (422, 0)
    assert cause in response.json()["error"]


def test_a_repeated_submit_is_answered_like_the_first(send):
    assert send("submit", **NORMAL).json() == send("submit", **NORMAL).json()
    assert Grade.objects.count() == 1


def test_a_visit_with_no_photograph_is_graded_to_the_slit_lamp(ophthalmologist, client_for):
    visit = VisitFactory(right_not_photographed="small_pupil", left_not_photographed="declined")
    slot, client = changed(visit).slots.get(), client_for(ophthalmologist)
    assert "Pupil too small" in client.post(reverse("review:next")).json()["html"]
    assert "Slit-lamp" in client.post(reverse("review:submit", args=[slot.pk])).json()["said"]


def test_lists_take_the_same_queries_for_one_row_and_for_four(ophthalmologist, client_for):
    client = client_for(ophthalmologist)

    def queries_after_adding(count):
        for _ in range(count):
            analysed_visit()
            grade_visit(analysed_visit(), ophthalmologist, 2)
        client.get(reverse("review:queue"))
        client.get(reverse("pathway:referrals"))
        with CaptureQueriesContext(connection) as queries:
            assert client.get(reverse("review:queue")).status_code == 200
            assert client.get(reverse("pathway:referrals")).status_code == 200
        return len(queries)

    assert queries_after_adding(1) == queries_after_adding(3)


def test_the_protocol_is_changed_only_by_someone_who_answers_for_every_site(
    admin, outsider, client_for
):
    form = ProtocolForm(initial=model_to_dict(Protocol.objects.current()))
    values = {field.name: field.value() for field in form} | {"scheme": "nhs", "blind_share": 40}
    url = reverse("review:protocol")
    assert client_for(outsider).post(url, values).status_code == 403
    assert "may not be more" in client_for(admin).post(url, values | {"audit_share": 50}).text
    client_for(admin).post(url, values)
    old, new = Protocol.objects.order_by("pk")
    assert (old.scheme, new.scheme, new.blind_share, new.audit_share) == ("icdr", "nhs", 0.4, 0.1)
