"""A programme goes from SQLite and a disk to PostgreSQL and S3, and back, and nothing changes."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from tests.stack.servers import PostgreSQL, SeaweedFS, find
from tests.stack.service import Programme

pytestmark = pytest.mark.stack
STORED = max((Path(__file__).parents[1] / "stored").glob("*.tar.xz"), default=None)


def succeeds(programme, *arguments):
    done = programme.run(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr


def rows(backup, table, columns):
    """PostgreSQL respells a JSON column, so text that is JSON is compared by what it says."""

    def meaning(value):
        return json.loads(value) if str(value).startswith(("{", "[")) else value

    names = json.loads((backup / "manifest.json").read_text())["tables"][table]["columns"]
    with gzip.open(backup / "tables" / f"{table}.jsonl.gz") as lines:
        found = (dict(zip(names, json.loads(line), strict=True)) for line in lines)
        return {row[columns[0]]: [meaning(row[name]) for name in columns] for row in found}


def test_to_postgresql_and_s3_and_back(tmp_path):
    if not (find("postgres") and find("weed")):
        pytest.skip("PostgreSQL or SeaweedFS is not installed")
    shutil.unpack_archive(STORED, first := tmp_path / "first", filter="data")
    with PostgreSQL() as postgres, SeaweedFS() as s3:
        region = Programme(tmp_path / "region", **postgres.environment, **s3.environment)
        succeeds(region, "restore", first)
        succeeds(region, "verify", "--grace", "0")
        succeeds(region, "backup", second := tmp_path / "second")
    assert not (region.folder / "data" / "files").exists()
    clinic = Programme(tmp_path / "clinic")
    succeeds(clinic, "restore", second)
    succeeds(clinic, "verify", "--grace", "0")
    succeeds(clinic, "backup", third := tmp_path / "third")

    for table, entry in json.loads((first / "manifest.json").read_text())["tables"].items():
        before, after = (rows(each, table, entry["columns"]) for each in (first, third))
        assert before.items() <= after.items(), table
