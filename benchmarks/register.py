"""Importing and exporting the register, inviting, and printing letters."""

import os
import random
import subprocess
import time
from datetime import date, timedelta
from pathlib import Path

from benchmarks.harness.bench import SIGHTLINE, Bench
from screening.tables.workbooks import xlsx_chunks
from screening.tables.writing import csv_chunks

HEADER = ["Patient ID", "Surname", "First name", "DOB", "Sex", "Diabetes", "Practice"]
HEADER += ["Address", "Postcode", "Phone", "Email"]


def run(bench: Bench) -> None:
    bench.empty_programme()
    count, file = 10_000 * bench.scale, bench.folder / "register.csv"
    file.write_text("".join(csv_chunks(HEADER, _people(count))), newline="")
    with (workbook := bench.folder / "register.xlsx").open("wb") as out:
        out.writelines(xlsx_chunks(HEADER, _people(count, moved=True)))
    _import(bench, "Import new people from CSV", file)
    _import(bench, "Import the same file again", file)
    _import(bench, "Import XLSX that changes a tenth", workbook)
    bench.command("Export the register", "export-register")
    _letters(bench, 50 * bench.scale)


def _people(count: int, moved: bool = False) -> list[list[str]]:
    choose = random.Random(1)

    def name() -> str:
        return "".join(
            choose.choices(["ma", "ri", "ño", "ka", "lé", "son", "th", "ús"], k=4)
        ).title()

    return [
        [
            f"{number:010}",
            name(),
            name(),
            f"{date(1930, 1, 1) + timedelta(choose.randrange(29_000)):%d/%m/%Y}",
            choose.choice(["Female", "Male"]),
            choose.choice(["Type 1", "Type 2"]),
            f"Practice {number % 200}",
            f"{number % 300} {'New' if moved and number % 10 == 0 else 'Old'} Road",
            f"AB{number % 99} {number % 9}CD",
            f"01632 {number:06}",
            f"person{number}@example.org",
        ]
        for number in range(count)
    ]


def _import(bench: Bench, name: str, file: Path) -> None:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen([*SIGHTLINE, "import-register", file], stdout=quiet, stderr=quiet)
    _pid, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{name} failed")
    note = f"processor {usage.ru_utime + usage.ru_stime:.1f} s"
    bench.record(name, time.perf_counter() - started, "s", target=30, note=note)
    bench.record(f"{name}: memory", usage.ru_maxrss / 1024, "MB", target=500)


def _letters(bench: Bench, count: int) -> None:
    from screening.accounts.services import create_user
    from screening.followup.letters.posting import make_batch
    from screening.followup.recall.invitations import invite_many
    from screening.patients.models import Patient

    user = create_user("coordinator", "coordinator")
    people = Patient.objects.all()[:count]
    bench.time("Invite", lambda: list(invite_many(people, by=user, slots=None)), repeats=1)
    bench.time("Make a batch of letters", lambda: make_batch(user.home_site, by=user), repeats=1)
    bench.page(
        "The batch as a PDF", bench.client(), "/letters/batches/1/pdf/", repeats=1, target=None
    )
