"""The kinds of entry in `registry`."""

from typing import NamedTuple

from django.utils.functional import Promise


class Link(NamedTuple):
    """A navigation entry, in the main bar or, with `section="settings"`, in the Settings menu."""

    label: Promise | str
    url_name: str
    roles: tuple[str, ...]
    section: str = "main"
    about: Promise | str = ""


class Duty(NamedTuple):
    """An idempotent function that the sweeper calls every so many seconds.

    A slow duty has a thread to itself, so a stalled mail server can delay nothing else.
    """

    path: str
    seconds: float
    slow: bool = False


class Service(NamedTuple):
    """A command that `sightline serve` supervises when the variable named in `when` is set."""

    command: str
    when: str


class Step(NamedTuple):
    """One step of a new admin's guided set-up."""

    title: Promise | str
    why: Promise | str
    url_name: str
