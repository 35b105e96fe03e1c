"""The status page and the metrics say what is so."""

from datetime import timedelta
from unittest import mock

import pytest
from django.db import OperationalError
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from screening.operations.models import Run
from screening.processing import jobs
from screening.processing.models import Job
from screening.service import heartbeats
from tests.factories.intake import arrive


@pytest.fixture
def scrape(client, settings, db):
    def read():
        text = client.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
        families = text_string_to_metric_families(text)
        return {s.name.removeprefix("sightline_"): s.value for f in families for s in f.samples}

    settings.METRICS_TOKEN = "sesame"
    return read


def test_metrics_are_off_until_there_is_a_token_and_then_need_it(admin, client_for, settings):
    client = client_for(admin)
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "sesame"
    for given in ("", "Bearer ", "Bearer sesam", "Bearer sésame", "sesame"):
        assert client.get("/metrics", headers={"Authorization": given}).status_code == 401


def test_metrics_count_live_work_apart_from_shadow_work(site, scrape):
    heartbeats.beat("worker", slots=3)
    jobs.queue_shadow([arrive(1), arrive(2)], "candidate")
    Job.objects.filter(shadow_model="candidate").update(created_at=timezone.now() - timedelta(9))
    Job.objects.filter(shadow_model="").update(created_at=timezone.now() - timedelta(hours=1))
    run = Run.objects.create(kind="backup", files=2, faults=1)
    found = scrape()
    assert found["queue_age_seconds"] == pytest.approx(3600, abs=60)
    assert found["last_backup_timestamp_seconds"] == pytest.approx(
        run.finished_at.timestamp(), abs=1
    )
    expected = {"worker_slots": 3, "sweepers": 0, "queue_photographs": 2, "database_up": 1}
    expected |= {"queue_shadow_photographs": 2, "last_backup_faults": 1}
    assert expected.items() <= found.items()
    assert 0 < found["disk_free_bytes"] <= found["disk_size_bytes"]


def test_metrics_report_a_lost_database(scrape):
    with mock.patch("screening.operations.metrics.status", side_effect=OperationalError):
        assert scrape() == {"database_up": 0}


def test_the_page_tells_what_needs_doing(admin, client_for):
    def page():
        return client_for(admin).get("/status/").text

    assert "No worker is running" in page()
    assert page().count("Never run") == 2
    heartbeats.beat("worker")
    Run.objects.create(kind="backup", files=1, faults=0, finished_at=timezone.now() - timedelta(2))
    Run.objects.create(kind="verify", files=1, faults=1)
    assert "No worker is running" not in page()
    assert "Overdue" in page()
    assert "Found faults" in page()
