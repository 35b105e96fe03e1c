"""Grading: the next case after a submit, with four 12-megapixel photographs in each visit."""

import io
import shutil
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from benchmarks.harness import Bench
from benchmarks.harness.bench import SIGHTLINE

WAITING = 5_000
GRADED = 15  # through each interface
FIELDS = [("R", "macula"), ("R", "disc"), ("L", "macula"), ("L", "disc")]

TWO_READY = """() => document.querySelectorAll(".screen[data-painted]").length === 2
  && document.querySelector("[data-part=said]").textContent !== "Saving…"
"""
# From the Enter key's own time stamp to the end of the first frame that shows the next visit.
STOPWATCH = """() => { window.elapsed = new Promise((done) => {
  const onScreen = () => document.querySelector(".screen[data-painted]:not([inert])");
  const before = onScreen();
  document.addEventListener("keydown", ({ timeStamp }) => {
    const look = () => {
      if (!onScreen() || onScreen() === before) requestAnimationFrame(look);
      else setTimeout(() => done(performance.now() - timeStamp));
    };
    requestAnimationFrame(look);
  }, { once: true });
}); }"""


def run(bench: Bench) -> None:
    bench.empty_programme()
    from screening.accounts.services import create_user

    create_user("ophthalmologist", "ophthalmologist", None)
    _fill_queue(WAITING * bench.scale)
    client = bench.client("ophthalmologist")
    bench.page("Review queue", client, "/review/")

    slots = count(1)
    normal = {"R": "clear", "L": "clear"}

    def post(url: str, values: dict[str, Any]) -> None:
        if (status := client.post(url, values).status_code) != 200:
            raise RuntimeError(f"{url} answered {status}")

    bench.time("Load a case", lambda: post("/review/workstation/next/", {}), repeats=GRADED)
    bench.time("Derive a grade", lambda: post("/review/slots/1/draft/", normal), repeats=GRADED)
    bench.time(
        "Store a grade",
        lambda: post(f"/review/slots/{next(slots)}/submit/", normal),
        repeats=GRADED,
    )
    if chromium := shutil.which("chromium"):
        with _web_server() as address:
            turns = _in_chromium(chromium, address, client.cookies["sessionid"].value)
        seconds, drawing, preloading = zip(*turns, strict=True)
        thread = f"page's processor {statistics.median(drawing):.3f} s"
        note = f"slowest of {GRADED} {max(seconds):.3f} s, {thread}"
        median = statistics.median(seconds)
        bench.record("Enter to next case on screen", median, "s", target=0.1, note=note)
        bench.record("Then, until the case after is ready", statistics.median(preloading), "s")


def _photograph(turn: int) -> Any:
    """The public-domain retina, enlarged, with a sensor's noise so that it is a camera's size."""
    import numpy as np
    from django.core.files.base import ContentFile
    from PIL import Image, ImageOps
    from skimage import data

    retina = Image.fromarray(data.retina()).rotate(4 * turn)
    retina = ImageOps.mirror(retina) if FIELDS[turn][0] == "R" else retina
    pixels = np.asarray(ImageOps.pad(retina, (4288, 2848)))
    noise = np.random.default_rng(turn).integers(0, 6, pixels.shape, np.uint8)
    file = io.BytesIO()
    Image.fromarray(np.minimum(pixels, 250) + noise).save(file, "JPEG", quality=95)
    return ContentFile(file.getvalue(), f"{turn}.jpg")


def _fill_queue(waiting: int) -> None:
    """One visit goes through the real upload and analysis, and the rest are copies of its rows."""
    from datetime import date

    from django.db import transaction

    from screening.accounts.models import Site
    from screening.imaging.models import Photograph
    from screening.patients.models import Patient, Visit
    from screening.patients.pathway import visit_changed
    from screening.processing.identity import Claim
    from screening.processing.models import Analysis
    from screening.processing.upload import Arrival, accept
    from screening.processing.worker import run_pending
    from screening.review.models import Case, Slot

    site = Site.objects.default()
    people = Patient.objects.bulk_create(
        Patient(
            site=site, identifier=str(n), family_name="Fictional", date_of_birth=date(1960, 1, 1)
        )
        for n in range(waiting)
    )
    first, *others = Visit.objects.bulk_create(Visit(patient=each, site=site) for each in people)
    for turn, (eye, field) in enumerate(FIELDS):
        accept(Arrival(_photograph(turn), "page", visit=first, claim=Claim(eye=eye, field=field)))
    run_pending()
    Photograph.objects.update(held=False, set_aside_at=None)

    def copy(row: Any, **changes: Any) -> Any:
        values = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
        return type(row)(**values | {"id": None} | changes)

    with transaction.atomic():
        originals = list(Analysis.objects.select_related("photograph"))
        shown, unseen = others[: 3 * GRADED], others[3 * GRADED :]
        for visit in shown:
            for analysis in originals:
                photograph = copy(analysis.photograph, visit_id=visit.pk)
                photograph.save()
                copy(analysis, photograph_id=photograph.pk).save()
        for visit in (first, *shown):
            visit_changed(visit)
        Slot.objects.update(priority=1)
        case, slot = Case.objects.latest("pk"), Slot.objects.latest("pk")
        cases = Case.objects.bulk_create(copy(case, visit_id=visit.pk) for visit in unseen)
        Slot.objects.bulk_create(copy(slot, case_id=each.pk) for each in cases)


@contextmanager
def _web_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*SIGHTLINE, "web", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            server.stdout.readline()  # printed once it listens
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _in_chromium(chromium: str, address: str, session: str) -> list[tuple[float, float, float]]:
    """For each submit: the wait, the page's processor time in it, and the time to load ahead."""
    from playwright.sync_api import sync_playwright

    turns = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.set_default_timeout(120_000)
        tools = page.context.new_cdp_session(page)
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": address}])
        page.goto(f"{address}/review/workstation/")
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        page.wait_for_function(TWO_READY)
        for _ in range(GRADED):
            page.keyboard.press("n")
            page.wait_for_selector(".screen:not([inert]) [data-tone=success]")
            page.evaluate(STOPWATCH)
            before = busy()
            page.keyboard.press("Enter")
            waited = page.evaluate("window.elapsed") / 1000
            drawing, shown = busy() - before, time.perf_counter()
            page.wait_for_function(TWO_READY)
            turns.append((waited, drawing, time.perf_counter() - shown))
    return turns
