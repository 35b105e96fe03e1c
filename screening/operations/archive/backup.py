"""Takes a consistent copy of the database and its files while the service runs."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from tqdm import tqdm

from screening.audit import chain
from screening.audit.log import record
from screening.config.storage import DurableStorage
from screening.operations import stored
from screening.operations.archive import tables
from screening.operations.archive.manifest import (
    FILES,
    KEY,
    MANIFEST,
    SUMS,
    TABLES,
    BackupError,
    Manifest,
)
from screening.operations.models import Run

_ATTEMPTS = 5
_NEVER_CHANGED = ("originals/", "layers/", "models/")


def back_up(folder: Path, earlier: Path | None = None) -> Manifest:
    """Files that the backup `earlier` already holds are linked to, and take no more room."""
    if folder.exists() and any(folder.iterdir()):
        raise BackupError(f"{folder} is not empty. Name a new folder.")
    if folder.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise BackupError(f"{folder} is among the programme's own files. Name another folder.")
    if earlier:
        Manifest.read(earlier)
    (folder / TABLES).mkdir(parents=True)
    copy = _Copy(folder, earlier)
    # The bulk first, so that the snapshot is short: the database cannot tidy up while one lasts.
    copy.fetch(tqdm(stored.named(), "Copying", unit=" files", disable=None))
    # Before the snapshot, so that the log in the backup reaches at least as far as its note.
    copy.fetch([chain.HEAD_FILE])
    for _ in range(_ATTEMPTS):
        made_at = timezone.now()
        with tables.snapshot():
            names = stored.named()
            missing = copy.fetch(names)
            dumped = _dump(folder / TABLES)
        # A file that was rightly deleted since the snapshot began calls for a later snapshot.
        if stored.still_named(missing) == set(missing):
            break
    else:
        raise BackupError("Files kept being deleted while they were copied. Try again later.")
    lost = copy.write_sums(names)
    manifest = Manifest(
        version=version("sightline"),
        made_at=made_at.isoformat(timespec="seconds"),
        migrations=sorted(map(list, MigrationRecorder(connection).applied_migrations())),
        tables=dumped,
        files=len(names),
        lost=lost,
        sums=stored.digest_of(folder / SUMS) or "",
    )
    os.sync()
    DurableStorage(folder).save(MANIFEST, ContentFile(manifest.signed()))
    Run.objects.create(kind=Run.Kind.BACKUP, files=len(names), faults=len(lost))
    record(None, "programme.backed_up", files=len(names), lost=len(lost))
    return manifest


def _dump(folder: Path) -> dict[str, dict[str, Any]]:
    dumped = {}
    for table, model in tables.lasting(apps).items():
        with (folder / f"{table}.jsonl.gz").open("wb") as file:
            dumped[table] = tables.dump(model, file)
    return dumped


class _Copy:
    """The files' side of one backup."""

    def __init__(self, folder: Path, earlier: Path | None) -> None:
        self._folder, self._earlier = folder, earlier

    def fetch(self, names: Iterable[str]) -> list[str]:
        """Copy those not copied yet, and return those that the storage lacks."""
        wanted = (name for name in names if not (self._folder / FILES / name).exists())
        return [name for name, found in stored.each(self._fetch, wanted) if not found]

    def write_sums(self, names: list[str]) -> list[str]:
        """Read the whole copy back, and return the files that are missing or damaged."""
        kept_key = settings.DATA_DIR / KEY
        if kept_key.exists() and kept_key.read_text().strip() == settings.SECRET_KEY:
            shutil.copyfile(kept_key, self._folder / KEY)
        others = [KEY, f"{FILES}/{chain.HEAD_FILE}"]
        others += sorted(f"{TABLES}/{path.name}" for path in (self._folder / TABLES).iterdir())
        lost = []
        with (self._folder / SUMS).open("w", encoding="utf-8") as lines:
            for name in others:
                if digest := stored.digest_of(self._folder / name):
                    lines.write(f"{digest}  {name}\n")
            for name, digest in stored.each(self._read_back, names):
                if digest:
                    lines.write(f"{digest}  {FILES}/{name}\n")
                if digest is None or stored.promised_digest(name) not in (None, digest):
                    lost.append(name)
        return lost

    def _fetch(self, name: str, *, link: bool = True) -> bool:
        path = self._folder / FILES / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if link and self._earlier and name.startswith(_NEVER_CHANGED):
            with suppress(OSError):  # It is new, or the earlier backup is on another disk.
                path.hardlink_to(self._earlier / FILES / name)
                return True
        try:
            with default_storage.open(name) as source:
                path.unlink(missing_ok=True)
                with path.open("wb") as target:
                    shutil.copyfileobj(source, target)
        except FileNotFoundError:
            return False
        return True

    def _read_back(self, name: str) -> str | None:
        """A copy that is not what its name promises is taken afresh."""
        path = self._folder / FILES / name
        digest = stored.digest_of(path)
        if digest and stored.promised_digest(name) not in (None, digest):
            self._fetch(name, link=False)
            return stored.digest_of(path)
        return digest
