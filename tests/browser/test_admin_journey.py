from django.urls import reverse
from playwright.sync_api import expect

from screening.accounts import first_admin
from screening.accounts.models import Site
from tests.screening.accounts.test_signing_in import code

WORDS = "plum violin harbour"


def test_from_the_first_link_to_a_colleague_signed_in(page, check_accessibility, settings):
    def press(name):
        """Check the page, then leave it by keyboard."""
        check_accessibility()
        control = page.get_by_role("link", name=name).or_(page.get_by_role("button", name=name))
        with page.expect_navigation():
            control.first.press("Enter")

    def choose_password():
        page.locator("[name=password1]").fill(WORDS)
        page.get_by_label("The same password again").fill(WORDS)

    Site.objects.default()
    page.goto(first_admin.link())
    press("Create the admin")
    expect(page.locator(".error-summary")).to_be_focused()
    page.get_by_label("Username").fill("ada")
    choose_password()
    press("Create the admin")
    press("Start Sites")
    press("Main site")
    page.get_by_label("Name").fill("Harbour clinic")
    press("Save")
    for _ in settings.SETUP_STEPS[1:]:
        press("Done. Next")
    press("Add a user")
    page.get_by_label("Username").fill("maya")
    page.get_by_label("Ophthalmologist").check()
    press("Add the user")
    link = page.locator("#secret").inner_text().removeprefix(settings.BASE_URL)
    press("Done")
    press("maya")
    press("Cancel")
    press("Finish set-up")
    expect(page.get_by_text("The programme is set up")).to_be_visible()

    page.goto(link)
    choose_password()
    press("Save the password")
    page.get_by_label("Username").fill("maya")
    page.get_by_label("Password").fill(WORDS)
    press("Sign in")
    page.goto(reverse("accounts:profile"))
    expect(page.get_by_text("Harbour clinic")).to_be_visible()
    press("Turn on")
    page.get_by_label("code").last.fill(code(page.locator("#key").inner_text()))
    press("Turn on")
    assert len(page.locator("#codes").inner_text().split()) == 10
    press("Done")
    page.goto(reverse("accounts:users"))
    expect(page.get_by_role("heading")).to_have_text("You cannot do that")
    press("Go to your home page")


def test_an_idle_page_warns_and_then_hides_itself(
    page, sign_in, uploader, settings, check_accessibility
):
    settings.IDLE_TIMEOUT_SECONDS = 100
    sign_in(uploader)
    page.clock.install()
    page.goto(reverse("accounts:profile"))
    page.clock.run_for(11_000)
    expect(page.get_by_role("dialog", name="Are you still there?")).to_be_visible()
    check_accessibility()
    settings.IDLE_TIMEOUT_SECONDS = 200
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()

    settings.IDLE_TIMEOUT_SECONDS = 0
    page.clock.fast_forward(200_000)
    ended = page.get_by_role("dialog", name="You are signed out")
    expect(ended).to_be_visible()
    page.keyboard.press("Escape")
    ended.get_by_role("link", name="Sign in").click()
    expect(page).to_have_url("/accounts/login/?next=/account/")
