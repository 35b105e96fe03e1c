"""Confirm a batch or discard it, and clear away what it kept."""

from datetime import date, timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.processing import identity
from screening.processing.batches import parts, staging
from screening.processing.models import Batch, BatchFile, BatchState, FileState
from screening.processing.upload import Refused

_REMEMBERED_FOR = timedelta(days=30)


def undated(batch: Batch) -> QuerySet[BatchFile]:
    return batch.files.filter(state=FileState.WAITING, taken_at=None)


def dated_long_ago(batch: Batch) -> QuerySet[BatchFile]:
    before = timezone.localdate() - identity.OLDEST_BELIEVED
    waiting = batch.files.filter(state=FileState.WAITING)
    return waiting.filter(taken_at__date__lt=before, date_confirmed=False)


@transaction.atomic
def confirm(user: User, batch: Batch, day: date | None = None, *, old_dates: bool = False) -> None:
    """Have the sweeper file it. `day` dates the files that give none; today by default."""
    staging.require_open(batch)
    if unfinished := batch.archives.filter(finished=False).first():
        raise Refused(unfinished.name, _("it is not unpacked yet"))
    if old_dates:
        dated_long_ago(batch).update(date_confirmed=True)
    day = day or timezone.localdate()
    undated(batch).update(taken_at=staging.midday(day), date_confirmed=True)
    batch.state, batch.confirmed_by = BatchState.FILING, user
    batch.save(update_fields=["state", "confirmed_by"])
    record(user, "batch.confirmed", target=batch, files=batch.files.count())


def discard(user: User, batch: Batch) -> None:
    with transaction.atomic():
        staging.require_open(batch)
        record(user, "batch.discarded", target=batch, files=batch.files.count())
        batch.files.filter(state=FileState.WAITING).update(state=FileState.LEFT_OUT)
        batch.archives.update(finished=True)
        Batch.objects.filter(pk=batch.pk).update(state=BatchState.FILING)
    finish(batch)
    batch.delete()


def finish(batch: Batch) -> None:
    """Once nothing waits, drop the staged copies and what their tags said of people."""
    if batch.files.filter(state=FileState.WAITING).exists():
        return
    for row in batch.files.exclude(staged=""):
        unstage(row)
    for archive in batch.archives.all():
        parts.release(archive)
    Batch.objects.filter(pk=batch.pk).update(state=BatchState.DONE)


def unstage(row: BatchFile) -> None:
    """Store the row's fate, and only then delete its copy."""
    key, row.staged, row.tags = str(row.staged), "", {}
    row.save(update_fields=["state", "note", "photograph", "staged", "tags"])
    default_storage.delete(key)


def forget_old() -> None:
    """A filed batch is only a receipt, and its rows name people."""
    before = timezone.now() - _REMEMBERED_FOR
    Batch.objects.filter(state=BatchState.DONE, created_at__lt=before).delete()
