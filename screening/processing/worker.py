"""Run jobs: compute outside any transaction, then commit only while the lease is still ours."""

from __future__ import annotations

import logging
import math
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.db import DatabaseError, OperationalError, connection, transaction
from django.utils import timezone

from analysis import pipeline
from screening.imaging import derivatives, holds, originals
from screening.imaging.likeness import likeness
from screening.imaging.models import State
from screening.patients.pathway import visit_changed
from screening.processing import anatomy, engine, jobs, layers, outages, repeats
from screening.processing.models import Analysis, Job, ShadowAnalysis

if TYPE_CHECKING:
    from analysis import reading, result

logger = logging.getLogger(__name__)

_PATIENCE = timedelta(hours=1)  # with errors that only this photograph seems to meet
_COLUMNS = (
    "engine",
    "model_version",
    "modality",
    "verdict",
    "dr_grade",
    "oedema_risk",
    "referable",
    "retinopathy_score",
    "referable_score",
    "proliferative_score",
    "quality_score",
)


class _Outage(Exception):
    """The storage failed, which says nothing about the photograph."""


def run_pending(seconds: float = math.inf) -> int:
    """Analyse jobs, most urgent first, until none is due or the time is up; return how many."""
    deadline, count = time.monotonic() + seconds, 0
    while time.monotonic() < deadline and (job := jobs.claim()):
        run(job)
        count += 1
    return count


def run(job: Job) -> None:
    """Errors are logged by kind and place only: their text may quote a file's tags."""
    from analysis.reading import UnreadableError

    try:
        with _lease_renewed(job):
            _analyse(job)
    except UnreadableError as error:
        jobs.fail(job, str(error), final=True)
    except (_Outage, OperationalError):
        logger.warning("The storage or the database interrupted %s", job)
        is_new = timezone.now() - job.created_at < _PATIENCE
        blameless = is_new or not outages.storage_works(job.photograph_id)
        settle = jobs.postpone if blameless else jobs.fail
        settle(job, "the storage or the database could not be reached")
    except Exception as error:
        trace = "".join(traceback.format_tb(error.__traceback__))
        logger.error("%s raised %s\n%s", job, type(error).__name__, trace)
        known = isinstance(error, pipeline.EngineError)
        jobs.fail(job, str(error) if known else f"the analysis stopped ({type(error).__name__})")


def _analyse(job: Job) -> None:
    started = time.process_time()
    with _reaching_storage(job):
        name, model = engine.locate(job.shadow_model)
        data = originals.read(job.photograph)
    decoded = pipeline.load(data, engine=name)
    found = pipeline.analyse(decoded, engine=name, model=model)
    line = found.line(job.photograph.file_name)
    columns = {column: line[column] for column in _COLUMNS} | {
        "photograph_id": job.photograph_id,
        "line": line,
        "protocol_version": engine.protocol_version(),
        "seconds": time.process_time() - started,
    }
    if job.shadow_model:
        _keep_shadow(job, columns)
    else:
        _keep(job, decoded, found, columns)


@transaction.atomic
def _keep_shadow(job: Job, columns: dict[str, Any]) -> None:
    if jobs.finish(job):
        ShadowAnalysis.objects.bulk_create([ShadowAnalysis(**columns)], ignore_conflicts=True)


def _keep(
    job: Job, decoded: reading.Photograph, found: result.Analysis, columns: dict[str, Any]
) -> None:
    with _reaching_storage(job):
        layer_file, names = layers.store(job.photograph, found)
    pattern, resemblance = _vessel_pattern(found), likeness(decoded.pixels)
    analysis = Analysis(**columns, layer_file=layer_file, layers=names, vessel_pattern=pattern)
    compared = job.photograph
    doubts = list(anatomy.doubts(compared, analysis))
    with transaction.atomic():
        if not jobs.finish(job):
            return
        photograph = holds.locked(job.photograph_id)
        analysis.save()
        photograph.state, photograph.likeness = State.DONE, resemblance
        photograph.save(update_fields=["state", "likeness"])
        holds.audit(None, "photograph.analysed", photograph, model=found.model_version)
        if (photograph.visit_id, photograph.eye) != (compared.visit_id, compared.eye):
            doubts = list(anatomy.doubts(photograph, analysis))
        repeats.settle(photograph)
        for reason, detail in () if photograph.set_aside_at else doubts:
            holds.place(photograph, reason, detail)
        for candidate in engine.shadow_models():
            jobs.queue_shadow([photograph], candidate)
        if photograph.visit:
            visit_changed(photograph.visit)
    derivatives.prepare(photograph, decoded)


def _vessel_pattern(found: result.Analysis) -> bytes | None:
    from analysis.vasculature.alignment import VesselPattern

    pattern = VesselPattern.of(found)
    return pattern.to_bytes() if pattern else None


@contextmanager
def _reaching_storage(job: Job) -> Iterator[None]:
    """Each backend has its own errors. A file that alone is missing will not come back."""
    try:
        yield
    except (FileNotFoundError, pipeline.EngineError) as error:
        if outages.storage_works(job.photograph_id):
            raise
        raise _Outage from error
    except Exception as error:
        raise _Outage from error


@contextmanager
def _lease_renewed(job: Job) -> Iterator[None]:
    """Leases are short, so a dead worker is soon noticed; a slow one keeps renewing its own."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(jobs.LEASE.total_seconds() / 3):
            with suppress(DatabaseError):
                jobs.renew(job)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
