"""Hands one whole file of the folder, or each photograph of a ZIP, to the upload service."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.core.files import File
from django.core.files.base import ContentFile

from screening.accounts.models import Site
from screening.imaging.models import Camera, Photograph, Source
from screening.integrations import turnaways
from screening.integrations.models import Kind
from screening.processing import upload
from screening.processing.batches import archives


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def store(root: Path, path: str, *, bulk: bool) -> Iterator[Photograph | None]:
    """Yields after each photograph, and None for each refusal. `NotStored` is raised."""
    try:
        with (root / path).open("rb") as file:
            if is_zip(path):
                yield from _unpack(file, (root / path).stat().st_size, path)
            else:
                yield _accept(File(file), path, bulk=bulk)
    except archives.ArchiveError as error:
        refuse(path, str(error))
        yield None


def refuse(path: str, cause: str) -> None:
    turnaways.note(Kind.FOLDER, path, cause, _site(path))


def _unpack(file: IO[bytes], size: int, path: str) -> Iterator[Photograph | None]:
    archive, entries = archives.open_zip(file, size)
    turnaways.clear(Kind.FOLDER, path)
    for entry in entries:
        for name, content in archives.files_in(archive, entry, path):
            if isinstance(content, bytes):
                yield _accept(ContentFile(content), name, bulk=True)
            else:
                refuse(name, str(content))
                yield None


def _accept(file: "File[Any]", path: str, *, bulk: bool) -> Photograph | None:
    try:
        arrival = upload.Arrival(file, Source.FOLDER, site=_site(path), path=path, bulk=bulk)
        photograph = upload.accept(arrival).photograph
    except upload.NotStored:
        raise
    except upload.Refused as error:
        refuse(path, error.cause)
        return None
    turnaways.clear(Kind.FOLDER, path)
    return photograph


def _site(path: str) -> Site | None:
    """A file in a camera's own folder can be filed only under the people of that camera's site."""
    known = Camera.objects.filter(active=True).exclude(folder="").select_related("site")
    sites = {camera.folder.casefold(): camera.site for camera in known}
    outermost_first = PurePosixPath(path.casefold()).parts[:-1]
    return next((sites[folder] for folder in outermost_first if folder in sites), None)
