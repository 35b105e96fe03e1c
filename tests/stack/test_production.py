"""The commands of docker-compose.yml and the manual's proxy, as processes against real servers."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psycopg
import pytest
import requests
import yaml

from tests.stack.servers import PostgreSQL, Redis, SeaweedFS, Server, find, free_port
from tests.stack.service import Programme

pytestmark = pytest.mark.stack

ROOT = Path(__file__).parents[2]
COMPOSE = (ROOT / "docker-compose.yml").read_text()
OURS = ("web", "worker", "sweeper")


def need(*programs):
    if missing := [program for program in programs if not find(program)]:
        pytest.skip(f"Not installed: {', '.join(missing)}")


def services(**variables):
    filled = re.sub(r"\$\{(\w+):\?[^}]*\}", lambda match: variables[match[1]], COMPOSE)
    return yaml.safe_load(filled)["services"]


class Proxy(Server):
    """nginx with the manual's server block, and a certificate made for the test."""

    program = "nginx"
    environment = {}

    def prepare(self):
        key = "-newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem"
        name = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        make = ["openssl", "req", "-x509", *key.split(), *name.split()]
        subprocess.run(make, cwd=self.folder, check=True, capture_output=True)
        self.certificate, self.web_port = str(self.folder / "fullchain.pem"), free_port()
        [block] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
        block = block.replace("listen 443", f"listen 127.0.0.1:{self.port}")
        block = block.replace(":8000", f":{self.web_port}").replace("/etc/ssl/sightline/", "")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        spools = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        whole = f"daemon off; master_process off; pid pid; events {{}} http {{{spools}{block}}}"
        (self.folder / "nginx.conf").write_text(whole)

    def arguments(self):
        return ["-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def answers(self):
        with suppress(requests.ConnectionError):
            return requests.get(f"https://127.0.0.1:{self.port}", verify=self.certificate).text


class ComposedPostgreSQL(PostgreSQL):
    superuser = "postgres"

    def initialise(self, service):
        """As the image does at its first start."""
        script = ROOT / service["volumes"][0].partition(":")[0]
        psql = [find("psql"), "--set", "ON_ERROR_STOP=1", "--file", script, self.url]
        subprocess.run(psql, env=service["environment"], check=True)

    def answers(self):
        ready = [find("pg_isready"), "--quiet", "--host", "127.0.0.1", "--port", str(self.port)]
        return subprocess.run(ready).returncode == 0


class ComposedRedis(Redis):
    def arguments(self):
        return [*self.service["command"][1:], "--bind", "127.0.0.1", "--port", self.port]


def test_the_compose_file_has_checks_and_no_default_secret():
    required = set(re.findall(r"\$\{(\w+):\?", COMPOSE))
    assert required == set(re.findall(r"\$\{(\w+)", COMPOSE))
    assert {"SIGHTLINE_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD"} <= required
    for name, service in services(**dict.fromkeys(required, "x")).items():
        assert service["healthcheck"]["test"], name
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", [])), name
        assert name in OURS or service["user"] != "root"
    assert re.search(r"^USER sightline$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_docker_compose_accepts_the_file_only_with_its_secrets(tmp_path):
    need("docker-compose")
    (tmp_path / "docker-compose.yml").write_text(COMPOSE)
    [recipe] = re.findall(r"cat > \.env.*?\nEND\n", (ROOT / "docs/deployment.md").read_text(), re.S)
    for script, accepted in [("touch .env", False), (recipe, True)]:
        checked = subprocess.run(
            f"{script}\ndocker-compose config --quiet",
            shell=True,
            cwd=tmp_path,
            capture_output=True,
        )
        assert (checked.returncode == 0) == accepted, checked.stderr


@pytest.fixture
def composed(tmp_path):
    """Everything that the compose file and the manual call for, on ports of its own."""
    need("postgres", "redis-server", "nginx", "openssl")
    with ExitStack() as stack:
        postgres, proxy = stack.enter_context(ComposedPostgreSQL()), stack.enter_context(Proxy())
        redis = ComposedRedis()
        parts = services(
            SIGHTLINE_URL=f"https://127.0.0.1:{proxy.port}",
            SIGHTLINE_SECRET_KEY=os.urandom(32).hex(),
            POSTGRES_PASSWORD=postgres.password,
            REDIS_PASSWORD=redis.password,
        )
        postgres.initialise(parts["postgres"])
        redis.service = parts["redis"]
        stack.enter_context(redis)
        hosts = {"postgres:5432": postgres.port, "redis:6379": redis.port}
        environment = {
            name: re.sub("|".join(hosts), lambda host: f"127.0.0.1:{hosts[host[0]]}", value)
            for name, value in parts["web"]["environment"].items()
        }
        programme = stack.enter_context(Programme(tmp_path, proxy.web_port, **environment))
        programme.program = [str(Path(sys.executable).with_name("sightline"))]
        yield programme, parts, postgres, redis, proxy


def through(proxy, session):
    session.trust_env, session.verify = False, proxy.certificate
    return session


def test_the_composed_service_screens_over_tls_and_outlives_its_servers(composed, screen):
    programme, parts, postgres, redis, proxy = composed
    for name in OURS:
        programme.start(*parts[name]["command"][1:])
    programme.wait_until(healthy=True)
    for name in OURS:
        assert programme.run(*parts[name]["healthcheck"]["test"][2:]).returncode == 0
    ping = parts["redis"]["healthcheck"]["test"][1].replace("-cli", f"-cli -p {redis.port}")
    subprocess.run(ping, shell=True, env=os.environ | parts["redis"]["environment"], check=True)
    ready = parts["postgres"]["healthcheck"]["test"][1:]
    subprocess.run([find(ready[0]), *ready[1:], "--port", str(postgres.port)], check=True)
    assert requests.get(programme.url, allow_redirects=False).status_code == 301
    assert "https://" in requests.get(f"{programme.url}/api/v1/images/").json()["detail"]
    with psycopg.connect(programme.environment["DATABASE_URL"]) as database:
        assert database.execute("SHOW is_superuser").fetchone() == ("off",)
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(postgres.url)

    programme.url, plain = programme.environment["SIGHTLINE_URL"], programme.url
    browser = through(proxy, requests.Session())
    [link] = re.findall(r"https://\S+/welcome/\S+", programme.log.read_text())
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get(link).text)[1]
    words = "a long passphrase"
    form = {"username": "ada", "password1": words, "password2": words, "csrfmiddlewaretoken": token}
    home = browser.post(link, form, headers={"Origin": programme.url})
    assert home.url.endswith("/two-step/on/")
    assert "max-age=31536000" in home.headers["Strict-Transport-Security"]
    assert {(cookie.name[:7], cookie.secure) for cookie in browser.cookies} == {("__Host-", True)}
    api = through(proxy, programme.api())
    assert screen(programme, api)["modality"] == "colour"

    secure, programme.url = programme.url, plain
    for server, part in [(redis, "worker"), (postgres, "database")]:
        server.stop()
        programme.wait_until(healthy=False, **{part: False})
        server.start()
        programme.wait_until(healthy=True)
    programme.url = secure
    assert screen(programme, api)["modality"] == "colour"
    log = programme.log.read_text()
    assert not [word for word in ("Fictional", postgres.password, redis.password) if word in log]


def test_a_worker_elsewhere_needs_the_key_and_the_bucket(tmp_path, screen):
    need("postgres", "redis-server", "weed")
    with PostgreSQL() as postgres, Redis() as redis, SeaweedFS() as s3:
        servers = postgres.environment | redis.environment
        key = {"SIGHTLINE_SECRET_KEY": os.urandom(32).hex()}
        with (
            Programme(tmp_path / "here", **servers, **key, **s3.environment) as here,
            Programme(tmp_path / "there", **servers) as there,
        ):
            here.start("web")
            here.start("sweeper")
            here.wait_until(database=True, sweeper=True)
            result = screen(here, here.api(), wait=False)
            for missing, given in [("SECRET_KEY", key), ("S3_BUCKET", s3.environment)]:
                assert missing in there.run("worker").stderr
                there.environment |= given
            there.start("worker")
            assert there.wait_for(result, "an analysis")["modality"] == "colour"
            stored = s3.client().list_objects_v2(Bucket=s3.bucket, Prefix="originals/")
            assert stored["KeyCount"] == 1
            assert not list(tmp_path.glob("*/data/files/*"))
