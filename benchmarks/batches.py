"""A ZIP of 200 photographs, and of 2,000: sent in parts, unpacked, confirmed and filed."""

import gc
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from benchmarks import _arrivals
from benchmarks.harness import Bench


def run(bench: Bench) -> None:
    day = _arrivals.a_day(200 * bench.scale)
    _arrivals.start(bench, len(day) // 4)
    from screening.imaging.models import Photograph
    from screening.processing.batches import background
    from screening.processing.models import Batch

    archive = bench.folder / "day.zip"
    with zipfile.ZipFile(archive, "w") as writing:
        for name, path in day.items():
            writing.write(path, name)
    client = bench.client(_arrivals.PHOTOGRAPHER)
    urls = client.post("/batches/start/").json()

    def sweep_while(busy: Callable[[], bool]) -> Callable[[], None]:
        def sweep() -> None:
            while busy():
                background.advance()

        return sweep

    batch = Batch.objects.get()
    bench.time("Send the ZIP", lambda: _send(client, urls["archives"], archive), repeats=1)
    background.advance(0.2)  # so that what is imported once does not count as growth
    with _arrivals.megabytes(psutil.Process()) as memory:
        unpack = sweep_while(batch.archives.filter(finished=False).exists)
        bench.time("Unpack it", unpack, repeats=1)
        bench.page("The page to confirm it", client, urls["page"])
        client.post(urls["page"])
        bench.page("Its progress", client, f"{urls['page']}progress/")
        bench.time("File it", sweep_while(Batch.objects.unfiled().exists), repeats=1)
    size = f"{archive.stat().st_size / 1e6:.0f} MB ZIP"
    bench.record("Peak memory", max(memory), "MB", target=500, note=size)
    bench.record("Photographs filed", Photograph.objects.count(), target=len(day), at_least=True)


def _send(client: Any, url: str, archive: Path) -> None:
    from django.core.files.uploadedfile import SimpleUploadedFile

    plan = client.post(url, {"path": archive.name, "size": archive.stat().st_size}).json()
    with archive.open("rb") as file:
        for number in plan["missing"]:
            part = SimpleUploadedFile("part", file.read(plan["partBytes"]))
            if client.post(plan["parts"], {"number": number, "file": part}).status_code != 200:
                raise RuntimeError("A part was refused.")
            gc.collect()  # the test client keeps each request's body in a reference cycle
