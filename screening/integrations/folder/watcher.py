"""Takes each file once it has stopped changing, and removes it only well after it is stored.

Nothing is kept between runs: storing a file twice makes no second copy, so a restart begins afresh.
A refused file is never removed, and is tried again if it changes.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext as _

from screening.integrations import turnaways
from screening.integrations.folder import stalls, storing
from screening.integrations.folder.scanning import Stamp, scan, stamp_of
from screening.integrations.models import Kind
from screening.integrations.running import A_VISIT, Trouble
from screening.processing.batches.archives import is_clutter
from screening.processing.upload import NotStored, cause_of

logger = logging.getLogger(__name__)

SETTLE = 1.0  # seconds unchanged before a file is read
PATIENCE = 15.0  # the same for one that ends in zeros, as a black border does too
KEEP = 60.0  # seconds that a stored file stays, in case its writer has not finished with it
_TURN = 2.0
_SHORTEST_ID = 4  # a shorter one may be part of any name


class Stage(Enum):
    WAITING = auto()
    STORED = auto()
    LEFT = auto()


@dataclass
class Entry:
    stamp: Stamp
    seen_at: float
    due_at: float
    stage: Stage = Stage.WAITING
    bulk: bool = False
    steps: Iterator[bool] | None = None
    identifiers: set[str] = field(default_factory=set)


class Watcher:
    def __init__(self, root: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self.root = root.expanduser().resolve()
        self._clock = clock
        self._entries: dict[str, Entry] = {}
        self._unreadable: set[str] = set()

    def step(self) -> bool:
        """Look once and work for a moment. Returns whether work is left."""
        self._check_root()
        self._look()
        now, deadline = self._clock(), time.monotonic() + _TURN
        due = [
            (path, entry)
            for path, entry in self._entries.items()
            if entry.stage is not Stage.LEFT and entry.due_at <= now
        ]
        for path, entry in sorted(due, key=lambda pair: (pair[1].bulk, pair[0])):
            if entry.stage is Stage.STORED:
                self._remove(path, entry)
            while entry.stage is Stage.WAITING and self._advance(path, entry):
                if time.monotonic() > deadline:
                    return True
        return False

    def _check_root(self) -> None:
        own = (Path(settings.DATA_DIR), Path(settings.MEDIA_ROOT).resolve())
        if any(folder.is_relative_to(self.root) for folder in own) or self.root.is_relative_to(
            own[1]
        ):
            raise Trouble(_("The folder overlaps Sightline's own files. Choose another."))
        if not (self.root.is_dir() and os.access(self.root, os.R_OK | os.W_OK | os.X_OK)):
            raise Trouble(_("The folder is missing, or Sightline may not read and write it."))

    def _look(self) -> None:
        entries, fresh, unreadable = {}, [], set()
        for path, stamp in scan(self.root):
            if isinstance(stamp, OSError):
                unreadable.add(path)
                if path not in self._unreadable:
                    _cannot_open(path, stamp)
            elif (known := self._entries.get(path)) and known.stamp == stamp:
                entries[path] = known
            else:
                entries[path] = Entry(stamp, self._clock(), self._clock() + SETTLE)
                fresh.append(path)
        for path in fresh:
            entries[path].bulk = len(fresh) > A_VISIT or storing.is_zip(path)
        for path in (*self._entries, *self._unreadable):
            if path not in entries and path not in unreadable:
                turnaways.clear(Kind.FOLDER, path)
        self._entries, self._unreadable = entries, unreadable

    def _advance(self, path: str, entry: Entry) -> bool:
        """Store one more photograph of this file. Returns whether anything was done."""
        entry.steps = entry.steps or self._take(path, entry)
        try:
            if next(entry.steps, False):
                return True
        except (NotStored, OperationalError, InterfaceError) as error:
            entry.steps = None
            if isinstance(error, NotStored):
                raise Trouble(_("Files are waiting: %(cause)s.") % {"cause": error.cause}) from None
            raise
        except OSError as error:  # such as a file that its writer has locked
            _cannot_open(path, error)
            entry.due_at = self._clock() + PATIENCE
        except Exception:
            logger.exception("A file of the watched folder could not be filed")
            storing.refuse(path, _("a fault stopped it from being filed: the log has details"))
            entry.due_at = self._clock() + KEEP
        entry.steps = None
        return False

    def _take(self, path: str, entry: Entry) -> Iterator[bool]:
        from analysis.reading import Refusal, UnreadableError, may_be_photograph

        file = self.root / path
        if stamp_of(file) != entry.stamp:
            return
        if is_clutter(path) or not (storing.is_zip(path) or may_be_photograph(file)):
            entry.stage = Stage.LEFT
            return
        size = entry.stamp.size
        if self._clock() < entry.seen_at + PATIENCE and stalls.ends_in_a_gap(file, size):
            entry.due_at = entry.seen_at + PATIENCE
            return
        if stalls.stops_dead(file, size):
            storing.refuse(path, cause_of(UnreadableError(Refusal.TRUNCATED)))
            entry.stage = Stage.LEFT
            return
        whole = True
        for photograph in storing.store(self.root, path, bulk=entry.bulk):
            whole = whole and photograph is not None
            if photograph and len(photograph.stated_identifier) >= _SHORTEST_ID:
                entry.identifiers.add(photograph.stated_identifier)
            yield True
        entry.stage, entry.due_at = Stage.STORED if whole else Stage.LEFT, self._clock() + KEEP

    def _remove(self, path: str, entry: Entry) -> None:
        """A folder named after the person goes with its last file. A camera's own folder stays."""
        file, entry.stage = self.root / path, Stage.LEFT
        try:
            if stamp_of(file) == entry.stamp:
                file.unlink()
        except OSError:
            storing.refuse(path, _("it is stored, but cannot be removed. Delete it yourself"))
        for folder in Path(path).parents[:-1]:
            if any(identifier in str(folder) for identifier in entry.identifiers):
                with suppress(OSError):
                    (self.root / folder).rmdir()


def _cannot_open(path: str, error: OSError) -> None:
    storing.refuse(path, _("it cannot be opened: %(cause)s") % {"cause": error.strerror})
