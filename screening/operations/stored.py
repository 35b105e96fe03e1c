"""The programme's files: which ones the database names, and which ones the storage holds."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, TypeVar

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import FileField, Model, QuerySet

from screening.operations.batching import in_batches

CACHE = "cache/"  # remade on demand, so neither backed up nor checked
_AT_ONCE = 4

_Result = TypeVar("_Result")


def file_columns(model: type[Model]) -> list[str]:
    return [field.name for field in model._meta.concrete_fields if isinstance(field, FileField)]


def named() -> list[str]:
    """Every file that a row names, once each."""
    found: set[str] = set()
    for rows, _column in _naming():
        found.update(rows.iterator())
    return sorted(found - {""})


def still_named(names: Iterable[str]) -> set[str]:
    """Those of these that a row names. Ask for many at once: the columns have no index."""
    return {
        name
        for some in in_batches(names)
        for rows, column in _naming()
        for name in rows.filter(**{f"{column}__in": some})
    }


def _naming() -> Iterator[tuple[QuerySet[Any, str], str]]:
    for model in apps.get_models():
        for column in file_columns(model):
            yield model._base_manager.values_list(column, flat=True), column


def held() -> Iterator[tuple[str, datetime]]:
    """The name and time of every file but the cache's."""
    storage: Any = default_storage
    if hasattr(storage, "bucket"):
        for file in storage.bucket.objects.all():
            if not (file.key.startswith(CACHE) or file.key.endswith("/")):
                yield file.key, file.last_modified
        return
    root = Path(storage.location)
    for top in set(root.glob("*")) - {root / CACHE}:
        for path in filter(Path.is_file, top.rglob("*") if top.is_dir() else [top]):
            try:
                changed = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            except FileNotFoundError:
                continue
            yield path.relative_to(root).as_posix(), changed


def digest(file: IO[bytes]) -> str:
    sha256 = hashlib.sha256()
    while chunk := file.read(2**20):
        sha256.update(chunk)
    return sha256.hexdigest()


def digest_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return digest(file)
    except FileNotFoundError:
        return None


def promised_digest(name: str) -> str | None:
    """Originals and models are stored under the hash of their content."""
    return Path(name).name if name.startswith(("originals/", "models/")) else None


def each(work: Callable[[str], _Result], names: Iterable[str]) -> Iterator[tuple[str, _Result]]:
    """Work on several files at once, since most of the time goes in waiting for storage."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for some in in_batches(names):
            yield from zip(some, pool.map(work, some), strict=True)
