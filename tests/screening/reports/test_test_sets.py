"""Drawing, sitting and marking a test set."""

import pytest
from django.urls import reverse

from screening.reports import models, test_sets
from screening.review.models import Grade
from tests.factories.intake import PatientFactory
from tests.factories.review import FIELDS, analysed_visit, correct_visit, grade_visit


@pytest.fixture
def drawn(site, coordinator, make_user):
    grader = make_user("ophthalmologist")
    for icdr in (0, 0, 2, 3):
        person = PatientFactory(given_name="Secret")
        grade_visit(analysed_visit(person, fields=FIELDS[::2], verdict="abnormal"), grader, icdr)
    return test_sets.draw(coordinator, "Spring", site, 4)


def submit(client, case, right):
    url = reverse("reports:test_submit", args=[case.pk])
    return client.post(url, {"R": right, "L": "clear"})


def test_a_grader_gets_feedback_and_marks(drawn, ophthalmologist, coordinator, client_for):
    client = client_for(ophthalmologist)
    shown = client.post(reverse("reports:test_next", args=[drawn.pk])).json()
    assert shown["waiting"] == "1 of 4"
    assert "Secret" not in shown["html"] and "Machine:" not in shown["html"]
    assert "ICDR" not in client.get(drawn.get_absolute_url()).text

    clear, other, moderate, severe = drawn.cases.order_by("reference__icdr")
    assert submit(client, clear, "clear").json()["said"] == "The same as the agreed grade"
    assert submit(client, other, "microaneurysms").json()["said"] == "Not the agreed grade"
    assert submit(client, moderate, "haemorrhages").json()["said"] == "The same as the agreed grade"
    assert submit(client, severe, "clear").json()["said"] == "Referable disease was missed"
    assert submit(client, severe, "prominent_irma").json()["said"] == "Referable disease was missed"

    assert client.post(reverse("reports:test_next", args=[drawn.pk])).json() == {}
    [(grader, marks)] = client_for(coordinator).get(drawn.get_absolute_url()).context["marks"]
    assert grader == ophthalmologist
    assert (marks.agreement.value, marks.sensitivity.value, marks.specificity.value) == (
        0.5,
        0.5,
        1,
    )
    assert "Finished" in client.get(reverse("reports:test_sets")).text
    assert Grade.objects.count() == 4


def test_a_corrected_visit_drops_out(drawn, ophthalmologist, client_for):
    case = drawn.cases.first()
    correct_visit(case.reference.case.visit, ophthalmologist, 1)
    assert test_sets.unanswered(drawn, ophthalmologist).count() == 3
    assert submit(client_for(ophthalmologist), case, "clear").status_code == 404


def test_another_site_cannot_sit_it(drawn, other_site, make_user, client_for):
    client = client_for(make_user("ophthalmologist", sites=[other_site]))
    assert client.get(drawn.get_absolute_url()).status_code == 404
    assert submit(client, drawn.cases.first(), "clear").status_code == 404


def test_too_few_graded_visits_are_named(drawn, site, coordinator, client_for):
    form = {"name": "Summer", "site": site.pk, "size": 5}
    assert (
        "only 4 visits" in client_for(coordinator).post(reverse("reports:new_test_set"), form).text
    )
    assert models.TestSet.objects.count() == 1
