"""Backup, integrity check and restore of the generated programme. Its pictures are one file."""

import os
import subprocess

from benchmarks.harness import Bench
from benchmarks.harness.bench import SIGHTLINE


def run(bench: Bench) -> None:
    bench.programme()
    from screening.operations.archive.manifest import Manifest
    from screening.patients.models import Patient

    backup = bench.folder / "backup"
    bench.command("Back up", "backup", backup)
    bench.record("Rows", Manifest.read(backup).rows)
    size = sum(path.stat().st_size for path in (backup / "tables").iterdir())
    bench.record("Tables in the backup", size / 1e6, "MB")
    bench.command("Verify", "verify")

    elsewhere = os.environ | {"SIGHTLINE_DATA": str(bench.folder / "restored"), "DATABASE_URL": ""}
    restore = [*SIGHTLINE, "restore", str(backup)]
    bench.time(
        "Restore to SQLite",
        lambda: subprocess.run(restore, env=elsewhere, check=True, capture_output=True),
        repeats=1,
    )
    person = Patient.objects.filter(visits__photographs__isnull=False).latest("pk").identifier
    bench.command("Export one person", "export-person", person, bench.folder / "person.zip")
    bench.command("Erase one person", "erase", person, "--reason", "error", "--confirm", person)
    admin = bench.client("admin")
    bench.page("Status page", admin, "/status/")
