"""Temporary files hold photographs and letters, so they stay in the data folder."""

import shutil
import tempfile
import time
from contextlib import suppress

from django.conf import settings

_FOLDER = "tmp"
_LASTS_SECONDS = 24 * 3600


def keep_in_the_data_folder() -> None:
    (settings.DATA_DIR / _FOLDER).mkdir(mode=0o700, exist_ok=True)
    tempfile.tempdir = str(settings.DATA_DIR / _FOLDER)


def forget_old() -> None:
    """Delete what killed processes left behind."""
    for path in (settings.DATA_DIR / _FOLDER).glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _LASTS_SECONDS:
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()
