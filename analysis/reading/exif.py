"""The EXIF tags that matter: camera, time and which way is up."""

from datetime import datetime

from PIL.ExifTags import IFD, Base
from PIL.Image import Exif

from analysis.reading.photograph import Tags


def exif_tags(exif: Exif) -> Tags:
    details = exif.get_ifd(IFD.Exif)
    taken = _text(details.get(Base.DateTimeOriginal) or exif.get(Base.DateTime))
    return Tags(
        taken_at=_time(taken, _text(details.get(Base.OffsetTimeOriginal))),
        make=_text(exif.get(Base.Make)),
        model=_text(exif.get(Base.Model)),
        serial=_text(details.get(Base.BodySerialNumber)),
    )


def exif_orientation(exif: Exif) -> int:
    orientation = exif.get(Base.Orientation)
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1


def _text(value: object) -> str:
    return value.replace("\0", " ").strip() if isinstance(value, str) else ""


def _time(text: str, offset: str) -> datetime | None:
    """EXIF spells an unknown time or offset as blanks and colons."""
    try:
        return datetime.fromisoformat(text.replace(":", "-", 2) + offset.strip(" :"))
    except ValueError:
        return None
