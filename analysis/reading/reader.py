"""Tell a file's format from its first bytes, and hand it to that format's decoder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.Image import Transpose

from analysis.reading import pictures
from analysis.reading.decoding import Opened
from analysis.reading.photograph import Format, Header, Photograph
from analysis.reading.refusals import MAX_BYTES, MAX_PIXELS, Refusal, UnreadableError

Source = Path | str | bytes

Image.MAX_IMAGE_PIXELS = MAX_PIXELS

# For finding candidates in a folder. Reading itself never looks at the name.
EXTENSIONS = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".webp", ".tif", ".tiff", ".dcm", ".dicom"}
)

_SIGNATURES: tuple[tuple[int, bytes | tuple[bytes, ...], Format], ...] = (
    (128, b"DICM", "DICOM"),  # first, because its preamble may imitate a TIFF
    (0, b"\xff\xd8\xff", "JPEG"),
    (0, b"\x89PNG\r\n\x1a\n", "PNG"),
    (0, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), "TIFF"),
    (8, b"WEBP", "WebP"),
    (0, b"BM", "BMP"),
    (0, (b"\x02\0\0\0", b"\x08\0\0\0", b"\x08\0\x05\0", b"\x08\0\x08\0"), "DICOM"),
)
_SIGNATURE_BYTES = 132
_TURNS = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}


def inspect(source: Source) -> Header:
    """Check that a file is a whole photograph within the limits, without decoding it."""
    return _open(source)[0]


def read(source: Source, *, min_side: int | None = None) -> Photograph:
    """Decode a photograph, upright.

    With `min_side`, it is reduced by 2, 4 or 8 as long as its shorter side stays at least that
    long. Every format is reduced by the same factor, so the format does not change a result.
    """
    header, opened = _open(source)
    shorter = min(header.width, header.height)
    factor = next((f for f in (8, 4, 2) if min_side and shorter // f >= min_side), 1)
    with _refusing_damage():
        picture = opened.decode(factor)
        if opened.orientation in _TURNS:
            picture = picture.transpose(_TURNS[opened.orientation])
        pixels = np.asarray(picture)
    return Photograph(pixels, header.width, header.height, float(factor), header.tags)


def may_be_photograph(path: Path) -> bool:
    """Whether a file in a folder is worth reading, by its name or else by its first bytes."""
    if path.suffix.casefold() in EXTENSIONS:
        return True
    try:
        with path.open("rb") as file:
            _format_of(file.read(_SIGNATURE_BYTES))
    except UnreadableError:
        return False
    except OSError:
        return True  # reading it will name the cause
    return path.name != "DICOMDIR"


def _open(source: Source) -> tuple[Header, Opened]:
    data = source if isinstance(source, bytes) else _contents(Path(source))
    format_ = _format_of(data)
    with _refusing_damage():
        opened = _open_as(format_, data)
    if not (opened.width and opened.height):
        raise UnreadableError(Refusal.DAMAGED)
    size = (opened.width, opened.height)
    width, height = reversed(size) if opened.orientation >= 5 else size
    return Header(format_, width, height, opened.tags), opened


def _contents(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UnreadableError(Refusal.TOO_LARGE)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(Refusal.INACCESSIBLE, str(error.strerror).lower()) from error


def _format_of(data: bytes) -> Format:
    if not data:
        raise UnreadableError(Refusal.EMPTY)
    if len(data) > MAX_BYTES:
        raise UnreadableError(Refusal.TOO_LARGE)
    for offset, signature, format_ in _SIGNATURES:
        if data.startswith(signature, offset):
            return format_
    if data.startswith(b"%PDF"):
        raise UnreadableError(Refusal.PDF)
    raise UnreadableError(Refusal.NOT_AN_IMAGE)


def _open_as(format_: Format, data: bytes) -> Opened:
    """The DICOM and TIFF libraries are slow to import, so they wait for their first file."""
    match format_:
        case "DICOM":
            from analysis.reading.dicom import open_dicom

            return open_dicom(data)
        case "TIFF":
            from analysis.reading.tiff import open_tiff

            return open_tiff(data)
        case "JPEG":
            return pictures.open_jpeg(data)
        case "PNG":
            return pictures.open_png(data)
        case "BMP":
            return pictures.open_bmp(data)
        case "WebP":
            return pictures.open_webp(data)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    """Decoders signal a damaged file with exceptions of every kind."""
    try:
        yield
    except (UnreadableError, MemoryError, ImportError):
        raise
    except Image.DecompressionBombError as error:  # at twice the limit, before we see the size
        raise UnreadableError(Refusal.TOO_MANY_PIXELS, 2 * MAX_PIXELS // 10**6) from error
    except Exception as error:
        raise UnreadableError(Refusal.DAMAGED) from error
