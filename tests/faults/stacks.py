"""The two stacks, running. As under systemd or Docker, whatever exits is started again."""

import os
import signal
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tests.faults.disks import Disk, Relay
from tests.faults.rigged import STAY_DOWN
from tests.stack.servers import PostgreSQL, Redis, SeaweedFS, wait_for
from tests.stack.service import Programme, child

_ROOT = Path(__file__).parents[2]
_TITLES = {"worker": "celeryd", "web": "sightline web", "sweeper": "sightline sweeper"}


class Stack:
    """`units` maps a name to its command and the variables that are its own."""

    def __init__(self, programme, storage, units, postgres=None, redis=None):
        self.programme, self.storage, self.units = programme, storage, units
        self.postgres, self.redis = postgres, redis
        self.processes = {}
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running, daemon=True)

    def start(self):
        self._keeper.start()
        self.wait_until_healthy()

    def wait_until_healthy(self):
        wait_for(lambda: time.sleep(0.3) or self.programme.health().get("healthy"), "health", 600)

    def stop(self):
        self._stopping.set()
        (self.programme.folder / STAY_DOWN).unlink(missing_ok=True)
        if self._keeper.is_alive():
            self._keeper.join()
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            process.wait()

    def parts(self, kind):
        """The main processes of the workers, the web server or the sweeper."""
        if "serve" in self.units:
            found = [child(self.processes["serve"], _TITLES[kind])]
            return [process for process in found if process]
        alike = [process for name, process in self.processes.items() if name.startswith(kind)]
        return [psutil.Process(process.pid) for process in alike if process.poll() is None]

    def kill_everything(self):
        for process in list(self.processes.values()):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    def _keep_running(self):
        while not self._stopping.wait(0.2):
            for name, (command, variables) in self.units.items():
                process = self.processes.get(name)
                if process is None or process.poll() is not None:
                    with suppress(ProcessLookupError):  # a container's processes die together
                        process and os.killpg(process.pid, signal.SIGKILL)
                    self.processes[name] = self.programme.start(*command, **variables)


@contextmanager
def embedded(folder):
    """`sightline serve` on SQLite, the embedded broker and a local disk."""
    with Disk(folder / "data") as disk, _rigged(folder) as programme:
        stack = Stack(programme, disk, {"serve": (["serve", "--workers", "2"], {})})
        with _stopped_after(stack):
            yield stack


@contextmanager
def production(folder):
    """Web, sweeper and two workers, which share nothing but PostgreSQL, Redis and S3."""
    with ExitStack() as running:
        postgres, redis, s3 = (running.enter_context(s()) for s in (PostgreSQL, Redis, SeaweedFS))
        relay = running.enter_context(Relay(s3.port))
        shared = postgres.environment | redis.environment | s3.environment
        shared |= {"SIGHTLINE_S3_ENDPOINT": relay.url, "SIGHTLINE_SECRET_KEY": os.urandom(32).hex()}
        units = {
            name: ([name.partition("-")[0]], {"SIGHTLINE_DATA": str(folder / name)})
            for name in ("web", "sweeper", "worker-1", "worker-2")
        }
        programme = running.enter_context(_rigged(folder, **shared))
        with _stopped_after(stack := Stack(programme, relay, units, postgres, redis)):
            yield stack


def _rigged(folder, **environment):
    programme = Programme(folder, PYTHONPATH=_ROOT, **environment)
    programme.program = [sys.executable, "-m", "tests.faults.rigged"]
    return programme


@contextmanager
def _stopped_after(stack):
    try:
        yield
    finally:
        stack.stop()


def look_into(programme):
    """Let this process use the programme's database, for setting up and for the last checks."""
    from screening.cli.setup import open_programme

    os.environ.clear()
    os.environ.update(programme.environment)
    open_programme()
