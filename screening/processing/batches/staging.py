"""Keep each file of a batch aside, with what its tags and name say, until it is confirmed."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from datetime import date, datetime, time
from operator import attrgetter
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.imaging.likeness import likeness, same_picture
from screening.imaging.models import Camera
from screening.processing import upload
from screening.processing.batches import archives, proposals
from screening.processing.models import Batch, BatchFile, BatchState, FileState
from screening.processing.upload import Refused

if TYPE_CHECKING:
    from analysis import reading

_LEAST_SIDE = 384  # pixels; enough to tell whether two files hold one picture


class Closed(Refused):
    """The batch has been confirmed or discarded."""


@transaction.atomic
def start(user: User, camera: Camera | None) -> Batch:
    """The user's unconfirmed batch for this camera, so that an interrupted one carries on."""
    open_ones = Batch.objects.visible_to(user).filter(state=BatchState.OPEN)
    if batch := open_ones.filter(created_by=user, camera=camera).order_by("pk").last():
        return batch
    site = camera.site if camera else user.home_site
    batch = Batch.objects.create(site=site, created_by=user, camera=camera)
    record(user, "batch.started", target=batch)
    return batch


def require_open(batch: Batch, name: str = "") -> None:
    """Inside a transaction, the batch then stays open until it ends."""
    rows = Batch.objects.select_for_update(no_key=True).filter(pk=batch.pk, state=BatchState.OPEN)
    if not rows.values_list("pk").first():
        raise Closed(name, _("the batch is already closed. Start another"))


def add(batch: Batch, file: File[Any], path: str, stamp: str = "") -> BatchFile:
    """Stage a file, or note why it is refused. `NotStored` is raised, since it may pass."""
    path = archives.label(path)
    try:
        checked = upload.check(file, path)
    except Refused as error:
        return refuse(batch, path, error.cause)
    if row := batch.files.filter(path=path, sha256=checked.sha256).first():
        return row
    name = hashlib.sha256(f"{path} {checked.sha256}".encode()).hexdigest()
    row = BatchFile(
        batch=batch,
        path=path,
        stem=PurePosixPath(path).stem.casefold()[:500],
        sha256=checked.sha256,
        size=checked.content.size,
        stamp=stamp,
        format=checked.header.format,
        tags=proposals.storable(checked.header.tags),
    )
    proposals.propose(row)
    with upload.storing(path):
        row.staged = default_storage.save(f"batches/{batch.pk}/{name}", checked.content)
        twin = _twin_of(row)
    try:
        return _keep(row, twin)
    except Closed:
        if not BatchFile.objects.filter(staged=row.staged).exists():
            default_storage.delete(str(row.staged))
        raise


def refuse(batch: Batch, path: str, cause: str) -> BatchFile:
    refused = {"state": FileState.REFUSED, "note": cause[:300]}
    return batch.files.update_or_create(path=archives.label(path), sha256="", defaults=refused)[0]


@transaction.atomic
def correct(row: BatchFile, *, identifier: str, eye: str, day: date | None, keep: bool) -> None:
    """Take a person's word for a file's ID, eye and date, or leave the file out."""
    require_open(row.batch)
    if day and day != (row.taken_at and timezone.localdate(row.taken_at)):
        row.taken_at, row.date_confirmed = midday(day), True
    row.identifier, row.eye, row.edited = identifier, eye, True
    row.state = FileState.WAITING if keep else FileState.LEFT_OUT
    proposals.question(row)
    row.save()


def read_again(batch: Batch, camera: Camera | None) -> None:
    """After a change to the camera, its pattern or the register. Corrections are kept."""
    with transaction.atomic():
        require_open(batch)
        batch.camera = camera
        batch.save(update_fields=["camera"])
    proposed, rows = attrgetter(*proposals.PROPOSED), []
    for row in batch.files.filter(state__in=[FileState.WAITING, FileState.LEFT_OUT]):
        before = proposed(row)
        proposals.propose(row)
        if proposed(row) != before:
            rows.append(row)
    with transaction.atomic():
        require_open(batch)
        BatchFile.objects.bulk_update(rows, proposals.PROPOSED, batch_size=100)


def midday(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time(12)))


def decode(row: BatchFile) -> reading.Photograph:
    from analysis import reading

    with default_storage.open(str(row.staged)) as file:
        return reading.read(file.read(), min_side=_LEAST_SIDE)


@transaction.atomic
def _keep(row: BatchFile, twin: BatchFile | None) -> BatchFile:
    files = row.batch.files
    require_open(row.batch, row.path)
    if earlier := files.filter(path=row.path, sha256=row.sha256).first():
        return earlier
    files.filter(path=row.path, sha256="").delete()
    if twin:
        spare, kept = (twin, row) if row.format == "DICOM" else (row, twin)
        spare.state = FileState.REPEAT
        spare.note = (_("the same photograph as %(name)s") % {"name": kept.name})[:300]
        twin.save(update_fields=["state", "note"])
    row.save()
    return row


def _twin_of(row: BatchFile) -> BatchFile | None:
    """The same picture under the same name, once as DICOM, whose tags make it the one to keep."""
    from analysis.reading import UnreadableError

    namesakes = row.batch.files.filter(stem=row.stem, state=FileState.WAITING, edited=False)
    dicom = Q(format="DICOM")
    for other in namesakes.filter(~dicom if row.format == "DICOM" else dicom).order_by("-pk")[:4]:
        spare, kept = (other, row) if row.format == "DICOM" else (row, other)
        agree = spare.identifier in ("", kept.identifier) and spare.eye in ("", kept.eye)
        with suppress(UnreadableError):
            if agree and same_picture(likeness(decode(row).pixels), likeness(decode(other).pixels)):
                return other
    return None
