"""What the upload and batch topics share: real photographs, people to own them, and a gauge."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import Bench

DATA = Path(__file__).parents[2] / "shared" / "data"
PHOTOGRAPHER = "photographer"


def photographs(*folders: str) -> list[Path]:
    found = [path for folder in folders for path in sorted((DATA / folder / "images").glob("*"))]
    if not found:
        raise SystemExit(f"This topic needs the photographs in {DATA}.")
    return found


def a_day(count: int) -> dict[str, Path]:
    """Different photographs under the names that a camera gives, four to a person."""
    today = date.today()
    return {
        f"{number // 4:05}_{today:%Y%m%d}_101502_Color_{'LLRR'[number % 4]}_{number:04}.jpg": path
        for number, path in enumerate(photographs("deepdrid", "idrid")[:count])
    }


def start(bench: Bench, people: int) -> Any:
    """An empty programme with people of the IDs 00000 and up. Returns its photographer."""
    bench.empty_programme()
    from screening.accounts.services import create_user
    from screening.patients.models import Patient

    user = create_user(PHOTOGRAPHER, "uploader", None)
    known = {"site": user.home_site, "family_name": "Fictional", "date_of_birth": date(1960, 1, 1)}
    Patient.objects.bulk_create(Patient(identifier=f"{n:05}", **known) for n in range(people))
    return user


@contextmanager
def megabytes(process: psutil.Process) -> Iterator[list[float]]:
    """The process's resident memory, sampled every 5 ms."""
    samples, finished = [process.memory_info().rss / 1e6], threading.Event()

    def sample() -> None:
        while not finished.wait(0.005):
            samples.append(process.memory_info().rss / 1e6)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        finished.set()
        thread.join()
