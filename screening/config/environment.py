"""The settings that take more than one line to read from the environment."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

env = environ.Env()
LOOPBACK = ("127.0.0.1", "::1", "localhost")


def data_folder() -> Path:
    """Where the programme's state lives. It is outside the code, so an upgrade cannot touch it."""
    return Path(os.environ.get("SIGHTLINE_DATA") or "~/.sightline").expanduser().resolve()


def address() -> str:
    """Where staff open Sightline. A command that is not told takes the last address served."""
    if given := os.environ.get("SIGHTLINE_URL"):
        if urlsplit(given).scheme not in ("http", "https") or urlsplit(given).path.strip("/"):
            raise ImproperlyConfigured("SIGHTLINE_URL must look like https://eyes.example.org.")
        return given.rstrip("/")
    kept = data_folder() / "address"
    if port := os.environ.get("SIGHTLINE_PORT"):
        return f"http://127.0.0.1:{port}"
    return kept.read_text() if kept.exists() else "http://127.0.0.1:8000"


def travels_in_the_clear(url: str) -> bool:
    return urlsplit(url).scheme != "https" and urlsplit(url).hostname not in LOOPBACK


def remember_address(served: str) -> None:
    with contextlib.suppress(OSError):  # A full disk must not stop the service from starting.
        (data_folder() / "address").write_text(served)


def number(name: str, default: int, least: int = 0) -> int:
    given = os.environ.get(name, "").strip() or str(default)
    if not given.isdecimal() or int(given) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number, at least {least}: not {given}.")
    return int(given)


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


def identity_providers() -> list[dict[str, Any]]:
    """The organisation's OpenID Connect provider, if it has one, as django-allauth wants it."""
    if not (issuer := env.str("SIGHTLINE_OIDC_ISSUER", "").rstrip("/")):
        return []
    if travels_in_the_clear(issuer):
        raise ImproperlyConfigured("SIGHTLINE_OIDC_ISSUER must begin with https://.")
    provider = {
        "provider_id": "organisation",
        "name": env.str("SIGHTLINE_OIDC_NAME", "") or urlsplit(issuer).hostname,
        "client_id": env.str("SIGHTLINE_OIDC_CLIENT_ID"),
        "secret": env.str("SIGHTLINE_OIDC_CLIENT_SECRET"),
        "settings": {
            "server_url": f"{issuer}/.well-known/openid-configuration",
            "issuer": issuer,
            "oauth_pkce_enabled": True,
            "verified_email": env.list("SIGHTLINE_OIDC_TRUSTED_DOMAINS", default=[]),
        },
    }
    return [provider]
