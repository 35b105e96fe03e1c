"""Originals are stored once, unchanged, under the hash of their content."""

import hashlib
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from screening.imaging.models import Photograph


def digest(file: "File[Any]") -> str:
    sha256 = hashlib.sha256()
    for chunk in file.chunks():
        sha256.update(chunk)
    return sha256.hexdigest()


def key(sha256: str) -> str:
    return f"originals/{sha256[:2]}/{sha256[2:4]}/{sha256}"


def store(sha256: str, file: "File[Any]") -> str:
    """Return the storage name once the bytes are durable."""
    name = key(sha256)
    if not default_storage.exists(name):
        file.seek(0)
        default_storage.save(name, file)
    return name


def read(photograph: Photograph) -> bytes:
    with default_storage.open(str(photograph.original)) as file:
        content: bytes = file.read()
    return content
