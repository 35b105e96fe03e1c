"""Shows whether the audit log has been tampered with.

An entry is signed when written, which exposes edits and forgeries. The sweeper then links entries
into a chain, which exposes removals; doing that later spares every writer a global lock. The end of
the chain is noted in file storage, which exposes a log that was cut short.
"""

import json
from collections.abc import Iterator
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, connection, transaction

from screening.audit import signing
from screening.audit.models import Entry

HEAD_FILE = "audit/head.json"
BATCH = 2000
Head = tuple[int, str]


def seal(batches: int = 5) -> None:
    """Link waiting entries to the chain. The limit keeps one call short after a large import."""
    if not Entry.objects.filter(position=None).exists():
        return
    # A second sweeper that takes the same positions loses on the unique constraint.
    with suppress(IntegrityError):
        for _ in range(batches):
            if _seal_batch() < BATCH:
                break
        # A note that the chain no longer matches is evidence, and is left as it is.
        if _reaches(noted_head()):
            default_storage.save(HEAD_FILE, ContentFile(json.dumps(head()).encode()))


def head() -> Head:
    last = Entry.objects.filter(position__isnull=False).order_by("-position").first()
    return (last.position or 0, last.link) if last else (0, "")


def noted_head() -> Head | None:
    if not default_storage.exists(HEAD_FILE):
        return None
    with default_storage.open(HEAD_FILE) as file:
        position, link = json.load(file)
    return position, link


def faults() -> Iterator[str]:
    """Describe each sign of tampering. An honest log yields nothing."""
    noted = noted_head()
    if not _reaches(noted):
        yield f"The audit log once reached position {noted and noted[0]}, and no longer does."
    expected, previous = 1, ""
    for entry in Entry.objects.order_by("position", "pk").iterator(BATCH):
        if not signing.is_signed(signing.content(entry), entry.signature):
            yield f"Audit entry {entry.pk} was altered, or written without the secret key."
        if entry.position is None:
            continue
        if entry.position != expected:
            yield f"Audit entries at positions {expected} to {entry.position - 1} were removed."
        elif not signing.is_signed(_joined(previous, entry.position, entry.signature), entry.link):
            yield f"Audit entry {entry.pk} is out of place in the chain."
        expected, previous = entry.position + 1, entry.link


@transaction.atomic
def _seal_batch() -> int:
    position, link = head()
    waiting = Entry.objects.filter(position=None).order_by("pk").values_list("pk", "signature")
    updates = []
    for pk, signature in waiting[:BATCH]:
        position += 1
        link = signing.sign(_joined(link, position, signature))
        updates.append((position, link, pk))
    with connection.cursor() as cursor:
        cursor.executemany("UPDATE audit_entry SET position = %s, link = %s WHERE id = %s", updates)
    return len(updates)


def _joined(previous: str, position: int, signature: str) -> str:
    return f"{previous}:{position}:{signature}"


def _reaches(noted: Head | None) -> bool:
    return noted is None or Entry.objects.filter(position=noted[0], link=noted[1]).exists()
