"""A JPEG without its tags, and with every pixel as the camera saved it."""

import re
import struct
from io import BytesIO

_START, _SCAN, _END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"
_HUFFMAN_FRAMES = (0xC0, 0xC1, 0xC2)  # browsers read no other kind
_TABLES = (0xC4, 0xDB, 0xDD)
_TAG = re.compile(rb"\xff[\xe0-\xef\xfe]")  # application data or a comment


def untagged_jpeg(original: bytes) -> bytes | None:
    """None unless it is a JPEG that a browser shows the same without any tag."""
    from PIL.ExifTags import Base
    from PIL.JpegImagePlugin import JpegImageFile

    try:
        picture = JpegImageFile(BytesIO(original))
        upright = picture.getexif().get(Base.Orientation, 1) == 1
        usual = picture.mode == "RGB" and picture.info.get("adobe_transform", 1) == 1
        return _stripped(original) if upright and usual else None
    except (OSError, SyntaxError, struct.error):  # the reader will name the damage
        return None


def _stripped(original: bytes) -> bytes | None:
    kept, place = [_START], len(_START)
    while not original.startswith(_SCAN, place):
        marker, length = struct.unpack_from(">xBH", original, place)
        segment = original[place : place + 2 + length]
        if marker in (*_HUFFMAN_FRAMES, *_TABLES):
            kept.append(segment)
        elif not _TAG.match(segment):
            return None
        place += len(segment)
    scans = original[place : original.find(_END, place) + len(_END)]
    return None if not scans or _TAG.search(scans) else b"".join([*kept, scans])
