"""Throw-away PostgreSQL, Redis and S3 servers on loopback, for tests and the fault script.

Each is a context manager that keeps its data in a temporary folder, gives the variables that point
Sightline at it as `environment`, and can be stopped and started again on the same data.
"""

import os
import random
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

# Below the range of outgoing connections, one of which could take a port before its server starts.
_PORTS = iter(random.SystemRandom().sample(range(20_000, 32_000), 12_000))


def free_port():
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("No port is free")


def wait_for(condition, what, seconds=240):
    """Return the condition's first true answer."""
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what() if callable(what) else what}")
        time.sleep(0.05)
    return answer


def find(program):
    """Debian keeps PostgreSQL's server programs off PATH, and nginx off an ordinary user's."""
    debian = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin"]
    return shutil.which(program, path=os.pathsep.join([os.environ["PATH"], *map(str, debian)]))


class Server:
    program = ""
    user = None

    def __init__(self, port=None):
        self.port = port or free_port()
        self.password = secrets.token_hex(12)
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"sightline-{self.program}-"))
        self.log = self.folder / "log"
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGQUIT if self.program == "postgres" else signal.SIGKILL)
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        """Runs once, before the first start."""

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [find(self.program) or self.program, *map(str, self.arguments())],
                cwd=self.folder,
                env=os.environ | self.environment,
                stdout=log,
                stderr=log,
                user=self.user,
            )
        wait_for(self._is_up, lambda: f"{self.program}:\n{self.log.read_text()[-2000:]}")

    def stop(self, how=signal.SIGINT):
        if self.process:
            self.process.send_signal(how)
            self.process.wait()

    def _is_up(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.program} stopped:\n{self.log.read_text()[-2000:]}")
        return self.answers()


class PostgreSQL(Server):
    program, superuser = "postgres", "sightline"
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    @property
    def url(self):
        return f"postgres://{self.superuser}:{self.password}@127.0.0.1:{self.port}/postgres"

    @property
    def environment(self):
        return {"DATABASE_URL": self.url}

    def prepare(self):
        (self.folder / "password").write_text(self.password)
        for path in (self.folder, self.folder / "password") if self.user else ():
            shutil.chown(path, self.user)
        options = "-D data --pwfile password -A scram-sha-256 -E UTF8 --no-sync"
        command = [find("initdb"), *options.split(), "--locale=C.UTF-8", "-U", self.superuser]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def arguments(self):
        return ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]

    def answers(self):
        import psycopg

        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True


class Redis(Server):
    program = "redis-server"

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    @property
    def environment(self):
        return {"CELERY_BROKER_URL": self.url}

    def arguments(self):
        address = ["--bind", "127.0.0.1", "--port", self.port]
        return [*address, "--save", "", "--requirepass", self.password]

    def client(self):
        import redis

        return redis.Redis.from_url(self.url)

    def answers(self):
        import redis

        with suppress(redis.ConnectionError), self.client() as client:
            return client.ping()


class SeaweedFS(Server):
    program = "weed"
    bucket = "sightline"

    def __enter__(self):
        super().__enter__()
        # For 15 s after it first answers, some uploads succeed and others stall. No probe can tell.
        time.sleep(17)
        return self

    @property
    def environment(self):
        return {
            "SIGHTLINE_S3_BUCKET": self.bucket,
            "SIGHTLINE_S3_ENDPOINT": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "sightline",
            "AWS_SECRET_ACCESS_KEY": self.password,
        }

    def prepare(self):
        parts = ["master.port", "volume.port", "filer.port"]
        ports = [*parts, *(f"{part}.grpc" for part in parts), "s3.port.grpc"]
        self.ports = [f"-{name}={free_port()}" for name in ports]

    def arguments(self):
        small = ["-master.volumeSizeLimitMB=256", "-volume.max=200", "-volume.preStopSeconds=0"]
        alone = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
        s3 = ["-s3", f"-s3.port={self.port}", "-s3.port.iceberg=0"]
        return ["server", "-dir=.", *alone, *small, *s3, *self.ports]

    def client(self):
        import boto3
        from botocore.config import Config

        return boto3.client(
            "s3",
            endpoint_url=self.environment["SIGHTLINE_S3_ENDPOINT"],
            aws_access_key_id="sightline",
            aws_secret_access_key=self.password,
            config=Config(retries={"total_max_attempts": 1}, read_timeout=10),
        )

    def answers(self):
        from botocore.exceptions import BotoCoreError, ClientError

        client = self.client()
        with suppress(BotoCoreError, ClientError):
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=self.bucket)
            client.put_object(Bucket=self.bucket, Key="ready", Body=b"ready")
            return client.delete_object(Bucket=self.bucket, Key="ready")


if __name__ == "__main__":
    # python -m tests.stack.servers COMMAND… runs a command whose tests use PostgreSQL and Redis.
    with PostgreSQL() as postgres, Redis() as broker:
        urls = {"TEST_DATABASE_URL": postgres.url, "TEST_BROKER_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
