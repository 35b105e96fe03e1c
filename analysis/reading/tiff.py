"""TIFF, through tifffile, which unlike Pillow keeps all 16 bits of a colour sample."""

from io import BytesIO
from itertools import islice

import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import TiffImageFile
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from analysis.reading.decoding import Opened, from_samples, reduced_rgb
from analysis.reading.exif import exif_orientation, exif_tags
from analysis.reading.photograph import Tags
from analysis.reading.refusals import (
    Refusal,
    UnreadableError,
    require_one_frame,
    require_whole,
    require_within_limit,
)

_PAGES_EXAMINED = 1000
_LIGHT_VALUES = (PHOTOMETRIC.RGB, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)


def open_tiff(data: bytes) -> Opened:
    page = _main_page(TiffFile(BytesIO(data)))
    require_within_limit(page.imagewidth, page.imagelength)
    if page.is_tiled:
        require_within_limit(page.tilewidth, page.tilelength)
    if page.samplesperpixel > 5:
        raise UnreadableError(Refusal.TOO_MANY_CHANNELS, page.samplesperpixel)
    ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
    require_whole(max(ends) <= len(data))

    def decode(factor: int) -> Image.Image:
        return reduced_rgb(_picture(page, data), factor)

    if page.parent.is_bigtiff:  # EXIF is defined for classic TIFF only
        return Opened(page.imagewidth, page.imagelength, decode, Tags())
    exif = Image.Exif()
    exif.load_from_fp(BytesIO(data))
    return Opened(
        page.imagewidth, page.imagelength, decode, exif_tags(exif), exif_orientation(exif)
    )


def _main_page(file: TiffFile) -> TiffPage:
    """The largest page. Smaller ones are thumbnails; others of like size are further frames."""
    pages = [page.aspage() for page in islice(file.pages, _PAGES_EXAMINED)]
    require_whole(bool(pages))
    main = max(pages, key=lambda page: page.imagewidth)
    frames = [
        page for page in pages if not page.is_reduced and page.imagewidth > main.imagewidth / 2
    ]
    require_one_frame(len(frames) * main.imagedepth)
    return main


def _picture(page: TiffPage, data: bytes) -> Image.Image:
    if page.photometric not in _LIGHT_VALUES:
        return _converted_by_pillow(page, data)
    samples = page.asarray(maxworkers=1)
    if page.axes.startswith("S"):
        samples = np.moveaxis(samples, 0, -1)
    return from_samples(samples, inverted=page.photometric == PHOTOMETRIC.MINISWHITE)


def _converted_by_pillow(page: TiffPage, data: bytes) -> Image.Image:
    """Palette, CMYK and YCbCr pages, which tifffile leaves unconverted."""
    picture = TiffImageFile(BytesIO(data))
    picture.seek(page.index)
    picture.getexif().pop(ExifTags.Base.Orientation, None)  # the reader turns it, once
    return picture
