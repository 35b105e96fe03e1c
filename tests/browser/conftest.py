"""Chromium against a live server. Script errors, CSP violations and other hosts fail a test."""

import os
import shutil
import threading
from pathlib import Path

import pytest
from django.conf import settings
from django.core.servers.basehttp import ServerHandler
from django.utils import timezone
from playwright.sync_api import Locator, expect

# Playwright runs an event loop on the test's thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

AXE = Path(__file__).parent / "vendor" / "axe.min.js"
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
ACTIONS = ["check", "click", "fill", "press", "select_option", "set_input_files"]
AT_REST = """() => document.fonts.status === "loaded"
  && !document.querySelector(".htmx-swapping, .htmx-settling, [aria-busy=true]")
  && document.getAnimations().every(({ playState }) => playState !== "running")"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    chromium = next(found, None)
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    # Debian turns on drawing by the GPU, which is emulated, slowly, where there is none.
    return {**browser_type_launch_args, "executable_path": chromium, "args": ["--disable-gpu"]}


@pytest.fixture
def browser_context_args(browser_context_args, live_server):
    return {
        **browser_context_args,
        "base_url": live_server.url,
        "locale": "en-GB",
        "viewport": {"width": 1366, "height": 900},
    }


@pytest.fixture(autouse=True)
def _at_noon(time_machine):
    """No journey runs across midnight."""
    time_machine.move_to(timezone.now().replace(hour=12))


@pytest.fixture(autouse=True)
def _no_faster_than_the_page(monkeypatch):
    """Playwright would use a control once it is parsed, before the scripts have run."""

    def once_loaded(action):
        def act(control, *args, **options):
            control.wait_for(state="attached")
            control.page.wait_for_load_state()
            return action(control, *args, **options)

        return act

    for name in ACTIONS:
        monkeypatch.setattr(Locator, name, once_loaded(getattr(Locator, name)))


@pytest.fixture
def server_at_rest(monkeypatch):
    """Wait until the server has finished every request that it began."""
    serving, changed, run = set(), threading.Condition(), ServerHandler.run

    def counted(handler, application):
        with changed:
            serving.add(handler)
        try:
            run(handler, application)
        finally:
            with changed:
                serving.remove(handler)
                changed.notify_all()

    def wait():
        with changed:
            while changed.wait(0.1) or serving:  # The pause is for a request still on its way.
                assert changed.wait_for(lambda: not serving, timeout=30)

    monkeypatch.setattr(ServerHandler, "run", counted)
    return wait


@pytest.fixture
def page(transactional_db, server_at_rest, live_server, page):
    errors = []

    def note(message):
        # A refused request is an answer that tests check for themselves.
        if message.type == "error" and "Failed to load resource" not in message.text:
            errors.append(message.text)

    def note_host(request):
        if request.url.startswith("http") and not request.url.startswith(live_server.url):
            errors.append(f"Loaded from another host: {request.url}")

    page.on("console", note)
    page.on("request", note_host)
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    page.close()
    server_at_rest()  # A late request would write to the next test's database.
    assert errors == []


@pytest.fixture
def sign_in(page, live_server, client_for, server_at_rest):
    """Give the browser this user's session, in place of any other."""

    def as_user(user):
        if page.url != "about:blank":  # A late answer would bring the old session's cookie back.
            page.goto("about:blank")
            server_at_rest()
        name = settings.SESSION_COOKIE_NAME
        value = client_for(user).cookies[name].value
        page.context.add_cookies([{"name": name, "value": value, "url": live_server.url}])

    return as_user


@pytest.fixture
def check_accessibility(page):
    """Run axe on the page, once it has stopped moving and with the pointer off it."""

    def check():
        page.wait_for_load_state()
        page.mouse.move(0, 0)
        page.wait_for_function(AT_REST)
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
