from datetime import timedelta

from django.conf import settings
from django.db import OperationalError
from django.utils import timezone
from django.utils.module_loading import import_string

from screening.config.entries import Duty
from screening.service import heartbeats, sweeper
from screening.service.models import Heartbeat


def test_duties_keep_their_schedules_and_a_failure_stops_no_other(monkeypatch):
    now, calls = 0, {"broken": [], "often": [], "daily": []}

    def duty(name):
        calls[name].append(now)
        if name == "broken":
            raise OSError

    monkeypatch.setattr(sweeper, "import_string", lambda name: lambda: duty(name))
    monkeypatch.setattr(sweeper, "close_old_connections", lambda: None)
    duties = [Duty("broken", 86400), Duty("often", 20), Duty("daily", 86400)]
    rota = sweeper.Rota(duties, clock=lambda: now)
    while now < 70:
        rota.do_what_is_due()
        now += 10
    assert calls == {"broken": [0, 30, 60], "often": [0, 20, 40, 60], "daily": [0]}


def test_every_registered_duty_runs_on_an_empty_programme(db):
    paths = [*settings.ON_START, *(duty.path for duty in settings.DUTIES)]
    assert len(set(paths)) == len(paths)
    for path in paths:
        import_string(path)()


def test_healthz_needs_a_recent_beat_from_each_part(client, db):
    sweeper.beat()
    assert client.get("/healthz").status_code == 503
    assert client.get("/healthz?only=web").status_code == 200
    now = timezone.now()
    worker = Heartbeat.objects.create(kind="worker", host="far", pid=1, started_at=now, at=now)
    assert client.get("/healthz").status_code == 200
    worker.at -= heartbeats.LASTS + timedelta(seconds=5)
    worker.save()
    answer = client.get("/healthz")
    assert answer.status_code == 503
    assert [part for part, works in answer.json().items() if not works] == ["healthy", "worker"]


def test_healthz_reports_a_database_that_is_down(client, monkeypatch):
    def refuse():
        raise OperationalError

    monkeypatch.setattr(heartbeats, "alive", refuse)
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json()["database"]) == (503, False)
