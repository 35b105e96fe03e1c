"""What lies in the folder. It is polled, because a network share sends no events."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", ".temp", "~")


class Stamp(NamedTuple):
    """Changes with any write, even by a copier that keeps the original's size and date."""

    size: int
    inode: int
    modified: int
    changed: int


def stamp_of(path: str | Path) -> Stamp | None:
    """None unless it is a plain file. A link is never followed, since it could lead anywhere."""
    with suppress(FileNotFoundError):
        status = os.lstat(path)
        if S_ISREG(status.st_mode):
            return Stamp(status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return None


def scan(root: Path) -> Iterator[tuple[str, Stamp | OSError]]:
    """Each file's path below the root. Hidden and half-copied names are left for their writers."""
    failures: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=failures.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        below = os.path.relpath(folder, root)
        for name in names:
            path = name if below == "." else f"{below}/{name}"
            if name.startswith((".", "~")) or name.lower().endswith(_UNFINISHED):
                continue
            try:
                if stamp := stamp_of(f"{folder}/{name}"):
                    yield path, stamp
            except OSError as error:
                yield path, error
    for failure in failures:
        if not isinstance(failure, FileNotFoundError):
            yield str(Path(failure.filename).relative_to(root)), failure
