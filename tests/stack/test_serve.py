"""`sightline serve` on SQLite and the embedded broker."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import requests

import analysis
from tests.stack.servers import wait_for
from tests.stack.service import child

pytestmark = pytest.mark.stack


def have_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return wait_for(lambda: all(map(ended, processes)), "every child to end")


def test_it_starts_screens_heals_and_stops(programme, screen):
    serve = programme.start("serve")
    programme.wait_until(healthy=True)
    [link] = re.findall(rf"{programme.url}/welcome/\S+", programme.log.read_text())
    assert "Create the first admin" in requests.get(link).text
    assert (programme.folder / "data" / "secret-key").stat().st_mode & 0o077 == 0
    assert (programme.folder / "data" / "tmp").stat().st_mode & 0o077 == 0
    assert "already serving" in programme.run("serve").stderr

    api = programme.api()
    assert screen(programme, api)["modality"] == "colour"

    child(serve, "celeryd").kill()
    programme.wait_until(healthy=False, worker=False)
    result = screen(programme, api, wait=False)
    for title in ("sweeper", "sightline web"):
        killed = child(serve, title)
        killed.kill()
        have_ended([killed])
    programme.wait_until(healthy=True)
    programme.wait_for(result, "the photograph that arrived while there was no worker")
    assert "Fictional" not in programme.log.read_text()

    children = psutil.Process(serve.pid).children(recursive=True)
    os.killpg(serve.pid, signal.SIGINT)
    assert serve.wait(30) == 0
    assert have_ended(children)
    assert "Traceback" not in programme.log.read_text()


def test_damaged_weights_stop_the_worker_alone_and_no_child_outlives_a_kill(programme):
    # The command runs in this folder, so a copy of the package here is the one that it imports.
    copy = shutil.copytree(Path(analysis.__file__).parent, programme.folder / "analysis")
    for weights in [*copy.rglob("*.npz"), *copy.rglob("*.zip")]:
        weights.write_bytes(weights.read_bytes()[:1000])
    serve = programme.start("serve")
    programme.wait_for(lambda: "cannot load its weights" in programme.log.read_text(), "the error")
    programme.wait_until(healthy=False, web=True, sweeper=True, worker=False)

    children = psutil.Process(serve.pid).children(recursive=True)
    serve.kill()
    assert have_ended(children)


def test_a_port_in_use_is_named(programme):
    with socket.create_server(("127.0.0.1", programme.port)):
        refused = programme.run("serve")
    assert refused.returncode == 1
    assert f"port {programme.port}: Address already in use" in refused.stderr


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "screening.cli", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "serve" in shown.stdout
    assert not re.findall(r"\| +(django|numpy|celery)$", shown.stderr, re.MULTILINE)


def test_the_deployment_check_is_clean_behind_tls(programme):
    manage = Path(analysis.__file__).parents[1] / "manage.py"
    programme.program = [sys.executable, str(manage)]
    programme.environment["SIGHTLINE_URL"] = "https://eyes.example.org"
    checked = programme.run("check", "--deploy", "--fail-level", "WARNING")
    assert checked.returncode == 0, checked.stderr
