"""From a clinic's spreadsheet to the hospital's feedback, as each member of staff would do it."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from screening.followup.models import Hospital
from screening.patients.models import Patient
from tests.factories.intake import retina_bytes, work
from tests.factories.register import in_days

pytestmark = pytest.mark.pathway


REGISTER = """Riverside diabetes register

Patient ID;Surname;First name;DOB;Street;Practice;Notes
0071;Muñoz;José;03/04/1960;1 High Street;Riverside;Uses a wheelchair
0072;Munoz;Jose;03/04/1960;;Riverside;
0073;;Zoë;05/06/1971;2 Mill Lane;Riverside;
"""


class Staff:
    def __init__(self, page, check_accessibility):
        self.page, self.check = page, check_accessibility

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def checks(self, text):
        self.sees(text)
        self.check()

    def posts_the_letters(self):
        """Returns the pages that were printed."""
        self.press("Make a batch")
        with self.page.expect_download() as download:
            self.follow("Download the PDF")
        self.press("They are posted")
        self.sees("recorded as posted")
        return PdfReader(download.value.path()).pages


def test_from_import_to_hospital_feedback(
    page, sign_in, check_accessibility, coordinator, uploader, ophthalmologist, time_machine
):
    staff = Staff(page, check_accessibility)
    Hospital.objects.create(site=coordinator.home_site, name="Eye Infirmary")

    def starts_as(user):
        sign_in(user)
        page.goto("/")

    starts_as(coordinator)
    staff.follow("Import a register")
    staff.sees("never removes anyone")
    file = {"name": "riverside.csv", "mimeType": "text/csv", "buffer": REGISTER.encode("cp1252")}
    page.get_by_label("File", exact=True).set_input_files(file)
    staff.press("Preview")
    staff.sees("could be day-first or month-first")
    page.get_by_label("Order of day and month").select_option("day-first")
    page.get_by_label("Notes").select_option("access_needs")
    staff.press("Update the preview")
    staff.checks("Surname: it is empty.")
    page.get_by_label("Leave out the refused rows").check()
    staff.press("Import")
    staff.sees("The file was imported")

    staff.follow("Look for duplicates")
    staff.press("Search now")
    staff.follow("Compare")
    staff.sees("Differs")
    staff.press("Merge, keeping 0071")
    staff.sees("The records were merged")

    staff.follow("Recall")
    staff.follow("Open a clinic")
    page.get_by_label("Place").fill("Town Hall")
    page.get_by_label("Day", exact=True).fill(str(in_days(14)))
    staff.press("Open the clinic")
    staff.follow("To invite")
    staff.checks("1 person is due")
    staff.press("Invite, longest due first")
    staff.sees("1 person was invited")
    (invitation,) = staff.posts_the_letters()
    assert "at 09:00, at Town Hall" in " ".join(invitation.extract_text().split())

    time_machine.shift(timedelta(14))
    starts_as(uploader)
    staff.checks("Uses a wheelchair")
    staff.press("Photograph")
    for seed, eye in enumerate("RL"):
        with page.expect_file_chooser() as chooser:
            page.locator(f"#add-{eye}-macula").click()
        picture = {"name": f"{eye}.jpg", "mimeType": "image/jpeg", "buffer": retina_bytes(seed)}
        chooser.value.set_files(picture)
        expect(page.locator(f"#slot-{eye}-macula .shot")).to_be_visible()
    work(verdict="abnormal", dr_grade=2)
    page.goto("/")
    staff.sees("2 photographs")

    starts_as(ophthalmologist)
    page.goto("/review/workstation/")
    screen = page.locator(".screen:not([inert])")
    expect(screen).to_have_attribute("data-painted", "")
    for key in ("7", "n", "Enter"):
        page.keyboard.press(key)
    staff.sees("José Muñoz: Urgent referral")

    starts_as(coordinator)
    staff.checks("Referral not sent")
    staff.follow("Open the letter")
    staff.checks("New vessels on the disc")
    staff.follow("Letters")
    assert [len(sheet.images) for sheet in staff.posts_the_letters()] == [0, 0, 2]
    staff.follow("Desk")
    staff.follow("Open the referral")
    for step in ("Acknowledged", "Attended"):
        page.get_by_role("radio", name=step).check()
        staff.press("Record the step")
        expect(page.locator("h1")).to_contain_text(step)
    page.get_by_label("What the hospital decided").select_option(label="Recall in 12 months")
    staff.press("Record the feedback")
    expect(page.locator("h1")).to_contain_text("Discharged")

    staff.follow("Desk")
    staff.sees("Nothing is overdue")
    staff.follow("Register check")
    staff.press("Check now")
    staff.checks("The register adds up")
    staff.follow("Waiting for routine screening")
    staff.follow("Recall and letters")
    staff.checks("Recall in 12 months")
    person = Patient.objects.identified_by("0072")
    assert (person.identifier, person.due_on.year) == ("0071", in_days(0).year + 1)
