"""A coordinator reads the statistics, and a grader sits a test set by keyboard."""

from playwright.sync_api import expect

from screening.reports import counting
from tests.factories.intake import PatientFactory
from tests.factories.review import FIELDS, analysed_visit, grade_visit

TABS = ["Sites and clinics", "Equity", "Drift", "Graders", "Photographers", "The machine"]


def test_from_a_figure_to_its_people_and_through_a_test_set(
    page, sign_in, check_accessibility, coordinator, ophthalmologist
):
    for name in ("Ada", "Ben", "Cora", "Dev"):
        person = PatientFactory(given_name=name, sex="F", clinic="Hill")
        visit = analysed_visit(person, stored=True, fields=FIELDS[::2])
        grade_visit(visit, ophthalmologist, 2 if name == "Ada" else 0)
    counting.count_everyone()

    sign_in(coordinator)
    page.goto("/statistics/")
    expect(page.get_by_role("img", name="Coverage.")).to_be_visible()
    check_accessibility()
    for tab in TABS:
        page.get_by_role("link", name=tab, exact=True).click()
        expect(page).to_have_title(f"{tab} · Statistics · Sightline")
        check_accessibility()
    page.get_by_role("link", name="All misses (1)").click()
    expect(page.get_by_role("rowheader")).to_have_text(["Ada Example"])
    check_accessibility()
    page.goto("/audit/")
    check_accessibility()

    page.goto("/statistics/test-sets/")
    page.get_by_role("link", name="New test set").first.click()
    page.get_by_label("Visits").fill("4")
    page.get_by_role("button", name="Draw the visits").click()
    expect(page.get_by_text("Not sat yet")).to_be_visible()

    sign_in(ophthalmologist)
    page.goto("/statistics/test-sets/")
    page.get_by_role("link", name="Start").click()
    screen = page.locator(".screen:not([inert])")
    for number in range(1, 5):
        expect(page.locator("[data-part=waiting]")).to_have_text(f"{number} of 4")
        expect(screen).to_have_attribute("data-painted", "")
        page.keyboard.press("n")
        page.keyboard.press("Enter")
        expect(screen.get_by_role("heading", name="Agreed grade")).to_be_visible()
        expect(page.locator("[data-part=waiting]")).to_have_text(f"{number} of 4")
        page.keyboard.press("Enter")
    page.get_by_role("link", name="See your results").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("75.0%")
    check_accessibility()
