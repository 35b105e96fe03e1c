"""Tell which camera took a photograph.

The machine earns its autonomy camera by camera, so a sign that fits two cameras identifies neither.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from django.db import transaction

from screening.accounts.models import User
from screening.audit.log import record
from screening.imaging.models import Camera

SIGNS = ("make", "model", "serial")


@transaction.atomic
def save_camera(user: User, camera: Camera, changed: Sequence[str]) -> None:
    action = "camera.edited" if camera.pk else "camera.added"
    camera.save()
    record(user, action, target=camera, fields=changed)


def recognise(
    cameras: Sequence[Camera], device: Mapping[str, str], path: str, chosen: Camera | None = None
) -> Camera | None:
    """By serial number, then the sender or chosen camera, then the folder, then make and model."""
    possible = [camera for camera in cameras if not _contradicts(camera, device)]
    folders = {part.casefold() for part in PurePosixPath(path).parts[:-1]}
    return (
        _only(camera for camera in possible if camera.serial and device.get("serial"))
        or (chosen if chosen and not _contradicts(chosen, device) else None)
        or _only(camera for camera in possible if camera.folder.casefold() in folders)
        or _only(camera for camera in possible if camera.model and device.get("model"))
    )


def _contradicts(camera: Camera, device: Mapping[str, str]) -> bool:
    pairs = ((getattr(camera, sign), seen) for sign, seen in device.items())
    return any(known and seen and known.casefold() != seen.casefold() for known, seen in pairs)


def _only(cameras: Iterable[Camera]) -> Camera | None:
    found = list(cameras)
    return found[0] if len(found) == 1 else None
