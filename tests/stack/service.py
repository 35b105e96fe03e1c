"""Sightline's own commands as real processes, on a programme of their own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import requests

from tests.stack.servers import free_port, wait_for

_INHERITED_NO_MORE = ("SIGHTLINE_", "DJANGO_", "DATABASE_URL", "CELERY_", "AWS_")


class Programme:
    """A context manager that kills whatever it has started. `environment` chooses the stack."""

    def __init__(self, folder, port=None, **environment):
        self.folder, self.port = folder, port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        own = {k: v for k, v in os.environ.items() if not k.startswith(_INHERITED_NO_MORE)}
        defaults = {"SIGHTLINE_DATA": folder / "data", "SIGHTLINE_PORT": self.port}
        chosen = {**defaults, "SIGHTLINE_WORKERS": 1, **environment}
        self.environment = own | {name: str(value) for name, value in chosen.items()}
        self.program = [sys.executable, "-m", "screening.cli"]
        self.log = folder / "log"
        self.started = []
        folder.mkdir(exist_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def run(self, *arguments):
        command = [*self.program, *arguments]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )

    def start(self, *arguments, **environment):
        with self.log.open("a") as log:
            process = subprocess.Popen(
                [*self.program, *arguments],
                env=self.environment | environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        self.started.append(process)
        return process

    def health(self):
        with suppress(requests.RequestException):
            return requests.get(f"{self.url}/healthz", timeout=10).json()
        return {}

    def wait_until(self, **expected):
        """Wait for `/healthz` to say so."""
        self.wait_for(lambda: expected.items() <= self.health().items(), expected)

    def wait_for(self, condition, what):
        return wait_for(condition, lambda: f"{what}. The log:\n{self.log.read_text()[-4000:]}")

    def api(self, name="camera"):
        """A session with the token of a new photographer."""
        token = self.run("adduser", name, "--role", "uploader", "--token").stdout.split()[-1]
        session = requests.Session()
        session.headers["Authorization"] = f"Token {token}"
        return session


def child(parent, title):
    """The child of `serve` that has this in its title: web, sweeper or celeryd."""
    for process in psutil.Process(parent.pid).children():
        with suppress(psutil.Error):
            if title in " ".join(process.cmdline()):
                return process
    return None
