"""Brings the database up to date, safely when several processes start at once."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

_ADVISORY_LOCK = 0x5167_4854


class SchemaError(Exception):
    """The database is not one that this version can use."""


def migrate() -> None:
    with _only_one_at_a_time():
        executor = MigrationExecutor(connection)
        loader = executor.loader
        ours = {app.rpartition(".")[2] for app in settings.INSTALLED_APPS if "screening." in app}
        unknown = set(loader.applied_migrations) - set(loader.disk_migrations)
        if any(app in ours for app, _name in unknown):
            raise SchemaError("it was upgraded by a newer Sightline. Install that version.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        call_command("createcachetable", verbosity=0)


@contextmanager
def _only_one_at_a_time() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
    else:
        with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
