"""Pictures for screens and letters, in which no tag survives."""

from __future__ import annotations

import logging
from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from screening.imaging import originals
from screening.imaging.models import Photograph
from screening.imaging.untagged import untagged_jpeg

if TYPE_CHECKING:
    from analysis import reading

logger = logging.getLogger(__name__)

KINDS = ("thumbnail", "display", "full")
_LONGEST_SIDE = {"thumbnail": 320, "display": 1600}


def picture(photograph: Photograph, kind: str) -> bytes:
    """An upright JPEG, made on first use. Raises `UnreadableError` for a damaged original."""
    with suppress(FileNotFoundError), default_storage.open(_key(photograph, kind)) as file:
        content: bytes = file.read()
        return content
    if kind == "full" and photograph.format == "JPEG":
        return untagged_jpeg(originals.read(photograph)) or _make(photograph, kind, None)
    return _make(photograph, kind, None)


def prepare(photograph: Photograph, decoded: reading.Photograph) -> None:
    """Make what the first page needs while a worker has the pixels at hand."""
    for kind in _LONGEST_SIDE:
        _make(photograph, kind, decoded)


def forget(photograph: Photograph) -> None:
    for kind in KINDS:
        default_storage.delete(_key(photograph, kind))


def _key(photograph: Photograph, kind: str) -> str:
    sha256 = photograph.sha256
    return f"cache/pictures/{sha256[:2]}/{sha256[2:4]}/{sha256}-{kind}.jpg"


def _make(photograph: Photograph, kind: str, decoded: reading.Photograph | None) -> bytes:
    from analysis import overlays, reading

    longest = max(photograph.width, photograph.height)
    side = min(longest, _LONGEST_SIDE.get(kind, longest))
    if decoded is None or max(decoded.pixels.shape) < side:
        shorter = -(-side * min(photograph.width, photograph.height) // longest)
        decoded = reading.read(originals.read(photograph), min_side=shorter)
    content = _faithful_jpeg(decoded) if kind == "full" else overlays.display_jpeg(decoded, side)
    try:
        default_storage.save(_key(photograph, kind), ContentFile(content))
    except Exception:  # each storage has its own errors, and the picture can be made again
        logger.warning("Could not keep the %s picture of %s", kind, photograph)
    return content


def _faithful_jpeg(decoded: reading.Photograph) -> bytes:
    """Full colour resolution, because a microaneurysm is a few pixels of colour."""
    from PIL import Image

    buffer = BytesIO()
    Image.fromarray(decoded.pixels).save(buffer, "JPEG", quality=95, subsampling=0)
    return buffer.getvalue()
