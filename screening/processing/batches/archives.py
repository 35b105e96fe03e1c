"""Read a ZIP within limits. An entry's path is only ever a label: nothing is written by it."""

import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from django.utils.translation import gettext as _

from screening.processing.upload import cause_of, printable

MOST_ENTRIES = 20_000
MOST_BYTES = 50 * 10**9
MOST_UNPACKED_BYTES = 100 * 10**9
MOST_DEPTH = 2

_MOST_GROWTH = 200  # an uncompressed photograph shrinks perhaps tenfold
_GROWTH_IGNORED_BELOW = 20 * 10**6
_LONGEST_DIRECTORY = 400 * MOST_ENTRIES  # bytes
_RECORD = b"PK\x01\x02"
_MOST_RECORDS = 2 * MOST_ENTRIES  # folders and clutter have records too
_LONGEST_PATH = 500
_ENCRYPTED = 0x1
_CLUTTER = frozenset({"thumbs.db", "desktop.ini", "dicomdir"})
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, UnicodeDecodeError, zlib.error)


class ArchiveError(ValueError):
    """The message is the cause."""


def label(path: str) -> str:
    parts = printable(path).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))[-_LONGEST_PATH:]


def is_clutter(path: str) -> bool:
    """What operating systems and DICOM media leave beside the photographs."""
    *folders, name = label(path).casefold().split("/")
    return "__macosx" in folders or name.startswith("._") or name in {*_CLUTTER, ".ds_store"}


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def open_zip(file: IO[bytes], size: int) -> tuple[ZipFile, list[ZipInfo]]:
    """The archive and its files. Only its directory is read, so a refusal is quick."""
    guarded: Any = _DirectoryGuard(file)
    try:
        archive = ZipFile(guarded)
    except ArchiveError:
        raise
    except (*_DAMAGE, ValueError):
        raise ArchiveError(_("the file is not a ZIP, or is damaged or truncated")) from None
    guarded.read = file.read
    entries = [e for e in archive.infolist() if e.filename and not e.is_dir()]
    entries = [entry for entry in entries if not is_clutter(entry.filename)]
    if not entries:
        raise ArchiveError(_("the ZIP holds no files"))
    if len(entries) > MOST_ENTRIES:
        raise too_many_files()
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > min(MOST_UNPACKED_BYTES, max(_GROWTH_IGNORED_BELOW, _MOST_GROWTH * size)):
        raise ArchiveError(
            _("the ZIP is too large once unpacked: the limit is 100 GB, or 200 times its size")
        )
    if all(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise _encrypted()
    return archive, entries


def files_in(
    archive: ZipFile, entry: ZipInfo, folder: str, depth: int = 1
) -> Iterator[tuple[str, bytes | ArchiveError]]:
    """The entry's path and content, or why there is none; for an inner ZIP, each of its files."""
    path = label(f"{folder}/{entry.filename}")
    try:
        data = _read(archive, entry)
        if not is_zip(data):
            yield path, data
            return
        if depth >= MOST_DEPTH:
            raise ArchiveError(
                _("the ZIP is nested too deeply: one ZIP inside another is the limit")
            )
        inner, entries = open_zip(BytesIO(data), entry.compress_size)
    except ArchiveError as error:
        yield path, error
        return
    for inner_entry in entries:
        yield from files_in(inner, inner_entry, path, depth + 1)


def too_many_files() -> ArchiveError:
    return ArchiveError(_("there are too many files: the limit is 20,000 in a batch"))


def _encrypted() -> ArchiveError:
    return ArchiveError(_("it is protected by a password: unpack it and add the folder"))


def _read(archive: ZipFile, entry: ZipInfo) -> bytes:
    """Deflate alone can be told where to stop, so an entry that lies about its size is harmless."""
    from analysis import reading

    if entry.flag_bits & _ENCRYPTED:
        raise _encrypted()
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ArchiveError(_("it is compressed in an unusual way: unpack it and add the folder"))
    if entry.file_size > reading.MAX_BYTES:
        raise ArchiveError(cause_of(reading.UnreadableError(reading.Refusal.TOO_LARGE)))
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size)
    except (*_DAMAGE, ValueError):
        raise ArchiveError(_("the file is damaged inside the ZIP")) from None


class _DirectoryGuard:
    """`ZipFile` reads a directory in one call, so a vast one is refused before it is parsed."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > _LONGEST_DIRECTORY:
            raise too_many_files()
        data = self._file.read(size)
        if data.count(_RECORD) > _MOST_RECORDS:
            raise too_many_files()
        return data
