"""Keyed digests. The key is not in the database, so access to it is not enough to forge them."""

import hmac
import json
from datetime import UTC

from django.conf import settings

from screening.audit.models import Entry


def sign(text: str, key: str | None = None) -> str:
    return hmac.digest(
        f"audit:{key or settings.SECRET_KEY}".encode(), text.encode(), "sha256"
    ).hex()


def is_signed(text: str, signature: str) -> bool:
    keys = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    return any(sign(text, key) == signature for key in keys)


def content(entry: Entry) -> str:
    """What an entry says, in one spelling that every database gives back."""
    at = entry.at.astimezone(UTC).isoformat(timespec="microseconds")
    said = [entry.user_id, entry.action, entry.is_look, entry.patient_pk, entry.target]
    # PostgreSQL may return 1e22 as an integer, so every number is compared as a float.
    detail = json.loads(json.dumps(entry.detail), parse_int=float, parse_float=_unsigned_zero)
    return json.dumps([at, *said, detail], sort_keys=True)


def _unsigned_zero(number: str) -> float:
    return float(number) + 0.0
