"""The API, the DICOM receiver, the watched folder, FHIR delivery and the research export."""

import itertools
import os
import time
from datetime import timedelta
from functools import partial
from typing import Any

from benchmarks import _arrivals
from benchmarks.harness import Bench

RESULTS = 100


def run(bench: Bench) -> None:
    bench.programme()
    from screening.accounts import tokens
    from screening.accounts.models import User

    api = bench.client()
    api.logout()
    token = tokens.issue(User.objects.get(username="coordinator"), "benchmark")
    api.defaults["HTTP_AUTHORIZATION"] = f"Token {token}"
    files = (path.read_bytes() for path in _arrivals.photographs("idrid-lesions"))
    _reads(bench, api)
    _writes(bench, api, files)
    _dicom(bench, files)
    _folder(bench, files)
    _outbox(bench)
    _export(bench)


def _reads(bench: Bench, api: Any) -> None:
    from django.utils import timezone

    from screening.imaging.models import Photograph

    image = Photograph.objects.filter(state="done", visit__isnull=False).latest("pk")
    person = image.visit.patient.identifier
    since = f"{timezone.now() - timedelta(days=7):%Y-%m-%dT%H:%M:%SZ}"
    for name, path in {
        "One image with its analysis": f"images/{image.pk}/",
        "100 people": "patients/",
        "People by name": "patients/?q=sm",
        "People changed in a week": f"patients/?changed_since={since}",
        "A week's visits": f"visits/?date_from={since[:10]}",
        "100 images with their analyses": "images/",
        "One person's images": f"images/?patient_id={person}",
        "Queued images": "images/?status=queued",
        "100 results": "results/",
        "Results changed in a week": f"results/?changed_since={since}",
        "Open referrals": "referrals/?open=true",
        "Referrals changed in a week": f"referrals/?changed_since={since}",
        "100 FHIR reports": "fhir/DiagnosticReport",
        "One person's FHIR reports": f"fhir/DiagnosticReport?patient.identifier={person}",
    }.items():
        target = 0.01 if path.startswith(f"images/{image.pk}") else 0.3  # 100 reads a second
        bench.page(f"API: {name}", api, f"/api/v1/{path}", target=target)


def _writes(bench: Bench, api: Any, files: Any) -> None:
    from django.core.files.uploadedfile import SimpleUploadedFile

    numbers = itertools.count()

    def post(path: str, body: dict[str, Any], **options: Any) -> None:
        if (status := api.post(f"/api/v1/{path}/", body, **options).status_code) != 201:
            raise RuntimeError(f"{path} answered {status}")

    def add() -> None:
        person = {"patient_id": f"B{next(numbers):05}", "family_name": "Fictional"}
        post("patients", person | {"date_of_birth": "1960-01-01"}, content_type="application/json")

    def send() -> None:
        file = SimpleUploadedFile("a.jpg", next(files))
        post("images", {"file": file, "patient_id": "B00000", "eye": "R"})

    bench.time("API: add a person", add, target=0.3)
    bench.time("API: store a 12-megapixel photograph", send, target=0.3)


def _dicom(bench: Bench, files: Any) -> None:
    from screening.imaging.models import Camera
    from screening.integrations.dicom.receiver import Receiver
    from screening.patients.models import Patient
    from tests.factories.connections import camera_file, dcmtk

    person = Patient.objects.get(identifier="B00001")
    Camera.objects.create(site=person.site, name="Benchmark", ae_title="CAMERA")
    paths = [bench.folder / f"{number}.dcm" for number in range(4)]
    for path in paths:
        path.write_bytes(camera_file(next(files), person))
    receiver = Receiver("127.0.0.1", 0, "SIGHTLINE")
    receiver.listen()

    def call(tool: str, *arguments: object) -> None:
        said = dcmtk(tool, receiver.server.server_address[1], *arguments).stdout
        if "(Success)" not in said:
            raise RuntimeError(said)

    try:
        name = "DICOM: store a 12-megapixel JPEG with storescu"
        bench.time(name, lambda: call("storescu", "-R", "-xy", paths.pop()), repeats=3)
        keys = ("-k", "PatientName", "-k", "PatientID")
        bench.time("DICOM: the worklist with findscu", partial(call, "findscu", "-W", *keys))
    finally:
        receiver.stop()


def _folder(bench: Bench, files: Any) -> None:
    from screening.integrations.folder.watcher import Watcher

    root = bench.folder / "incoming"
    root.mkdir()
    watcher = Watcher(root, itertools.count().__next__)  # a clock on which files settle at once

    def take() -> None:
        (root / f"B00002_R_{time.monotonic_ns()}.jpg").write_bytes(next(files))
        watcher.step(), watcher.step()

    bench.time("Folder: store a 12-megapixel photograph, once still", take, repeats=3)
    for number in range(500 * bench.scale):
        (root / f"{number}.xml").write_text("<notes/>")
    watcher.step()
    bench.time("Folder: one look at 500 files, or 5,000", watcher.step)


def _outbox(bench: Bench) -> None:
    from django.conf import settings

    from screening.integrations import results
    from screening.integrations.fhir import outbox, server
    from screening.integrations.models import Connection, Dispatch, Kind
    from tests.factories.connections import ID_SYSTEM, FhirServer

    os.environ["no_proxy"] = "127.0.0.1"
    remote = FhirServer()
    settings.FHIR_URL, settings.FHIR_ID_SYSTEM = remote.url, ID_SYSTEM
    turn = partial(outbox.step, server.Server(), Connection.objects.create(kind=Kind.FHIR))
    for outcome in results.every().current().order_by("-pk")[:RESULTS]:
        remote.knows(outcome.patient)
        Dispatch.objects.create(outcome=outcome)
    bench.time(f"FHIR: deliver {RESULTS} results", lambda: list(iter(turn, False)), repeats=1)
    if Dispatch.objects.unsent().exists():
        raise RuntimeError("A result was not delivered.")
    bench.time("FHIR: look for changes and find none", turn)
    remote.stop()


def _export(bench: Bench) -> None:
    from screening.integrations.research.blanking import retina_only

    bench.page("Research export: the page", bench.client(), "/research-export/")
    bench.page("Connections: the page", bench.client(), "/connections/")
    originals = (path.read_bytes() for path in _arrivals.photographs("idrid-lesions"))
    name = "Research export: one 12-megapixel photograph"
    bench.time(name, lambda: retina_only(next(originals)), repeats=3)
