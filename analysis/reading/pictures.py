"""JPEG, PNG, BMP and WebP, through Pillow.

Each is opened by its own plugin, so that no other decoder ever sees an upload, and each is checked
for its end before any pixel is decoded.
"""

from collections.abc import Callable
from io import BytesIO

from PIL import Image
from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.WebPImagePlugin import WebPImageFile

from analysis.reading.decoding import Opened, from_samples, reduced_rgb
from analysis.reading.exif import exif_orientation, exif_tags
from analysis.reading.refusals import require_one_frame, require_whole, require_within_limit

_END_OF_JPEG = b"\xff\xd9"
_PNG_DEPTH_OFFSET = 24
_BMP_UNCOMPRESSED = (0, 3)


def open_jpeg(data: bytes) -> Opened:
    require_whole(_END_OF_JPEG in data)
    stream = BytesIO(data)
    picture = JpegImageFile(stream)
    require_within_limit(*picture.size)
    # The header has been read, so the end of an EXIF thumbnail lies behind us.
    require_whole(data.find(_END_OF_JPEG, stream.tell()) >= 0)
    width, height = picture.size

    def decode(factor: int) -> Image.Image:
        picture.draft(None, (width // factor, height // factor))
        return reduced_rgb(picture, 1)

    return _opened(picture, picture.getexif(), decode)


def open_png(data: bytes) -> Opened:
    require_whole(b"IEND" in data)
    picture = PngImageFile(BytesIO(data))
    require_within_limit(*picture.size)
    require_one_frame(picture.n_frames)
    PngImageFile(BytesIO(data)).verify()

    def decode(factor: int) -> Image.Image:
        if data[_PNG_DEPTH_OFFSET] < 16:
            return reduced_rgb(picture, factor)
        from imagecodecs import png_decode  # Pillow keeps only the high byte of 16-bit colour

        return reduced_rgb(from_samples(png_decode(data)), factor)

    # The plugin's own getexif would decode the whole picture to look behind it.
    return _opened(picture, Image.Image.getexif(picture), decode)


def open_bmp(data: bytes) -> Opened:
    picture = BmpImageFile(BytesIO(data))
    require_within_limit(*picture.size)
    if picture.info["compression"] in _BMP_UNCOMPRESSED:
        _, _, offset, (_, stride, _) = picture.tile[0]  # type: ignore[misc, str-unpack]
        require_whole(offset + int(stride) * picture.height <= len(data))
    return Opened(*picture.size, decode=lambda factor: reduced_rgb(picture, factor))


def open_webp(data: bytes) -> Opened:
    require_whole(int.from_bytes(data[4:8], "little") + 8 <= len(data))
    picture = WebPImageFile(BytesIO(data))
    require_within_limit(*picture.size)
    require_one_frame(picture.n_frames)
    return _opened(picture, picture.getexif(), lambda factor: reduced_rgb(picture, factor))


def _opened(picture: Image.Image, exif: Image.Exif, decode: Callable[[int], Image.Image]) -> Opened:
    return Opened(*picture.size, decode, exif_tags(exif), exif_orientation(exif))
