"""The Connections page, the research export and the API's reference, in a browser."""

import zipfile
from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from screening.accounts import tokens
from screening.followup.models import Outcome
from screening.integrations import turnaways
from screening.integrations.models import Connection, Dispatch, Kind
from tests.factories.review import analysed_visit, grade_visit


def test_an_admin_mends_connections_exports_and_tries_the_api(
    page, sign_in, check_accessibility, admin, coordinator, ophthalmologist
):
    visit = analysed_visit(fields=[("R", "macula"), ("L", "macula")], stored=True)
    grade_visit(visit, ophthalmologist, 4)
    Connection.objects.create(kind=Kind.FHIR, address="https://records.example/fhir")
    Connection.objects.create(kind=Kind.DICOM, checked_at=timezone.now() - timedelta(hours=1))
    Dispatch.objects.create(outcome=Outcome.objects.get(), state="failed", last_error="Refused")
    turnaways.note(Kind.FOLDER, "van/<b>.jpg", "the file is empty")

    sign_in(coordinator)
    page.goto("/")
    expect(page.get_by_text("1 result did not reach the record system")).to_be_visible()
    page.get_by_role("link", name="Open Connections").press("Enter")
    expect(page.get_by_role("row", name="van/<b>.jpg")).to_contain_text("The file is empty")
    connections = page.url
    sign_in(admin)
    page.goto(connections)
    check_accessibility()
    for button in ("Try these again now", "Dismiss these", "It is off on purpose"):
        with page.expect_navigation():
            page.get_by_role("button", name=button).press("Enter")
    assert Dispatch.objects.get().state == "queued"
    expect(page.get_by_text("Nothing has been turned away")).to_be_visible()
    expect(page.get_by_role("row", name="DICOM receiver")).to_contain_text("Off")

    page.goto("/research-export/")
    check_accessibility()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as a ZIP").press("Enter")
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 4

    page.goto("/api/")
    page.get_by_role("button", name="Authorize").click()
    page.get_by_role("dialog").or_(page.locator(".modal-ux")).locator("input").fill(
        f"Token {tokens.issue(admin, 'test')}"
    )
    page.keyboard.press("Enter")
    page.locator(".btn-done").click()
    check_accessibility()
    page.get_by_text("/api/v1/sites/").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Main site")
    check_accessibility()
