"""Generated programmes: made once, kept in a cache, and copied for each use."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

CACHE = Path(os.environ.get("BENCHMARK_CACHE") or "~/.cache/sightline-benchmarks").expanduser()


@dataclass(frozen=True)
class Programme:
    folder: Path
    database: str


def generated(people: int, postgres: str) -> Programme:
    """`postgres` is the URL of a server on which databases may be made, or "" for SQLite."""
    server = hashlib.sha256(postgres.encode()).hexdigest()[:8]
    name = f"postgresql-{server}-{people}" if postgres else f"sqlite-{people}"
    programme = Programme(CACHE / name, f"sightline_benchmark_{people}")
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (programme.folder / "complete").exists():
            shutil.rmtree(programme.folder, ignore_errors=True)
            if postgres:
                drop(postgres, programme.database)
            variables = copy(None, programme.folder, postgres, programme.database)
            generate = [sys.executable, "-m", "benchmarks.harness.generate", str(people)]
            subprocess.run(generate, env=os.environ | variables, check=True)
            (programme.folder / "complete").touch()
    return programme


def forget() -> None:
    """Have every programme generated again when it is next needed."""
    for marker in CACHE.glob("*/complete"):
        marker.unlink()


def copy(original: Programme | None, folder: Path, postgres: str, database: str) -> dict[str, str]:
    """Copy a programme, or start an empty one, and return the variables that open it."""
    if original:
        shutil.copytree(original.folder, folder)
    url = ""
    if postgres:
        template = f"TEMPLATE {original.database} STRATEGY FILE_COPY" if original else ""
        _execute(postgres, f"CREATE DATABASE {database} {template}")
        url = urlsplit(postgres)._replace(path=f"/{database}").geturl()
    return {"SIGHTLINE_DATA": str(folder), "DATABASE_URL": url}


def drop(postgres: str, database: str) -> None:
    _execute(postgres, f"DROP DATABASE IF EXISTS {database} WITH (FORCE)")


def _execute(postgres: str, statement: str) -> None:
    import psycopg

    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(statement)
