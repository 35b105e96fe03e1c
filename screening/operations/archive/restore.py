"""Checks a backup, and puts it into an empty programme on whichever database and storage are set.

The tables are built as the backup's version had them, filled, and only then migrated forward.
"""

import os
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from tqdm import tqdm

from screening.audit import signing
from screening.audit.log import record
from screening.config.schema import migrate
from screening.config.storage import PARTIAL_PREFIX, DurableStorage
from screening.operations import stored
from screening.operations.archive import tables
from screening.operations.archive.manifest import (
    FILES,
    KEY,
    SUMS,
    TABLES,
    BackupError,
    Manifest,
    sums,
)
from screening.service import heartbeats

# A database that has only been migrated has no rows in these.
_SIGNS_OF_USE = ("accounts_user", "audit_entry", "patients_patient", "imaging_photograph")
_SHOWN = 10


def check(folder: Path) -> Manifest:
    """Raise `BackupError` unless every byte is as it was written."""
    manifest = Manifest.read(folder)
    if stored.digest_of(folder / SUMS) != manifest.sums:
        raise BackupError(f"The backup is damaged: {SUMS} is missing or has changed.")
    wanted = dict(sums(folder))
    found = stored.each(lambda name: stored.digest_of(folder / name), wanted)
    checked = tqdm(found, "Checking", len(wanted), unit=" files", disable=None)
    if faults := [name for name, digest in checked if digest != wanted[name]]:
        listed = ", ".join(faults[:_SHOWN])
        raise BackupError(f"The backup is damaged. Missing or changed ({len(faults)}): {listed}")
    if (folder / KEY).exists():
        key = (folder / KEY).read_text().strip()
        if signing.sign(manifest.content, key) != manifest.signature:
            raise BackupError("The backup is damaged: its manifest has changed.")
    return manifest


def restore(folder: Path) -> Manifest:
    """The database is filled last and at a stroke, so a restore that broke off can be run again."""
    _require_empty_database()
    manifest = check(folder)
    _require_known_migrations(manifest)
    key = _key_to_adopt(folder, manifest)
    start = f"{FILES}/"
    files = {name[len(start) :]: digest for name, digest in sums(folder) if name.startswith(start)}
    _put_files(folder / FILES, files.keys() - _already_stored(files))
    if key:
        DurableStorage(settings.DATA_DIR).save(KEY, ContentFile(key.encode()))
        settings.SECRET_KEY = key
    with connection.constraint_checks_disabled(), transaction.atomic():
        _require_empty_database()
        _drop_tables()
        _build_and_fill(folder / TABLES, manifest)
    migrate()
    connection.cursor().execute("ANALYZE")
    record(None, "programme.restored", made_at=manifest.made_at)
    return manifest


def _require_empty_database() -> None:
    present = set(connection.introspection.table_names())
    with connection.cursor() as cursor:
        for table in present.intersection(_SIGNS_OF_USE):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise BackupError(
                    "There is a programme here already, and restore overwrites nothing. Set"
                    " SIGHTLINE_DATA to a new folder and DATABASE_URL, if used, to a new database."
                )
    if "service_heartbeat" in present and heartbeats.alive().exists():
        raise BackupError("Sightline is running on this database. Stop it first.")


def _require_known_migrations(manifest: Manifest) -> None:
    known = MigrationExecutor(connection).loader.graph.nodes
    if any((app, name) not in known for app, name in manifest.migrations):
        raise BackupError(f"A newer Sightline ({manifest.version}) made it. Install that.")


def _key_to_adopt(folder: Path, manifest: Manifest) -> str | None:
    """Without the programme's key, its audit log would look forged and two-step sign-in fail."""
    if signing.is_signed(manifest.content, manifest.signature):
        return None
    if not (folder / KEY).exists():
        raise BackupError(
            "Set SIGHTLINE_SECRET_KEY to the key that the programme had when it was backed up."
            " If it is that key already, the backup's manifest has been changed."
        )
    if os.environ.get("SIGHTLINE_SECRET_KEY"):
        raise BackupError(
            f"SIGHTLINE_SECRET_KEY is not the programme's key. Set it to the one in {folder / KEY}."
        )
    if connection.vendor != "sqlite" and (settings.DATA_DIR / "sightline.sqlite3").exists():
        raise BackupError(
            f"{settings.DATA_DIR} holds another programme. Name a new SIGHTLINE_DATA."
        )
    return (folder / KEY).read_text().strip()


def _already_stored(files: dict[str, str]) -> set[str]:
    """Only the backup's own files may be there. Any other would be another programme's."""

    def is_ours(name: str) -> bool:
        with default_storage.open(name) as file:
            return name in files and stored.digest(file) == files[name]

    there = {name for name, _ in stored.held() if not Path(name).name.startswith(PARTIAL_PREFIX)}
    for name, ours in stored.each(is_ours, there):
        if not ours:
            raise BackupError(
                f"The storage holds other files, such as {name}, and restore overwrites nothing."
                " Name a new SIGHTLINE_DATA folder or an empty bucket."
            )
    return there


def _put_files(folder: Path, names: set[str]) -> None:
    def put(name: str) -> None:
        with (folder / name).open("rb") as file:
            default_storage.save(name, File(file))

    for _ in tqdm(stored.each(put, names), "Copying", len(names), unit=" files", disable=None):
        pass


def _drop_tables() -> None:
    """Starting Sightline once makes its tables, which may be newer than the backup's."""
    ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    ours.add(MigrationRecorder.Migration._meta.db_table)
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in ours.intersection(connection.introspection.table_names()):
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _build_and_fill(folder: Path, manifest: Manifest) -> None:
    executor = MigrationExecutor(connection)
    applied, graph = {(app, name) for app, name in manifest.migrations}, executor.loader.graph
    earlier = {parent.key for key in applied for parent in graph.node_map[key].parents}
    state = executor.migrate(sorted(applied - earlier))
    models = tables.lasting(state.apps)
    if connection.vendor == "postgresql":  # A migration that adds a reference makes it immediate.
        connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")
    for table, entry in tqdm(manifest.tables.items(), "Loading", unit=" tables", disable=None):
        connection.cursor().execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        try:
            tables.load(models[table], folder / f"{table}.jsonl.gz", entry)
        except (DataError, IntegrityError) as error:
            raise BackupError(f"The database refused a row of {table}: {error}") from error
        if models[table]._base_manager.count() != entry["rows"]:
            raise BackupError(f"The backup is damaged: {table} has the wrong number of rows.")
    connection.check_constraints()
