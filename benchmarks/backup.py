"""Backup, integrity check and restore of the generated programme, with 3 MB originals."""

import os
from random import Random
from unittest import mock

from benchmarks._cost import cost_of
from benchmarks.harness import Bench, programmes

ORIGINALS, ORIGINAL_BYTES = 50, 3_000_000


def run(bench: Bench) -> None:
    bench.programme()
    from screening.operations.archive.manifest import Manifest
    from screening.patients.models import Patient

    _store_originals(ORIGINALS * bench.scale)
    first, second = bench.folder / "first", bench.folder / "second"
    _measure(bench, "Back up", "backup", first)
    _measure(bench, "Back up again, with --link-to", "backup", second, "--link-to", first)
    bench.record("Rows", Manifest.read(first).rows)
    for part in ("tables", "files"):
        size = sum(path.stat().st_size for path in (first / part).rglob("*") if path.is_file())
        bench.record(f"In the backup's {part}/", size / 1e6, "MB")
    _measure(bench, "Verify", "verify")

    database = f"sightline_benchmark_restored_{os.getpid()}"
    if bench.postgres:
        bench.scratch_databases.append(database)
    elsewhere = programmes.copy(None, bench.folder / "restored", bench.postgres, database)
    with mock.patch.dict(os.environ, elsewhere):
        _measure(bench, "Restore", "restore", second)

    person = Patient.objects.filter(visits__photographs__isnull=False).latest("pk").identifier
    bench.command("Export one person", "export-person", person, bench.folder / "person.zip")
    bench.command("Erase one person", "erase", person, "--reason", "error", "--confirm", person)
    bench.page("Status page", bench.client("admin"), "/status/")


def _store_originals(count: int) -> None:
    """The generated photographs share one file. Give some a file of their own, of random bytes."""
    from django.core.files.base import ContentFile

    from screening.imaging import originals
    from screening.imaging.models import Photograph

    for pk in list(Photograph.objects.order_by("pk").values_list("pk", flat=True)[:count]):
        file = ContentFile(Random(pk).randbytes(ORIGINAL_BYTES))
        sha256 = originals.digest(file)
        name = originals.store(sha256, file)
        Photograph.objects.filter(pk=pk).update(sha256=sha256, original=name)


def _measure(bench: Bench, name: str, *arguments: object) -> None:
    cost = cost_of(*arguments)
    if cost.status:
        raise RuntimeError(f"sightline {arguments[0]} failed: {cost.output[-2000:]}")
    note = f"processor {cost.processor:.1f} s, {cost.megabytes:.0f} MB"
    bench.record(name, cost.seconds, "s", note=note)
