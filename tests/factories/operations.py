"""Commands run in the test's own process, and a programme emptied or read whole."""

from dataclasses import replace
from functools import cache
from unittest import mock

from click.testing import CliRunner
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from analysis.learned import model as learned
from screening.audit import guard
from screening.cli import main
from screening.operations.archive import restore  # noqa: F401 - keeps the real `migrate`
from screening.operations.archive.tables import lasting


def sightline(*arguments, fails=False):
    """What the command printed."""
    with mock.patch("screening.config.schema.migrate"):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def every_row():
    return {
        table: list(model._base_manager.order_by("pk").values())
        for table, model in lasting(apps).items()
    }


def start_afresh(settings, folder):
    """An empty database, an empty storage and a data folder with no key, as on a new machine."""
    guard.remove(connection)
    call_command("flush", interactive=False, reset_sequences=True)
    (folder / "files").mkdir(parents=True)
    settings.DATA_DIR, settings.MEDIA_ROOT = folder, folder / "files"
    settings.SECRET_KEY = "the new machine's own key"


@cache
def _shipped():
    return learned.Model.open(learned.SHIPPED)


def model_file(path, people=(), **calibration):
    """The shipped network with other thresholds, which makes it another model."""
    changed = replace(_shipped().calibration, **{"most_unusable": 0.987, **calibration})
    seen = frozenset(map(learned.fingerprint, people))
    replace(_shipped(), calibration=changed, people=seen).save(path)
    return path
