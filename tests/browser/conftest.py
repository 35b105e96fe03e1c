"""Chromium against a live server. A script error or a CSP violation fails the test."""

import os
import shutil
from pathlib import Path

import pytest
from django.conf import settings

# Playwright runs an event loop on the test's thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

AXE = Path(__file__).parent / "vendor" / "axe.min.js"
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    chromium = next(found, None)
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    return {**browser_type_launch_args, "executable_path": chromium}


@pytest.fixture
def browser_context_args(browser_context_args, live_server):
    return {
        **browser_context_args,
        "base_url": live_server.url,
        "locale": "en-GB",
        "viewport": {"width": 1366, "height": 900},
    }


@pytest.fixture
def page(transactional_db, page):
    errors = []

    def note(message):
        # A refused request is an answer that tests check for themselves.
        if message.type == "error" and "Failed to load resource" not in message.text:
            errors.append(message.text)

    page.on("console", note)
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def sign_in(page, live_server, client_for):
    """Give the browser this user's session, in place of any other."""

    def as_user(user):
        name = settings.SESSION_COOKIE_NAME
        value = client_for(user).cookies[name].value
        page.context.add_cookies([{"name": name, "value": value, "url": live_server.url}])

    return as_user


@pytest.fixture
def check_accessibility(page):
    """Run axe on the page as it stands."""

    def check():
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        report = page.evaluate("tags => axe.run({runOnly: tags})", WCAG_22_AA)
        violations = [
            f"{rule['id']} at {node['target']}: {node['failureSummary']}"
            for rule in report["violations"]
            for node in rule["nodes"]
        ]
        assert not violations, "\n".join([page.url, *violations])

    return check
