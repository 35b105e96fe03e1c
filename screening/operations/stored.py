"""The programme's files: which ones the database names, and which ones the storage holds."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeVar

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import FileField, Model

CACHE = "cache/"  # remade on demand, so neither backed up nor checked
_AT_ONCE = 4

_Result = TypeVar("_Result")


def file_columns(model: type[Model]) -> list[str]:
    return [field.name for field in model._meta.concrete_fields if isinstance(field, FileField)]


def named() -> Iterator[str]:
    """Every file that a row names, once each."""
    for model in apps.get_models():
        for column in file_columns(model):
            rows = model._base_manager.exclude(**{column: ""}).order_by(column)
            yield from rows.values_list(column, flat=True).distinct().iterator()


def is_named(name: str) -> bool:
    return any(
        model._base_manager.filter(**_finding(column, name)).exists()
        for model in apps.get_models()
        for column in file_columns(model)
    )


def _finding(column: str, name: str) -> dict[str, str]:
    """An original's hash has an index, and its name has none."""
    return {column: name} | ({"sha256": Path(name).name} if column == "original" else {})


def held(prefix: str = "") -> Iterator[tuple[str, datetime]]:
    """The name and time of every file but the cache's. A prefix need not end at a folder."""
    storage: Any = default_storage
    if hasattr(storage, "bucket"):
        objects = storage.bucket.objects.filter(Prefix=prefix)
        found = ((each.key, each.last_modified) for each in objects if not each.key.endswith("/"))
        yield from (file for file in found if not file[0].startswith(CACHE))
        return
    root = Path(storage.location)
    for top in root.glob(f"{prefix}*"):
        if top != root / CACHE:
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
    rest = iter(names)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        while some := list(islice(rest, 64 * _AT_ONCE)):
            yield from zip(some, pool.map(work, some), strict=True)
