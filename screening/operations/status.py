"""How the service is doing, for the admin's page and for Prometheus alike."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Min, Q
from django.utils import timezone

from screening.operations.models import Run
from screening.processing.models import Job, JobState, Priority
from screening.service import heartbeats
from screening.service.models import Heartbeat

_LONGEST_WAIT = timedelta(minutes=15)
_LEAST_FREE = 0.1
_OVERDUE = {Run.Kind.BACKUP: timedelta(hours=36), Run.Kind.VERIFY: timedelta(days=8)}


@dataclass(frozen=True)
class Last:
    """The latest run of one kind, if there has been one."""

    run: Run | None

    @property
    def tone(self) -> str:
        if self.run is None:
            return "warning"
        overdue = timezone.now() - self.run.finished_at > _OVERDUE[Run.Kind(self.run.kind)]
        return "danger" if self.run.faults else "warning" if overdue else "success"


@dataclass(frozen=True)
class Status:
    processes: list[Heartbeat]
    waiting: int
    waiting_since: datetime | None
    shadow_waiting: int
    failed_today: int
    disk_free: int
    disk_total: int
    backup: Last
    verify: Last

    @property
    def slots(self) -> int:
        return sum(each.slots for each in self.processes if each.kind == Heartbeat.Kind.WORKER)

    @property
    def sweepers(self) -> int:
        return sum(each.kind == Heartbeat.Kind.SWEEPER for each in self.processes)

    @property
    def queue_age(self) -> timedelta:
        return timezone.now() - self.waiting_since if self.waiting_since else timedelta()

    @property
    def queue_is_slow(self) -> bool:
        return self.queue_age > _LONGEST_WAIT

    @property
    def disk_is_low(self) -> bool:
        return self.disk_free < _LEAST_FREE * self.disk_total


def status() -> Status:
    live = Q(priority__lt=Priority.SHADOW)
    queue = Job.objects.filter(state__in=(JobState.QUEUED, JobState.RUNNING)).aggregate(
        waiting=Count("pk", filter=live),
        waiting_since=Min("created_at", filter=live),
        shadow_waiting=Count("pk", filter=~live),
    )
    yesterday = timezone.now() - timedelta(days=1)
    failed = Job.objects.filter(live, state=JobState.FAILED, finished_at__gt=yesterday)
    # The files may be a mount of their own. The fuller disk is the one that matters.
    folders = [folder for folder in (settings.DATA_DIR, settings.MEDIA_ROOT) if folder.exists()]
    disk = min(map(shutil.disk_usage, folders), key=lambda usage: usage.free)
    backup, verify = (Last(Run.objects.filter(kind=kind).last()) for kind in Run.Kind)
    return Status(
        processes=list(heartbeats.alive()),
        **queue,
        failed_today=failed.count(),
        disk_free=disk.free,
        disk_total=disk.total,
        backup=backup,
        verify=verify,
    )
