import json
import logging

import pytest
from django.db import IntegrityError, OperationalError

from screening.config.logs import JsonFormatter
from screening.patients.models.patient import PatientQuerySet


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [(IntegrityError, 500, "Something went wrong"), (OperationalError, 503, "is not answering")],
)
def test_a_failed_request_gets_a_page_and_a_log_line_without_identity(
    client_for, coordinator, monkeypatch, caplog, error, status, words
):
    def fail(self, text):
        raise error(f"Key (family_name)=({text}) was refused")

    monkeypatch.setattr(PatientQuerySet, "search", fail)
    client = client_for(coordinator)
    client.raise_request_exception = False
    page = client.get("/patients/?q=Okonkwo", headers={"Accept": "text/html"})
    assert page.status_code == status
    assert words in page.text
    assert words in client.get("/patients/?q=Okonkwo").json()["detail"]

    lines = [JsonFormatter().format(record) for record in caplog.records]
    assert "Okonkwo" not in page.text + "".join(lines)
    logged = json.loads(lines[0])
    assert (logged["route"], logged["error"]) == ("patients/", f"django.db.utils.{error.__name__}")
    assert logged["stack"][-1].endswith(" fail")


def test_a_log_line_stays_one_line():
    record = logging.makeLogRecord({"msg": "a\nb", "fields": {"job": 3}})
    [line] = JsonFormatter().format(record).splitlines()
    assert json.loads(line)["job"] == 3


def test_pages_forbid_foreign_scripts_frames_and_caching(client, db):
    headers = client.get("/accounts/login/").headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert "no-store" in headers["Cache-Control"]


def test_another_host_name_is_refused(client, db):
    answer = client.get("/accounts/login/", headers={"Host": "rebound.example"})
    assert answer.status_code == 400
    assert "SIGHTLINE_URL" in answer.text


def test_a_form_without_its_token_is_refused(client_for, uploader):
    client = client_for(uploader)
    client.handler.enforce_csrf_checks = True
    answer = client.post("/account/sign-out-elsewhere/")
    assert answer.status_code == 403
    assert "The form has expired" in answer.text


def test_asking_for_a_row_out_of_reach_is_logged_by_route(client_for, uploader, caplog):
    assert client_for(uploader).get("/patients/999999/?q=Okonkwo").status_code == 404
    [line] = [JsonFormatter().format(each) for each in caplog.records if each.msg == "refused"]
    said = {"route": "patients/<int:pk>/", "user": uploader.pk, "status": 404}
    assert said.items() <= json.loads(line).items() and "Okonkwo" not in line
