from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from errno import ENOSPC
from pathlib import Path
from unittest import mock

import pytest
import time_machine
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from analysis import pipeline
from screening.config.storage import DurableStorage
from screening.processing import engine, filing, jobs, layers, worker
from screening.processing.models import Analysis, Job, ShadowAnalysis
from screening.review.models import Case
from tests.factories.intake import AnalysisFactory, PhotographFactory, VisitFactory, arrive, work


@pytest.fixture
def photograph(site):
    return arrive(visit=VisitFactory())


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now(), tick=True) as traveller:
        yield traveller


def status(photograph):
    photograph.refresh_from_db()
    return photograph.status


def test_a_task_delivered_twice_gives_one_result(photograph):
    assert (work(), work()) == (1, 0)
    analysis = Analysis.objects.get()
    assert (status(photograph), analysis.model_version) == ("done", "test-1")
    assert analysis.protocol_version


def test_the_bell_waits_for_the_commit_and_an_early_worker_loses_nothing(
    site, django_capture_on_commit_callbacks
):
    assert work() == 0
    with mock.patch("celery.Celery.send_task") as send:
        with django_capture_on_commit_callbacks(execute=True):
            arrive(visit=VisitFactory())
            assert not send.called
        assert send.called
    assert work() == 1


def test_a_result_is_never_changed(photograph):
    work()
    with pytest.raises(TypeError):
        Analysis.objects.get().save()
    with pytest.raises(TypeError):
        Analysis.objects.update(verdict="abnormal")


def test_someone_at_the_camera_goes_ahead_of_a_batch(site):
    bulk = [arrive(seed, visit=VisitFactory(), bulk=True) for seed in (1, 2)]
    assert not jobs.someone_waits()
    live = arrive(3, visit=VisitFactory())
    assert jobs.someone_waits()
    assert [jobs.claim().photograph for _ in range(3)] == [live, *bulk]


def test_a_dead_workers_job_is_taken_over_and_its_late_result_dropped(photograph, clock):
    stale = jobs.claim()
    jobs.sweep()
    assert jobs.claim() is None
    clock.shift(jobs.LEASE + timedelta(seconds=1))
    jobs.sweep()
    with mock.patch.object(jobs, "claim", side_effect=[stale, None]):
        work(verdict="normal")
    assert not Analysis.objects.exists()
    work(verdict="abnormal")
    assert Analysis.objects.get().verdict == "abnormal"


def test_an_image_that_kills_three_workers_goes_to_a_person(photograph, clock, uploader):
    for _ in range(3):
        assert status(photograph) == "queued" and jobs.claim()
        clock.shift(timedelta(minutes=1))
        jobs.sweep()
        clock.shift(timedelta(minutes=1))
    assert status(photograph) == "failed"
    assert (Case.objects.get().state, Case.objects.get().machine_verdict) == ("open", "failed")

    filing.analyse_again(uploader, photograph)
    work()
    assert status(photograph) == "done"


def test_a_restart_is_no_failure(photograph):
    for _ in range(5):
        assert jobs.claim()
        jobs.release_leases()
    assert (work(), Job.objects.get().failures) == (1, 0)


def test_a_storage_outage_is_no_failure(photograph, clock):
    with mock.patch("screening.imaging.originals.read", side_effect=ConnectionError):
        for _ in range(4):
            assert work() == 1
            clock.shift(timedelta(minutes=1))
    assert (work(), status(photograph), Job.objects.get().failures) == (1, "done", 0)


def test_a_share_that_drops_fails_no_photograph(site, clock, settings):
    waiting = [arrive(seed, visit=VisitFactory()) for seed in (1, 2)]
    files = Path(settings.MEDIA_ROOT)
    away = files.rename(files.with_name("away"))
    for _ in range(4):
        clock.shift(timedelta(hours=1))
        assert work() == 2
    away.rename(files)
    clock.shift(timedelta(minutes=1))
    assert (work(), [*map(status, waiting)]) == (2, ["done", "done"])


def test_an_old_backlog_waits_for_a_full_disk(photograph, clock):
    full = mock.Mock(side_effect=OSError(ENOSPC, "full"))
    with mock.patch.object(DurableStorage, "_save", full), mock.patch.object(layers, "store", full):
        for _ in range(4):
            clock.shift(timedelta(hours=1))
            assert work() == 1
    clock.shift(timedelta(minutes=1))
    assert (work(), status(photograph), Job.objects.get().failures) == (1, "done", 0)


def test_the_one_original_that_is_missing_goes_to_a_person(photograph, clock):
    other = arrive(1, visit=VisitFactory())
    default_storage.delete(str(photograph.original))
    for _ in range(2):
        work()
        clock.shift(timedelta(minutes=1))
    assert (status(photograph), status(other)) == ("failed", "done")


def test_an_engines_error_is_counted_and_quotes_nothing(photograph, caplog):
    with mock.patch.object(pipeline, "analyse", side_effect=KeyError("Ada Rao")):
        worker.run_pending()
    assert (Job.objects.get().failures, status(photograph)) == (2, "queued")  # the third waits
    assert "KeyError" in caplog.text and "Ada Rao" not in caplog.text + Job.objects.get().error


def test_the_sweeper_rings_only_while_work_waits(photograph):
    with mock.patch.object(jobs, "ring") as ring:
        jobs.sweep()
        work()
        jobs.sweep()
    assert ring.call_count == 1


def candidates():
    return ["next"]


def locate(name):
    return pipeline.DEFAULT_ENGINE, None


def test_a_shadow_model_is_kept_apart(photograph):
    with (
        mock.patch("screening.processing.engine.shadow_models", candidates),
        mock.patch("screening.processing.engine.locate", side_effect=locate) as located,
    ):
        assert work() == 2
    assert [call.args for call in located.call_args_list] == [("",), ("next",)]
    assert (Analysis.objects.count(), ShadowAnalysis.objects.count()) == (1, 1)


def test_workers_never_share_a_job(transactional_db):
    Job.objects.bulk_create(Job(photograph=row) for row in PhotographFactory.create_batch(30))

    def claim_all(_):
        try:
            return [job.pk for job in iter(jobs.claim, None)]
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        claimed = [pk for some in pool.map(claim_all, range(6)) for pk in some]
    assert sorted(claimed) == sorted(Job.objects.values_list("pk", flat=True))


def test_uploads_and_results_for_one_visit_never_block_each_other(transactional_db):
    visit = VisitFactory()

    def photograph_and_fail(first):
        try:
            for seed in range(first, first + 3):
                arrive(seed, visit=visit)
                if job := jobs.claim():
                    jobs.fail(job, "", final=True)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(photograph_and_fail, (0, 3, 6, 9)))
    assert visit.photographs.filter(state="failed").count() == 12


def test_an_angiogram_does_not_change_the_model_in_service(db):
    AnalysisFactory(model_version="graded")
    AnalysisFactory(engine="vessels", model_version="1", modality="angiogram")
    assert engine.version_in_service() == "graded"
