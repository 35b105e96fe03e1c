"""Upload to verdict, and refusals, over HTTP against `sightline serve`."""

import io
import socket
import statistics
import struct
import subprocess
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import requests

from benchmarks import _arrivals
from benchmarks.harness import Bench
from benchmarks.harness.bench import SIGHTLINE

SCALES = (1,)
VISITS = 3  # for each median
BACKLOG = 200
SLOTS = [("R", "macula"), ("R", "disc"), ("L", "macula"), ("L", "disc")]


def run(bench: Bench) -> None:
    people = BACKLOG // 4
    user = _arrivals.start(bench, people + 2 * VISITS + 1)
    from screening.patients.models import Patient
    from screening.patients.services import open_visit
    from screening.processing.batches import closing
    from screening.processing.models import Job

    batch = _staged(user)
    visits = (open_visit(user, person) for person in list(Patient.objects.order_by("pk")[people:]))
    files = iter(_arrivals.photographs("idrid-lesions"))
    with _serving(bench) as (browser, web):

        def median() -> float:
            return statistics.median(_visit(browser, next(visits), files) for _ in range(VISITS))

        name = "Four 12-megapixel photographs, upload to verdict"
        bench.record(f"{name}: first after a start", _visit(browser, next(visits), files), "s")
        _refusals(bench, browser, web, open_visit(user, Patient.objects.earliest("pk")).pk)
        bench.record(name, median(), "s", target=3)

        closing.confirm(user, batch)
        waiting = Job.objects.filter(state="queued")
        _wait(lambda: waiting.count() >= 20)
        seconds = median()
        left = waiting.count() + batch.files.filter(state="waiting").count()
        if not left:
            raise RuntimeError("The batch ended before the measurement did.")
        note = f"{left} of {BACKLOG} still waiting"
        bench.record(f"{name}: during a bulk import", seconds, "s", target=3, note=note)


class _Browser(requests.Session):
    def __init__(self, address: str, session: str) -> None:
        super().__init__()
        self.address, self.trust_env = address, False
        self.cookies.update({"sessionid": session, "csrftoken": "b" * 32})
        self.headers["X-CSRFToken"] = "b" * 32

    def request(self, method: str, url: str, *args: Any, **kwargs: Any) -> requests.Response:  # type: ignore[override]
        return super().request(method, self.address + url, *args, **kwargs)

    def healthy(self) -> bool:
        with suppress(requests.ConnectionError):
            return self.get("/healthz").ok
        return False


@contextmanager
def _serving(bench: Bench) -> Iterator[tuple[_Browser, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    session = bench.client(_arrivals.PHOTOGRAPHER).cookies["sessionid"].value
    browser = _Browser(f"http://127.0.0.1:{port}", session)
    command = [*SIGHTLINE, "serve", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            _wait(browser.healthy)
            children = psutil.Process(server.pid).children()
            yield browser, next(child for child in children if _listens(child, port))
        finally:
            server.terminate()


def _listens(process: psutil.Process, port: int) -> bool:
    return any(open_one.laddr.port == port for open_one in process.net_connections("tcp"))


def _staged(user: Any) -> Any:
    from django.core.files.base import ContentFile

    from screening.processing.batches import staging

    batch = staging.start(user, None)
    for name, path in _arrivals.a_day(BACKLOG).items():
        staging.add(batch, ContentFile(path.read_bytes()), name)
    return batch


def _visit(browser: _Browser, visit: Any, files: Iterator[Path]) -> float:
    """Seconds from the first byte sent until the page, polling as it does, shows four verdicts."""
    contents = [next(files).read_bytes() for _ in SLOTS]
    started = time.perf_counter()
    for (eye, field), content in zip(SLOTS, contents, strict=True):
        said, file = {"eye": eye, "field": field}, {"file": ("a.jpg", content)}
        browser.post(f"/visits/{visit.pk}/upload/", said, files=file).raise_for_status()
    _wait(lambda: "Queued" not in browser.get(f"/visits/{visit.pk}/board/").text, pause=0.3)
    seconds = time.perf_counter() - started
    if visit.photographs.filter(state="done").count() != len(SLOTS):
        raise RuntimeError("A photograph was not analysed.")
    return seconds


def _refusals(bench: Bench, browser: _Browser, web: psutil.Process, visit: int) -> None:
    whole = _arrivals.photographs("idrid-lesions")[-1].read_bytes()
    archives = browser.post("/batches/start/").json()["archives"]

    def upload(content: bytes) -> requests.Response:
        return browser.post(f"/visits/{visit}/upload/", files={"file": ("a.jpg", content)})

    def send_zip(content: bytes) -> requests.Response:
        plan = browser.post(archives, {"path": "a.zip", "size": len(content)}).json()
        for number in plan["missing"]:
            part = content[number * plan["partBytes"] :][: plan["partBytes"]]
            response = browser.post(plan["parts"], {"number": number}, files={"file": part})
        return response

    cases: dict[str, tuple[Callable[[bytes], requests.Response], Callable[[], bytes]]] = {
        "an empty file": (upload, bytes),
        "a truncated photograph": (upload, lambda: whole[: len(whole) // 2]),
        "199 MB that is no image": (upload, lambda: b"x" * 199_000_000),
        "a 201 MB file": (upload, lambda: whole.ljust(201_000_000, b"\0")),
        "a 900-megapixel PNG": (upload, _vast_png),
        "a ZIP that unpacks to 1,000 times its size": (send_zip, _swelling_zip),
        "a ZIP of 100,000 files": (send_zip, _crowded_zip),
    }
    with _arrivals.megabytes(web) as memory:
        for name, (send, make) in cases.items():
            content, started, before = make(), time.perf_counter(), sum(web.cpu_times()[:2])
            response = send(content)
            if response.status_code not in (413, 422):
                raise RuntimeError(f"{name} was answered with {response.status_code}")
            seconds = time.perf_counter() - started
            note = f"server's processor {sum(web.cpu_times()[:2]) - before:.2f} s"
            bench.record(f"Refuse {name}", seconds, "s", target=2, note=note)
    bench.record("Peak memory of the web process while refusing", max(memory), "MB", target=500)


def _vast_png(side: int = 30_000) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(f">I4s{len(body)}sI", len(body), kind, body, zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    rows = chunk(b"IDAT", zlib.compress(bytes(side * (side // 8 + 1)), 1))
    return b"\x89PNG\r\n\x1a\n" + header + rows + chunk(b"IEND", b"")


def _swelling_zip() -> bytes:
    return _zipped({"a.tif": bytes(150_000_000)}, zipfile.ZIP_DEFLATED)


def _crowded_zip() -> bytes:
    return _zipped({f"{number}.jpg": b"" for number in range(100_000)}, zipfile.ZIP_STORED)


def _zipped(files: dict[str, bytes], compression: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _wait(condition: Callable[[], bool], pause: float = 0.2) -> None:
    deadline = time.monotonic() + 180
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError("The service did not answer in three minutes.")
        time.sleep(pause)
