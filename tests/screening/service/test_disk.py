import os
import threading
import time
from pathlib import Path

import pytest
import requests
from django.core.wsgi import get_wsgi_application

from screening.config import scratch
from screening.service import web

FULL = Path("/dev/full")


@pytest.mark.skipif(not FULL.exists(), reason="There is no /dev/full")
@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_upload_to_a_full_disk_is_told_why(monkeypatch, chunked):
    monkeypatch.setattr("tempfile.TemporaryFile", FULL.open)
    server = web.server(get_wsgi_application(), web.listen("127.0.0.1", 0))
    (serving := threading.Thread(target=server.run, daemon=True)).start()
    try:
        url, body = f"http://127.0.0.1:{server.effective_port}/api/v1/images/", bytes(9_000_000)
        answer = requests.post(url, data=iter([body]) if chunked else body, timeout=60)
    finally:
        server.trigger.pull_trigger(server.close)
        serving.join(5)
        server.task_dispatcher.shutdown()
    assert answer.status_code == 503
    assert "storage is full" in answer.json()["detail"]


def test_temporary_files_left_for_a_day_are_deleted(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "tmp/letter").mkdir(parents=True)
    for name in ("letter/eye.jpg", "upload", "in use"):
        (tmp_path / "tmp" / name).touch()
    for name in ("letter", "upload"):
        os.utime(tmp_path / "tmp" / name, (0, time.time() - 25 * 3600))
    scratch.forget_old()
    assert [path.name for path in (tmp_path / "tmp").iterdir()] == ["in use"]
