"""One picture saved in every way that cameras and people save it."""

from functools import cache
from io import BytesIO
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate
from skimage import data

SHARED = Path(__file__).parents[3] / "shared" / "data"


def shared(name):
    """A path in the public data, or a visible skip."""
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/data/{name} is absent")
    return SHARED / name


@cache
def retina(side=704):
    """scikit-image's public-domain photograph of a left eye."""
    return np.asarray(Image.fromarray(data.retina()).resize((side, side), Image.Resampling.LANCZOS))


def saved(pixels, format_, mode=None, **options):
    picture, file = Image.fromarray(pixels), BytesIO()
    (picture.convert(mode) if mode else picture).save(file, format_, **options)
    return file.getvalue()


def tiff(samples, **options):
    file = BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def exif(**tags):
    made = Image.Exif()
    made.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return made


def dicom(samples, *, syntax=None, frame=None, colours=None, bits=None, **tags):
    """An ophthalmic photograph. `frame` holds the samples as `syntax` compresses them."""
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    dataset.SOPInstanceUID = "1.2.3.4"
    plain = "RGB" if samples.ndim == 3 else "MONOCHROME2"
    dataset.set_pixel_data(samples, plain, bits or 8 * samples.itemsize)
    dataset.PhotometricInterpretation = colours or plain
    dataset.file_meta.TransferSyntaxUID = syntax or uid.ExplicitVRLittleEndian
    if frame:
        dataset.PixelData = encapsulate([frame])
        dataset["PixelData"].VR = "OB"
    dataset.update(tags)
    file = BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


def _deep(pixels, bits):
    return np.round(pixels * ((2**bits - 1) / 255)).astype(np.uint16)


def _with_clear_surround(pixels):
    """What lies under the transparency is white, and must not show."""
    clear = ~pixels.any(axis=2, keepdims=True)
    return saved(np.dstack([pixels | clear * np.uint8(255), ~clear * np.uint8(255)]), "PNG")


LOSSLESS = {
    "PNG": lambda p: saved(p, "PNG", compress_level=1),
    "PNG with alpha": _with_clear_surround,
    "PNG of 16 bits": lambda p: bytes(imagecodecs.png_encode(_deep(p, 16), level=1)),
    "BMP": lambda p: saved(p, "BMP"),
    "WebP lossless": lambda p: saved(p, "WEBP", lossless=True, method=0, quality=0),
    "TIFF LZW": lambda p: saved(p, "TIFF", compression="tiff_lzw"),
    "TIFF in planes": lambda p: tiff(np.moveaxis(p, 2, 0), photometric="rgb", planarconfig=2),
    "TIFF turned": lambda p: saved(np.rot90(p), "TIFF", exif=exif(Orientation=6)),
    "TIFF of 16 bits": lambda p: tiff(_deep(p, 16)),
    "TIFF of 12 bits in 16": lambda p: tiff(_deep(p, 12)),
    "DICOM uncompressed": dicom,
    "DICOM implicit": lambda p: dicom(p, syntax=uid.ImplicitVRLittleEndian),
    "DICOM deflated": lambda p: dicom(p, syntax=uid.DeflatedExplicitVRLittleEndian),
    "DICOM of 12 bits": lambda p: dicom(_deep(p, 12), bits=12),
    "DICOM JPEG lossless": lambda p: dicom(
        p,
        syntax=uid.JPEGLosslessSV1,
        frame=bytes(imagecodecs.jpeg8_encode(p, lossless=True, predictor=1, outcolorspace="RGB")),
    ),
    "DICOM JPEG-LS": lambda p: dicom(
        p, syntax=uid.JPEGLSLossless, frame=bytes(imagecodecs.jpegls_encode(p))
    ),
    "DICOM JPEG 2000": lambda p: dicom(
        p,
        syntax=uid.JPEG2000Lossless,
        frame=saved(p, "JPEG2000", no_jp2=True, mct=1),
        colours="YBR_RCT",
    ),
}
LOSSY = {
    "JPEG": lambda p: saved(p, "JPEG", quality=95),
    "JPEG progressive": lambda p: saved(p, "JPEG", quality=95, progressive=True),
    "JPEG CMYK": lambda p: saved(p, "JPEG", "CMYK", quality=95),
    "JPEG turned": lambda p: saved(np.rot90(p), "JPEG", quality=95, exif=exif(Orientation=6)),
    "WebP": lambda p: saved(p, "WEBP", quality=98, method=0),
    "DICOM JPEG in YBR": lambda p: dicom(
        p,
        syntax=uid.JPEGBaseline8Bit,
        frame=saved(p, "JPEG", quality=95, subsampling="4:2:2"),
        colours="YBR_FULL_422",
    ),
}
FORMATS = LOSSLESS | LOSSY
