"""Celery's settings. The database holds the jobs; the broker only wakes the workers."""

from typing import Any

from screening.config.environment import data_folder, env

EMBEDDED_BROKER_FILE = data_folder() / "broker.sqlite3"
BROKER_IS_EMBEDDED = not env.str("CELERY_BROKER_URL", "")

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or f"sqla+sqlite:///{EMBEDDED_BROKER_FILE}"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = (
    # Taking a fresh connection each time keeps an open file from being shared across a fork.
    {"pool_recycle": 0}
    if BROKER_IS_EMBEDDED
    # A lost message is rung again, so none needs acknowledging. An acknowledgement that meets a
    # stopped Redis keeps its prefetch slot for ever, and the worker never listens again.
    else {"ack_emulation": False, "socket_timeout": 5, "socket_connect_timeout": 2}
)
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY = False
# An analysis that hangs is killed, and its lease then lapses.
CELERY_TASK_TIME_LIMIT = 300
CELERY_WORKER_MAX_MEMORY_PER_CHILD = 2_000_000  # kB
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 30
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# With a limit, the embedded transport waits a second between tasks.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0 if BROKER_IS_EMBEDDED else 1
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
