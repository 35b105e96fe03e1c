from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from analysis.result import Circle
from screening.audit.models import Entry
from screening.imaging.models import Hold, Photograph
from screening.review.models import Case
from tests.factories import vessels
from tests.factories.intake import PatientFactory, VisitFactory, arrive, held_for, work
from tests.factories.review import grade_visit

pytestmark = pytest.mark.django_db


def with_vessels(seed):
    disc = Circle(480, 512, 60)
    return {"field_of_view": vessels.FIELD, "maps": {"vessels": vessels.tree(seed)}, "disc": disc}


@pytest.fixture
def file_under(client_for, uploader):
    def post(photograph, patient, eye="R", **more):
        said = {"patient": patient.pk, "day": timezone.localdate(), "eye": eye, **more}
        return client_for(uploader).post(reverse("processing:refile", args=[photograph.pk]), said)

    return post


@pytest.mark.parametrize(
    ("said", "reasons"),
    [
        ({"eye": "L"}, {"eye_mismatch"}),
        ({"eye": "L", "engine": "classical", "centring": "macula"}, {"eye_mismatch"}),
        ({"eye": "L", "engine": "classical", "centring": "disc"}, set()),
        ({"eye": "R"}, set()),
        ({"eye": None}, set()),
        ({"eye": "L", "verdict": "unknown"}, set()),
    ],
)
def test_anatomy_that_contradicts_the_stated_eye_holds_it(said, reasons):
    photograph = arrive(visit=VisitFactory())
    work(**said)
    assert held_for(photograph) == reasons


@pytest.mark.parametrize(
    ("today", "reasons"),
    [(with_vessels(0), set()), (with_vessels(1), {"vessel_mismatch"}), ({}, set())],
)
def test_vessels_unlike_last_years_hold_it(today, reasons):
    earlier = VisitFactory(date=timezone.localdate() - timedelta(365))
    arrive(1, visit=earlier)
    work(**with_vessels(0))
    photograph = arrive(2, visit=VisitFactory(patient=earlier.patient))
    work(**today)
    assert held_for(photograph) == reasons


def test_moving_a_photograph_is_audited_and_reopens_both_visits(file_under, ophthalmologist):
    wrong, right = VisitFactory.create_batch(2)
    for seed, (visit, eye) in enumerate([(wrong, "R"), (wrong, "L"), (right, "L")]):
        arrive(seed, visit=visit, eye=eye)
    work()
    for visit in wrong, right:
        grade_visit(visit, ophthalmologist)
    assert {case.state for case in Case.objects.all()} == {"final"}

    photograph = wrong.photographs.get(eye="R")
    file_under(photograph, right.patient)
    assert photograph in right.photographs.all()
    assert [(case.state, case.round) for case in Case.objects.all()] == [("open", 2)] * 2
    moves = Entry.objects.filter(action__startswith="photograph.moved")
    assert {entry.patient_pk for entry in moves} == {wrong.patient_id, right.patient_id}


def test_a_move_that_the_anatomy_contradicts_needs_confirming(file_under):
    photograph = arrive(visit=VisitFactory())
    work(eye="R")
    file_under(photograph, photograph.visit.patient, "L")
    assert held_for(photograph) == {"eye_mismatch"}
    file_under(photograph, photograph.visit.patient, "L")
    assert held_for(photograph) == set()


def test_companions_follow_but_keep_their_own_doubts(file_under):
    first, second, third = (
        arrive(seed, source="api", identifier="typo", eye=eye)
        for seed, eye in enumerate(["R", "L", ""])
    )
    stranger, patient = arrive(9, source="api", identifier="other"), PatientFactory()
    file_under(first, patient, companions="on")
    assert [held_for(row) for row in (first, second, third)] == [set(), set(), {"eye_unknown"}]
    assert list(patient.visits.get().photographs.order_by("pk")) == [first, second, third]
    assert held_for(stranger) == {"unknown_id"}


def test_a_moved_file_sent_again_does_not_come_back(file_under):
    wrong, right = PatientFactory(), PatientFactory()
    photograph = arrive(source="api", identifier=wrong.identifier)
    file_under(photograph, right)
    assert arrive(source="api", identifier=wrong.identifier) == photograph
    assert held_for(photograph) == set()


def test_nothing_is_moved_to_another_sites_person(
    file_under, other_site, make_user, client_for, site
):
    photograph, far = arrive(visit=VisitFactory()), PatientFactory(site=other_site)
    said = {"patient": far.pk, "day": timezone.localdate(), "eye": "R"}
    local = client_for(make_user("uploader", sites=[site]))
    response = local.post(reverse("processing:refile", args=[photograph.pk]), said)
    assert "patient" in response.context["form"].errors
    assert not far.visits.exists()


def test_setting_the_eye_settles_nothing_else(client_for, uploader):
    photograph = arrive(eye="", visit=VisitFactory(patient__status="died"))
    client_for(uploader).post(reverse("processing:set_eye", args=[photograph.pk]), {"eye": "L"})
    assert (held_for(photograph), photograph.eye) == ({"identity_mismatch"}, "L")


def test_setting_aside_needs_a_reason_and_can_be_undone(client_for, uploader, file_under):
    photograph, client = arrive(visit=VisitFactory()), client_for(uploader)
    url = reverse("processing:set_aside", args=[photograph.pk])
    client.post(url, {"reason": " "})
    assert Photograph.objects.current().exists()
    client.post(url, {"reason": "A test shot"})
    assert not Photograph.objects.current().exists()
    file_under(photograph, photograph.visit.patient)
    assert Photograph.objects.current().exists()


def test_the_list_puts_disease_first_then_the_deadline(client_for, uploader, outsider):
    newer, older = (arrive(seed, source="api", identifier="x", eye="") for seed in (1, 2))
    work()
    urgent = arrive(3, source="api", identifier="y")
    work(verdict="abnormal", dr_grade=4)
    arrive(4, visit=VisitFactory())
    Hold.objects.filter(photograph=older).update(due_at=timezone.now() - timedelta(1))

    response = client_for(uploader).get(reverse("processing:holds"))
    assert list(response.context["page"]) == [urgent, older, newer]
    assert response.text.count("Overdue") == 1
    assert not client_for(outsider).get(reverse("processing:holds")).context["page"]
