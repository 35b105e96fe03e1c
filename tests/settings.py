"""The product's settings, on a throw-away data folder and without the waits that make it durable.

Set TEST_DATABASE_URL and TEST_BROKER_URL to run the tests on PostgreSQL and Redis.
"""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="sightline-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

# A developer's own settings must never point the tests at a real programme.
for _name in [name for name in os.environ if name.startswith("SIGHTLINE_")]:
    del os.environ[_name]
os.environ["SIGHTLINE_DATA"] = _folder
os.environ["SIGHTLINE_TIME_ZONE"] = "UTC"
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["CELERY_BROKER_URL"] = os.environ.get("TEST_BROKER_URL", "memory://")

from screening.config.settings import *  # noqa: E402, F403
from screening.config.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory, so that threads contend for it as they do in service.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = (
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;"
    )
DATABASES["default"]["CONN_MAX_AGE"] = 0
