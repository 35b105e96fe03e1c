"""The sweeper's share: unpack archives and file confirmed batches, a few seconds at a time.

Every step can be repeated, so a process killed anywhere leaves the rest for the next turn.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError
from django.utils.translation import gettext as _

from screening.processing import jobs, upload
from screening.processing.batches import archives, closing, parts, proposals, staging
from screening.processing.models import Archive, Batch, BatchFile, BatchState, FileState
from screening.processing.upload import NotStored, Refused

logger = logging.getLogger(__name__)

_TURN = 10  # seconds
_ROWS_A_TURN = 1000
_BREATH = 0.02  # seconds between files; SQLite has one writer, and no queue for it
_GIVE_WAY = 0.5  # the same, while someone at a camera waits for a result


def advance(seconds: float = _TURN) -> None:
    """The pieces of work take a file each in rotation, so a small batch never waits for a large."""
    deadline = time.monotonic() + seconds
    working = [
        *map(_unpack, Archive.objects.filter(whole=True, finished=False).select_related("batch")),
        *map(_file, Batch.objects.filter(state=BatchState.FILING)),
    ]
    while working and time.monotonic() < deadline:
        working = [steps for steps in working if _step(steps)]


def _step(steps: Iterator[bool]) -> bool:
    try:
        return next(steps, False)
    except Exception as error:
        logger.warning("A batch was interrupted by %s, and will carry on", type(error).__name__)
        return False


def _unpack(archive: Archive) -> Iterator[bool]:
    batch, progress = archive.batch, Archive.objects.filter(pk=archive.pk)
    room = archives.MOST_ENTRIES - batch.files.count()
    with parts.joined(archive) as file, suppress(_Full):
        opened, entries = archives.open_zip(file, archive.size)
        for done, entry in enumerate(entries[archive.unpacked :], archive.unpacked + 1):
            for path, content in archives.files_in(opened, entry, archive.name):
                if (room := room - 1) < 0:
                    staging.refuse(batch, archive.name, str(archives.too_many_files()))
                    raise _Full
                if isinstance(content, bytes):
                    staging.add(batch, ContentFile(content), path)
                else:
                    staging.refuse(batch, path, str(content))
            progress.update(unpacked=done)
            yield True
    progress.update(finished=True)
    parts.release(archive)


class _Full(Exception):
    """Inner archives have brought the batch to its limit."""


def _file(batch: Batch) -> Iterator[bool]:
    """One person's files together, so that each visit is soon complete."""
    waiting = batch.files.filter(state=FileState.WAITING).order_by("identifier", "pk")
    for row in waiting[:_ROWS_A_TURN]:
        try:
            _file_one(row)
        except (NotStored, OperationalError):
            raise
        except Exception as error:
            logger.error("%s raised %s, and stays in its batch", row, type(error).__name__)
        time.sleep(_GIVE_WAY if jobs.someone_waits() else _BREATH)
        yield True
    closing.finish(batch)


def _file_one(row: BatchFile) -> None:
    try:
        with (
            upload.storing(row.path, unless=FileNotFoundError),
            default_storage.open(str(row.staged)) as file,
        ):
            content = file.read()
        accepted = upload.accept(proposals.arrival_of(row, content))
    except NotStored:
        raise
    except FileNotFoundError:  # filed by another sweeper meanwhile, or else lost from the storage
        lost = {"state": FileState.REFUSED, "note": _("the copy kept here has gone. Add it again")}
        BatchFile.objects.filter(pk=row.pk, state=FileState.WAITING).update(**lost)
        return
    except Refused as error:
        row.state, row.note = FileState.REFUSED, error.cause[:300]
    else:
        row.photograph = accepted.photograph
        row.state = FileState.FILED if accepted.created else FileState.REPEAT
        row.note = "" if accepted.created else _("already stored")
    closing.unstage(row)
