"""The status as Prometheus metrics. All but the disk come from the database, so any web server
gives the whole programme's."""

from collections.abc import Iterator

from django.db import Error
from django.db.models import Max
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from screening.imaging.models import Photograph
from screening.operations.models import Run
from screening.operations.status import status
from screening.processing.models import Analysis
from screening.review.models import Grade


class Programme(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            metrics = list(_from_the_database())
        except Error:
            metrics = []
        yield _gauge("database_up", "Whether the database answers.", bool(metrics))
        yield from metrics


def _from_the_database() -> Iterator[Metric]:
    now = status()
    yield _gauge("worker_slots", "Photographs that can be analysed at once.", now.slots)
    yield _gauge("sweepers", "Sweepers at work.", now.sweepers)
    yield _gauge("queue_photographs", "Photographs without a result yet.", now.waiting)
    yield _gauge("queue_age_seconds", "The wait of the oldest.", now.queue_age.total_seconds())
    yield _gauge("queue_shadow_photographs", "Analyses waiting in shadow.", now.shadow_waiting)
    yield _gauge("failed_analyses", "Analyses given up in the last 24 hours.", now.failed_today)
    yield _gauge("disk_free_bytes", "Free on this server's data disk.", now.disk_free)
    yield _gauge("disk_size_bytes", "The size of that disk.", now.disk_total)
    for kind, run in ((Run.Kind.BACKUP, now.backup.run), (Run.Kind.VERIFY, now.verify.run)):
        ended = run.finished_at.timestamp() if run else 0
        yield _gauge(f"last_{kind}_timestamp_seconds", f"When {kind} last ended, or 0.", ended)
        yield _gauge(f"last_{kind}_faults", "The faults that it found.", run.faults if run else 0)
    # The last row number costs nothing to read, where a count would read the whole table.
    for name, model in (("photographs", Photograph), ("analyses", Analysis), ("grades", Grade)):
        last = model._base_manager.aggregate(last=Max("pk"))["last"] or 0
        yield CounterMetricFamily(f"sightline_{name}", f"The number of the latest of {name}.", last)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"sightline_{name}", meaning, value)
