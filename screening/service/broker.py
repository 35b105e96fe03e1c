"""Upkeep of the embedded broker's file, which holds only wake-up calls and can be thrown away."""

import sqlite3
from contextlib import closing

from django.conf import settings

from screening.config.celery import app


def recreate() -> None:
    """Make its tables before anything starts, since two processes that both try would collide."""
    if not settings.BROKER_IS_EMBEDDED:
        return
    file = settings.EMBEDDED_BROKER_FILE
    for part in file.parent.glob(f"{file.name}*"):
        part.unlink()
    with app.connection_for_write() as connection:
        connection.default_channel.queue_declare(app.conf.task_default_queue)


def prune() -> None:
    """The transport keeps every message that it has delivered."""
    if settings.BROKER_IS_EMBEDDED and settings.EMBEDDED_BROKER_FILE.exists():
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER_FILE)) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")
