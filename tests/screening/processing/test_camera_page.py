import pytest
from django.urls import reverse

from screening.processing import slots
from screening.review.protocol import change_protocol
from tests.factories.intake import PatientFactory, VisitFactory, arrive, work

pytestmark = pytest.mark.django_db
BLURRED = {"verdict": "unknown", "quality_problems": ("blurred",), "dr_grade": None}


@pytest.fixture
def visit(site):
    return VisitFactory()


def right_eye(visit):
    return slots.board_of(visit, machine=True).eyes[0]


def test_photograph_today_opens_one_visit(client_for, uploader):
    patient = PatientFactory()
    url = reverse("processing:open_visit", args=[patient.pk])
    targets = {client_for(uploader).post(url).url for _ in range(2)}
    assert targets == {patient.visits.get().get_absolute_url()}


def test_a_blurred_picture_asks_for_a_retake_until_a_good_one_comes(visit):
    arrive(1, visit=visit, field="macula")
    work(**BLURRED)
    macula, disc = right_eye(visit).slots
    assert "refocus" in macula.shots[0].advice[0]
    assert (macula.filled, macula.shots[0].superseded, disc.shots) == (False, False, [])

    arrive(2, visit=visit)
    work(centring="macula")
    macula, _ = right_eye(visit).slots
    assert [(shot.good, shot.superseded) for shot in macula.shots] == [(True, False), (False, True)]


def test_a_poor_picture_that_shows_disease_is_never_offered_for_setting_aside(visit):
    arrive(1, visit=visit, field="macula")
    work(**BLURRED | {"verdict": "abnormal"})
    arrive(2, visit=visit, field="macula")
    work()
    assert not any(shot.superseded for shot in right_eye(visit).shots)


def test_the_wrong_field_in_a_slot_asks_for_a_retake_but_the_outer_eye_does_not(visit):
    arrive(1, visit=visit, field="disc")
    work(centring="macula")
    arrive(2, visit=visit, field="anterior")
    work(verdict="unknown", quality_problems=("not_retina",))
    eye = right_eye(visit)
    assert "other field" in eye.slots[1].shots[0].advice[0]
    assert eye.others[0].advice == []


def test_the_slots_follow_the_protocol(visit):
    change_protocol(None, fields_per_eye=1)
    assert [slot.field for slot in right_eye(visit).slots] == ["macula"]


def test_polling_answers_only_when_something_changed(client_for, uploader, visit):
    client, url = client_for(uploader), reverse("processing:board", args=[visit.pk])
    arrive(visit=visit)
    queued = client.get(url)
    seen = {"version": queued.context["version"]}
    assert "Queued" in queued.text and client.get(url, seen).status_code == 204
    work(verdict="abnormal")
    assert "Abnormal" in client.get(url, seen).text


def test_a_visit_is_finished_only_when_each_eye_is_accounted_for(client_for, uploader, visit):
    arrive(visit=visit)
    client, said = client_for(uploader), {"right_acuity": "6/9", "dilated": "True"}
    refused = client.post(visit.get_absolute_url(), said)
    visit.refresh_from_db()
    assert list(refused.context["form"].errors) == ["left_not_photographed"]
    assert (visit.right_acuity, visit.dilated, visit.finished_at) == ("6/9", True, None)

    client.post(visit.get_absolute_url(), said | {"left_not_photographed": "absent"})
    visit.refresh_from_db()
    assert visit.finished_at and visit.eye("L").excused
