"""The Celery task that answers the doorbell."""

from celery import shared_task

from screening.processing import jobs, worker

_SHIFT = 10  # seconds, after which the worker returns to the broker for other messages


@shared_task(name=jobs.TASK, ignore_result=True)
def analyse_waiting() -> None:
    if worker.run_pending(_SHIFT):
        jobs.ring()
