"""What a backup holds. The manifest is written last, so a folder without one is no backup."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, Self

from screening.audit import signing

MANIFEST, SUMS, KEY = "manifest.json", "SHA256SUMS", "secret-key"
FILES, TABLES = "files", "tables"
FORMAT = 1


class BackupError(Exception):
    """The message says what is wrong, and what to do."""


@dataclass(frozen=True)
class Manifest:
    version: str
    made_at: str
    migrations: list[list[str]]
    tables: dict[str, dict[str, Any]]
    """By name: its `columns`, its number of `rows`, and the `last_id` that it ever gave."""
    files: int
    lost: list[str]
    """Files that were already missing or damaged in the programme."""
    sums: str
    """The hash of `SUMS`, which holds the hash of everything else."""
    format: int = FORMAT
    signature: str = ""

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            said = json.loads((folder / MANIFEST).read_bytes())
            if said["format"] > FORMAT:
                raise BackupError(f"A newer Sightline ({said['version']}) made it. Install that.")
            return cls(**said)
        except FileNotFoundError:
            raise BackupError(f"{folder} has no {MANIFEST}: it is no finished backup.") from None
        except (KeyError, TypeError, ValueError) as error:
            raise BackupError(f"{folder / MANIFEST} is damaged.") from error

    @property
    def rows(self) -> int:
        return sum(table["rows"] for table in self.tables.values())

    @property
    def content(self) -> str:
        return json.dumps(asdict(replace(self, signature="")), sort_keys=True)

    def signed(self) -> bytes:
        whole = replace(self, signature=signing.sign(self.content))
        return json.dumps(asdict(whole), indent=1).encode()


def sums(folder: Path) -> Iterator[tuple[str, str]]:
    """Each path in the backup, and its hash."""
    with (folder / SUMS).open(encoding="utf-8") as lines:
        for line in lines:
            digest, _, name = line.rstrip("\n").partition("  ")
            if name.startswith("/") or ".." in PurePosixPath(name).parts:
                raise BackupError(f"{SUMS} names a file outside the backup.")
            yield name, digest
