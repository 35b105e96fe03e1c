"""Checks the files against the database, and the database and the audit log against themselves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.core.files.storage import default_storage
from django.db import IntegrityError, connection
from django.utils import timezone
from tqdm import tqdm

from screening.audit import chain
from screening.audit.log import record
from screening.config.storage import PARTIAL_PREFIX, DurableStorage
from screening.imaging.models import Photograph, State
from screening.operations import stored
from screening.operations.models import Run

# What a killed process leaves behind, which is never the only copy of anything.
_LEFTOVER = re.compile(rf"(.*/)?{re.escape(PARTIAL_PREFIX)}\w+|layers/\d+/\d+-[0-9a-f]{{12}}\.zip")


@dataclass
class Findings:
    files: int = 0
    faults: list[str] = field(default_factory=list)
    orphans: list[str] = field(default_factory=list)
    leftovers: list[str] = field(default_factory=list)


def verify(grace: timedelta, aside: Path | None = None) -> Findings:
    """A file is written before its row, so one younger than `grace` is not yet an orphan.

    Orphans are moved to the folder `aside`, if there is one, and are then no longer faults.
    """
    settled, names = timezone.now() - grace, stored.named()
    found = Findings(files=len(names))
    checked = tqdm(
        stored.each(_fault_of, names), "Checking", len(names), unit=" files", disable=None
    )
    unsound = {name: fault for name, fault in checked if fault}
    # The service may be running, so the database is asked again about whatever looks wrong.
    for name in sorted(stored.still_named(unsound)):
        found.faults.append(f"{unsound[name]}: {name}{_photographs_in(name)}")
    known = {chain.HEAD_FILE, *names}
    unnamed = {name for name, changed in stored.held() if name not in known and changed <= settled}
    for name in sorted(unnamed - stored.still_named(unnamed)):
        (found.leftovers if _LEFTOVER.fullmatch(name) else found.orphans).append(name)
    if aside:
        _move_aside(found, aside)
    else:
        found.faults += [f"Orphaned: {name}" for name in found.orphans]
    found.faults += [*_database_faults(), *_audit_faults()]
    Run.objects.create(kind=Run.Kind.VERIFY, files=found.files, faults=len(found.faults))
    return found


def _fault_of(name: str) -> str:
    try:
        with default_storage.open(name) as file:
            if promised := stored.promised_digest(name):
                return "" if stored.digest(file) == promised else "Damaged"
            if name.startswith("layers/"):
                with ZipFile(file) as archive:
                    return "Damaged" if archive.testzip() else ""
    except FileNotFoundError:
        return "Missing"
    except BadZipFile:
        return "Damaged"
    return ""


def _photographs_in(name: str) -> str:
    keys = Photograph.objects.filter(sha256=Path(name).name).values_list("pk", flat=True)[:10]
    return f" (photograph {', '.join(map(str, keys))})" if keys else ""


def _move_aside(found: Findings, folder: Path) -> None:
    for name in found.orphans:
        with default_storage.open(name) as file:
            DurableStorage(folder).save(name, file)
    for name in (*found.orphans, *found.leftovers):
        default_storage.delete(name)
    record(None, "files.tidied", orphans=len(found.orphans), leftovers=len(found.leftovers))


def _database_faults() -> Iterator[str]:
    if connection.vendor == "sqlite":  # PostgreSQL cannot hold a broken reference
        with connection.cursor() as cursor:
            said = cursor.execute("PRAGMA quick_check").fetchall()
        yield from (f"The database file is damaged: {line}" for (line,) in said if line != "ok")
        try:
            connection.check_constraints()
        except IntegrityError as error:
            yield str(error)
    stranded = {
        "is marked as analysed, and has no result": {"state": State.DONE, "analysis": None},
        "waits for analysis, and has no job": {"state": State.QUEUED, "jobs": None},
    }
    for fault, which in stranded.items():
        for pk in Photograph.objects.filter(**which).values_list("pk", flat=True):
            yield f"Photograph {pk} {fault}."


def _audit_faults() -> Iterator[str]:
    try:
        yield from chain.faults()
    except (TypeError, ValueError):
        yield f"Damaged: {chain.HEAD_FILE}"
