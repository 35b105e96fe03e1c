"""The data folder and the secret key, which every other setting builds on."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

import environ

env = environ.Env()


def data_folder() -> Path:
    """Where the programme's state lives. It is outside the code, so an upgrade cannot touch it."""
    return Path(os.environ.get("SIGHTLINE_DATA") or "~/.sightline").expanduser().resolve()


def secret_key(folder: Path) -> str:
    """The key from the environment, or one made on first use and kept in the data folder."""
    if given := os.environ.get("SIGHTLINE_SECRET_KEY"):
        return given
    kept = folder / "secret-key"
    if not kept.exists():
        # Linking a finished file lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, kept)
    return kept.read_text().strip()
