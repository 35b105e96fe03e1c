"""The grader's and the coordinator's journeys, by keyboard wherever a grader would use it."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from screening.review.models import Draft, Grade
from screening.review.protocol import change_protocol
from tests.factories.intake import CameraFactory, PatientFactory, VisitFactory
from tests.factories.review import FIELDS, analysed_visit, case_of, grade_visit, past_catches

pytestmark = pytest.mark.pathway


def photographed(name, **how):
    person = PatientFactory(given_name=name)
    return analysed_visit(person, **{"stored": True, "fields": FIELDS[::2]} | how)


class Desk:
    def __init__(self, page, sign_in):
        self.page, self.sign_in = page, sign_in
        self.screen = page.locator(".screen:not([inert])")
        self.submit = self.screen.locator(".side-foot > .button")
        self.said = page.locator(".desk [data-part=said]")

    def open(self, grader, visit):
        self.sign_in(grader)
        self.page.goto("/review/workstation/")
        self.shows(visit)

    def shows(self, visit):
        expect(self.screen.locator("h1")).to_have_text(visit.patient.full_name)
        expect(self.screen).to_have_attribute("data-painted", "")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def grade(self, keys, outcome):
        self.press(f"{keys} Enter")
        expect(self.said).to_contain_text(outcome)


@pytest.fixture
def desk(page, sign_in):
    return Desk(page, sign_in)


def test_single_grading(page, desk, sign_in, ophthalmologist, check_accessibility):
    normal, flagged = photographed("Nora"), photographed("Flora", verdict="abnormal")
    earlier = VisitFactory(patient=flagged.patient, date=timezone.localdate() - timedelta(365))
    grade_visit(analysed_visit(visit=earlier, stored=True, fields=FIELDS[:1]), ophthalmologist)
    sign_in(ophthalmologist)
    page.goto("/")
    check_accessibility()
    expect(page.get_by_role("link", name="Start grading")).to_be_focused()
    desk.press("Enter")
    desk.shows(flagged)

    desk.press("Enter")
    expect(desk.screen.get_by_role("alert")).to_contain_text("Right eye: Tick what you see")
    desk.press("z")
    expect(desk.screen.locator(".pane.active [data-part=zoom]")).to_have_text("100%")
    desk.press("t ArrowRight b")
    expect(desk.screen.locator(".lightbox-status")).to_contain_text("could not be aligned")
    desk.press("Escape 1 9 s l /")
    page.keyboard.type("naev\n")
    desk.press("n Shift+N")
    page.keyboard.type("Circinate\n")
    expect(desk.submit).to_contain_text("Routine referral within 91 days")
    check_accessibility()
    desk.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Red-free")
    desk.press("Escape")
    desk.grade("", "Flora Example: Routine referral")
    grade = case_of(flagged).final_grade
    assert [eye.seen for eye in grade.eyes.all()] == [
        ["Microaneurysms", "Exudate within 1 DD of the fovea"],
        ["Naevus"],
    ]
    assert (grade.note, len(grade.marks)) == ("Circinate", 1)

    desk.shows(normal)
    desk.grade("n", "Nora Example: Recall in 12 months")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    desk.press("Shift+Z")
    desk.shows(normal)
    page.keyboard.type("Missed a shadow\n")
    desk.grade("u", "Slit-lamp examination")
    page.goto("/referrals/slit-lamp/")
    page.get_by_role("link", name="Nora Example").click()
    check_accessibility()


def test_a_draft_survives_a_reload_and_an_expired_sign_in(
    page, desk, server_at_rest, ophthalmologist
):
    visit = photographed("Dora")
    desk.open(ophthalmologist, visit)
    desk.press("1 n")
    expect(desk.submit).to_contain_text("Recall")
    assert Draft.objects.get().answer["R"] == ["microaneurysms"]
    page.evaluate("sessionStorage.clear()")
    with page.expect_response(lambda answer: "after=" in (answer.request.post_data or "")):
        page.reload()  # It ends by asking for the visit after this one.
    expect(desk.screen.get_by_label("Right eye: Microaneurysms")).to_be_checked()
    expect(desk.submit).to_contain_text("Recall")
    server_at_rest()

    Session.objects.all().delete()
    desk.press("7")
    page.get_by_label("Username").fill(ophthalmologist.username)
    page.get_by_label("Password").fill("correct horse battery")
    desk.press("Enter")
    expect(desk.submit).to_contain_text("Urgent referral")


def test_a_grade_that_is_not_stored_comes_back(page, desk, ophthalmologist):
    first, second = photographed("First"), photographed("Second")
    desk.open(ophthalmologist, first)
    page.wait_for_selector(".screen[inert][data-painted]", state="attached")
    unanswered = []
    page.route("**/submit/", lambda route: unanswered.append(route), times=1)
    desk.grade("2 n", "Saving")
    desk.shows(second)
    while not unanswered:
        page.wait_for_timeout(10)
    unanswered[0].abort()
    desk.shows(first)
    expect(desk.screen.get_by_role("alert")).to_contain_text("did not answer")
    desk.grade("", "First Example: Routine referral")
    desk.shows(second)


def test_disagreement_goes_to_arbitration(page, desk, make_user, check_accessibility):
    change_protocol(None, arrangement="double")
    first, second, third = (make_user("ophthalmologist") for _ in range(3))
    visit = photographed("Ada", verdict="abnormal")
    desk.open(first, visit)
    desk.grade("6 n", "within 28 days")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    desk.open(second, visit)
    expect(desk.screen).not_to_contain_text("Severe")
    desk.grade("1 n", "Recall")
    desk.open(third, visit)
    expect(desk.screen.locator(".disputed")).to_contain_text("Severe (ICDR 3)")
    desk.grade("q", "within 28 days")
    page.goto(case_of(visit).get_absolute_url())
    expect(page.locator(".timeline").first.get_by_role("listitem")).to_have_count(3)
    check_accessibility()
    assert visit.referrals.get().grade == Grade.objects.get(grader=third)


def test_an_urgent_referral(page, desk, sign_in, ophthalmologist, coordinator, check_accessibility):
    change_protocol(None, arrangement="double")
    photographed("Waiting", verdict="abnormal")
    visit = photographed("Ursula", verdict="abnormal", dr_grade=4)
    desk.open(ophthalmologist, visit)
    desk.grade("7 n", "Urgent referral within 14 days")

    sign_in(coordinator)
    page.goto("/referrals/")
    check_accessibility()
    page.get_by_role("link", name="Ursula Example").click()
    check_accessibility()
    for step in ("Sent", "Acknowledged", "Attended"):
        page.get_by_label(step, exact=True).check()
        page.get_by_role("button", name="Record the step").click()
    page.get_by_label("What the hospital decided").select_option(label="Check again in 3 months")
    page.get_by_role("button", name="Record the feedback").click()
    expect(page.locator("h1")).to_contain_text("Under hospital care")


def test_autonomy_is_earned_and_withdrawn(
    page, desk, sign_in, ophthalmologist, coordinator, check_accessibility
):
    camera = CameraFactory(name="Van")
    past_catches(camera, ophthalmologist, 30)
    sign_in(coordinator)
    page.goto("/autonomy/")
    check_accessibility()
    page.get_by_role("link", name="Van").click()
    page.get_by_role("button", name="Let the machine clear normal visits").click()
    expect(page.locator("h1")).to_contain_text("Clearing normal visits")
    cleared = analysed_visit(camera=camera)
    assert case_of(cleared).cleared_at

    audited = photographed("Missy", camera=camera, sampled=True, fields=FIELDS)
    desk.open(ophthalmologist, audited)
    expect(desk.screen).to_contain_text("the machine’s result is hidden")
    desk.grade("9 n", "Routine referral")

    sign_in(coordinator)
    page.goto("/")
    expect(page.locator("main")).to_contain_text("Van")
    page.goto(f"/autonomy/{camera.pk}/")
    expect(page.locator("main .notice.danger")).to_contain_text("sight-threatening")
    check_accessibility()
    page.get_by_role("link", name="Send cleared visits back").click()
    page.get_by_role("button", name="Send back 1 visit").click()
    expect(page.get_by_text("1 visit is back in review.")).to_be_visible()
    assert case_of(cleared).state == "open"
