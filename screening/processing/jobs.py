"""Queue, claim and settle jobs. Every change is a conditional UPDATE whose row count is checked."""

import logging
from collections.abc import Iterable
from datetime import timedelta
from itertools import islice
from uuid import uuid4

from celery import current_app
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from screening.imaging import holds
from screening.imaging.models import Photograph, State
from screening.patients.pathway import visit_changed
from screening.processing.models import Job, JobState, Priority

logger = logging.getLogger(__name__)

TASK = "screening.processing.tasks.analyse_waiting"
LEASE = timedelta(seconds=30)
MOST_FAILURES = 3
_PAUSE = timedelta(seconds=5)
_RING_LASTS = 10  # seconds; the sweeper rings again, so stale rings need not pile up
_SPARE_RINGS = 4


def queue(photograph: Photograph, priority: Priority) -> None:
    Job.objects.create(photograph=photograph, priority=priority)
    transaction.on_commit(ring)


def requeue(photograph: Photograph) -> None:
    Job.objects.filter(photograph=photograph, shadow_model="", state=JobState.FAILED).update(
        state=JobState.QUEUED, failures=0, not_before=timezone.now(), finished_at=None
    )
    transaction.on_commit(ring)


def queue_shadow(photographs: Iterable[Photograph], model: str) -> None:
    """Have a candidate model analyse these, once each, when no live work is waiting."""
    rows = (Job(photograph=p, shadow_model=model, priority=Priority.SHADOW) for p in photographs)
    while some := list(islice(rows, 1000)):
        Job.objects.bulk_create(some, ignore_conflicts=True)


def ring() -> bool:
    """Wake a worker. The ring names no job, so the worker takes the most urgent one there is."""
    try:
        current_app.send_task(TASK, expires=_RING_LASTS, retry=False, ignore_result=True)
    except Exception as error:
        logger.warning("The broker is not answering (%s)", type(error).__name__)
        return False
    return True


def someone_waits() -> bool:
    """Whether a photograph has just come from a camera and has no result yet."""
    return Job.objects.filter(
        state__in=[JobState.QUEUED, JobState.RUNNING],
        priority=Priority.AT_CAMERA,
        created_at__gt=timezone.now() - LEASE,
    ).exists()


def claim() -> Job | None:
    while candidates := list(_due().order_by("priority", "pk").values_list("pk", flat=True)[:8]):
        for pk in candidates:
            token, expiry = uuid4(), timezone.now() + LEASE
            claimed = (
                _due()
                .filter(pk=pk)
                .update(state=JobState.RUNNING, token=token, lease_expires_at=expiry)
            )
            if claimed and (job := Job.objects.filter(pk=pk, token=token).first()):
                return job
    return None


def renew(job: Job) -> None:
    _while_held(job).update(lease_expires_at=timezone.now() + LEASE)


def finish(job: Job) -> bool:
    """False when the lease has passed to someone else, whose result is then the one to keep."""
    return bool(
        _while_held(job).update(
            state=JobState.DONE, token=None, error="", finished_at=timezone.now()
        )
    )


def postpone(job: Job, error: str) -> None:
    """Try again shortly without counting it: the fault was not the photograph's."""
    _while_held(job).update(
        state=JobState.QUEUED, token=None, error=error, not_before=timezone.now() + 2 * _PAUSE
    )


@transaction.atomic
def fail(job: Job, error: str, *, final: bool = False) -> None:
    """Count a failure. After the last, the photograph goes to a person, marked as failed."""
    now, failures = timezone.now(), job.failures + 1
    final = final or failures >= MOST_FAILURES
    counted = _while_held(job).update(
        state=JobState.FAILED if final else JobState.QUEUED,
        token=None,
        failures=failures,
        error=error[:200],
        not_before=now + _PAUSE * job.failures,
        finished_at=now if final else None,
    )
    if counted and final and not job.shadow_model:
        photograph = holds.locked(job.photograph_id)
        photograph.state = State.FAILED
        photograph.save(update_fields=["state"])
        holds.audit(None, "photograph.failed", photograph)
        if photograph.visit:
            visit_changed(photograph.visit)


def sweep() -> None:
    """Take back the jobs of workers that have died, and ring for whatever is waiting."""
    running = Job.objects.filter(state=JobState.RUNNING)
    for job in running.filter(lease_expires_at__lt=timezone.now()):
        fail(job, "the worker stopped during the analysis")
    for _ in range(_due()[: running.count() + _SPARE_RINGS].count()):
        if not ring():
            break


def release_leases() -> None:
    """For a restart of the whole service, which is no photograph's failure."""
    Job.objects.filter(state=JobState.RUNNING).update(state=JobState.QUEUED, token=None)


def _due() -> QuerySet[Job]:
    return Job.objects.filter(state=JobState.QUEUED, not_before__lte=timezone.now())


def _while_held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=JobState.RUNNING, token=job.token)
