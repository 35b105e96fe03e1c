"""What a topic is given to measure with."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.harness import programmes

SIGHTLINE = [sys.executable, "-m", "screening.cli"]


@dataclass(frozen=True)
class Figure:
    """One line of the results. A target is the most it may be, or with `at_least` the least."""

    name: str
    value: float
    unit: str = ""
    target: float | None = None
    at_least: bool = False
    note: str = ""

    @property
    def missed(self) -> bool:
        if self.target is None:
            return False
        return self.value < self.target if self.at_least else self.value > self.target


@dataclass
class Bench:
    """`scale` is 1 for the usual size and 10 for ten times that. `folder` is thrown away after."""

    scale: int
    folder: Path
    postgres: str = ""
    scratch_databases: list[str] = field(default_factory=list)

    @property
    def people(self) -> int:
        return (50_000 if self.postgres else 5_000) * self.scale

    def empty_programme(self) -> None:
        """Start Django on a new programme. Commands started afterwards open the same one."""
        self._open(None)

    def programme(self) -> None:
        """The same, on a private copy of the generated programme of `people` people."""
        self._open(programmes.generated(self.people, self.postgres))

    def client(self, username: str = "coordinator") -> Any:
        """Django's test client, signed in. The generated staff are named after their roles."""
        from django.test import Client

        from screening.accounts.models import User

        client = Client(SERVER_NAME="127.0.0.1")
        client.force_login(User.objects.get(username=username))
        return client

    def record(self, name: str, value: float, unit: str = "", **more: Any) -> None:
        """Report any figure; `more` is the rest of `Figure`."""
        with (self.folder / "figures.jsonl").open("a") as file:
            print(json.dumps(asdict(Figure(name, float(value), unit, **more))), file=file)

    def time(
        self,
        name: str,
        work: Callable[[], object],
        *,
        repeats: int = 5,
        target: float | None = None,
    ) -> float:
        """Report and return the median seconds on the clock, after one warm-up if it repeats."""
        return self._time(name, work, repeats, target, "")

    def page(
        self, name: str, client: Any, url: str, *, repeats: int = 5, target: float | None = 0.3
    ) -> float:
        """Time a GET to its last byte, and count its queries."""
        from django.db import connection

        queries = []

        def count(execute: Callable[..., Any], *query: Any) -> Any:
            queries.append(query[0])
            return execute(*query)

        def get() -> None:
            response = client.get(url)
            if response.status_code != 200:
                raise RuntimeError(f"{url} answered {response.status_code}")
            for _ in response.streaming_content if response.streaming else ():
                pass

        with connection.execute_wrapper(count):
            get()
        return self._time(name, get, repeats, target, f"{len(queries)} queries", warm=True)

    def command(
        self, name: str, *arguments: object, repeats: int = 1, target: float | None = None
    ) -> float:
        """Time `sightline ARGUMENTS…`, start-up included."""
        line = [*SIGHTLINE, *map(str, arguments)]

        def run() -> None:
            done = subprocess.run(
                line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
            if done.returncode:
                raise RuntimeError(f"sightline {arguments[0]} failed: {done.stderr[-2000:]}")

        return self._time(name, run, repeats, target, "")

    def close(self) -> None:
        for database in self.scratch_databases:
            programmes.drop(self.postgres, database)

    def _time(
        self,
        name: str,
        work: Callable[[], object],
        repeats: int,
        target: float | None,
        note: str,
        warm: bool = False,
    ) -> float:
        if repeats > 1 and not warm:
            work()
        seconds, before = [], _processor_seconds()
        for _ in range(repeats):
            started = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - started)
        processor = f"processor {(_processor_seconds() - before) / repeats:.3f} s"
        median = statistics.median(seconds)
        self.record(
            name, median, "s", target=target, note=", ".join(filter(None, [processor, note]))
        )
        return median

    def _open(self, original: programmes.Programme | None) -> None:
        from screening.cli.setup import open_programme

        database = f"sightline_benchmark_run_{os.getpid()}"
        if self.postgres:
            self.scratch_databases.append(database)
        os.environ.update(programmes.copy(original, self.folder / "data", self.postgres, database))
        open_programme()


def _processor_seconds() -> float:
    """Of this process and its finished children. A database server's time is not in it."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
