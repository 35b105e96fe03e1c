"""Duties of the sweeper."""

from django.contrib.sessions.backends.db import SessionStore


def forget_ended_sessions() -> None:
    SessionStore.clear_expired()
