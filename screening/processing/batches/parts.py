"""A ZIP arrives in parts, so that a dropped connection costs one part, and is read in place."""

import io
from math import ceil
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from screening.processing.batches import archives, staging
from screening.processing.models import Archive, ArchivePart, Batch
from screening.processing.upload import Refused, storing

PART_BYTES = 4 * 2**20


def begin(batch: Batch, name: str, size: int, stamp: str) -> Archive:
    """The same archive again is the same row, with the parts that it already has."""
    name = archives.label(name)[-255:]
    if not 0 < size <= archives.MOST_BYTES:
        cause = _("the ZIP is too large: the limit is 50 GB") if size else _("the file is empty")
        staging.refuse(batch, name, cause)
        raise Refused(name, cause)
    with transaction.atomic():
        staging.require_open(batch, name)
        return Archive.objects.get_or_create(batch=batch, name=name, size=size, stamp=stamp)[0]


def missing(archive: Archive) -> list[int]:
    if archive.whole:
        return []
    present = set(archive.parts.values_list("number", flat=True))
    return [number for number in range(count_of(archive)) if number not in present]


def count_of(archive: Archive) -> int:
    return ceil(archive.size / PART_BYTES)


def receive(archive: Archive, number: int, part: "File[Any]") -> None:
    if archive.whole:
        return
    if number >= count_of(archive) or part.size != min(
        PART_BYTES, archive.size - number * PART_BYTES
    ):
        raise Refused(archive.name, _("a part arrived with the wrong size. Add the ZIP again"))
    with storing(archive.name):
        key = default_storage.save(f"batches/{archive.batch_id}/{archive.pk}-{number}", part)
    ArchivePart.objects.get_or_create(archive=archive, number=number, defaults={"file": key})
    if archive.parts.count() == count_of(archive):
        complete(archive)


def complete(archive: Archive) -> None:
    """Check the whole against the limits, and leave it for the sweeper to unpack."""
    try:
        with storing(archive.name, unless=archives.ArchiveError), joined(archive) as file:
            entries = len(archives.open_zip(file, archive.size)[1])
        if archive.batch.files.count() + entries > archives.MOST_ENTRIES:
            raise archives.too_many_files()
    except archives.ArchiveError as error:
        staging.refuse(archive.batch, archive.name, str(error))
        abandon(archive)
        raise Refused(archive.name, str(error)) from None
    archive.batch.files.filter(path=archive.name, sha256="").delete()
    Archive.objects.filter(pk=archive.pk).update(whole=True, entries=entries)


def release(archive: Archive) -> None:
    """Free the space that the parts take."""
    for part in archive.parts.all():
        part.delete()
        default_storage.delete(str(part.file))


def abandon(archive: Archive) -> None:
    release(archive)
    archive.delete()


def joined(archive: Archive) -> IO[bytes]:
    keys = list(archive.parts.order_by("number").values_list("file", flat=True))
    return io.BufferedReader(_Joined(keys, archive.size))


class _Joined(io.RawIOBase):
    """The parts as one file, with one of them in memory at a time."""

    def __init__(self, keys: list[str], size: int) -> None:
        self._keys, self._size, self._position = keys, size, 0
        self._number, self._content = -1, memoryview(b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:  # an OSError, which ZipFile expects, and a ValueError, which is damage
            raise io.UnsupportedOperation("a damaged archive points before its own start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        number, offset = divmod(self._position, PART_BYTES)
        if number != self._number:
            with default_storage.open(self._keys[number]) as file:
                self._number, self._content = number, memoryview(file.read())
        piece = self._content[offset : offset + len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)
