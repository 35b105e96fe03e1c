"""DICOM photographs, through pydicom."""

import zlib
from io import BytesIO

from PIL import Image
from pydicom import Dataset, dcmread, uid
from pydicom.encaps import get_frame
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels import apply_color_lut, pixel_array
from pydicom.pixels.utils import get_expected_length

from analysis.reading import dicom_codecs
from analysis.reading.decoding import Opened, from_samples, reduced_rgb
from analysis.reading.dicom_tags import dicom_tags
from analysis.reading.pictures import open_jpeg
from analysis.reading.refusals import (
    MAX_BYTES,
    Refusal,
    UnreadableError,
    require_one_frame,
    require_whole,
    require_within_limit,
)

PHOTOGRAPH_CLASSES = (
    uid.OphthalmicPhotography8BitImageStorage,
    uid.OphthalmicPhotography16BitImageStorage,
    uid.VLPhotographicImageStorage,
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameTrueColorSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage,
)
_OTHER_CLASSES = {
    uid.OphthalmicTomographyImageStorage: Refusal.OCT,
    uid.EncapsulatedPDFStorage: Refusal.PDF,
}
_AS_IN_JPEG_FILES = ("YBR_FULL", "YBR_FULL_422", "MONOCHROME2")
_PLUGINS = {
    uid.JPEGBaseline8Bit: "pillow",
    uid.RLELossless: "pydicom",
    **dict.fromkeys(dicom_codecs.SYNTAXES, dicom_codecs.PLUGIN),
}
_DEFERRED = 1_000_000  # bytes: a larger value is not copied until the file has been accepted


def open_dicom(data: bytes) -> Opened:
    _require_small_when_inflated(data)
    dataset = dcmread(BytesIO(data), defer_size=_DEFERRED, force=True)
    _require_photograph(dataset)
    require_one_frame(int(dataset.get("NumberOfFrames") or 1))
    require_whole("PixelData" in dataset)
    width, height = int(dataset.Columns), int(dataset.Rows)
    require_within_limit(width, height)
    syntax = _transfer_syntax(dataset)
    if not syntax.is_encapsulated:
        if not syntax.is_deflated:  # before the pixels are copied
            start = getattr(dataset.get_item("PixelData", keep_deferred=True), "value_tell", 0)
            require_whole(start + get_expected_length(dataset) <= len(data))
        require_whole(len(dataset.PixelData or b"") >= get_expected_length(dataset))
    elif syntax not in _PLUGINS:
        raise UnreadableError(Refusal.UNSUPPORTED, syntax.name)
    elif syntax == uid.JPEGBaseline8Bit:
        jpeg = open_jpeg(get_frame(dataset.PixelData, 0, number_of_frames=1))
        if dataset.PhotometricInterpretation in _AS_IN_JPEG_FILES:
            # The same pixels as the JPEG twin that many cameras write, and as quickly.
            return Opened(jpeg.width, jpeg.height, jpeg.decode, dicom_tags(dataset))
    return Opened(
        width, height, lambda factor: reduced_rgb(_picture(dataset), factor), dicom_tags(dataset)
    )


def _require_small_when_inflated(data: bytes) -> None:
    """pydicom inflates a deflated file whole, however large it grows."""
    stream = BytesIO(data)
    read_preamble(stream, force=True)
    meta = read_dataset(stream, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while chunk := stream.read(2**14):
            if (size := size + len(inflater.decompress(chunk))) > MAX_BYTES:
                raise UnreadableError(Refusal.TOO_LARGE)


def _require_photograph(dataset: Dataset) -> None:
    kind = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
    if dataset.get("Modality") == "OPT":
        kind = uid.OphthalmicTomographyImageStorage
    if kind and kind not in PHOTOGRAPH_CLASSES:
        name = "private" if kind.name == kind else kind.name.removesuffix(" Storage")
        refusal = _OTHER_CLASSES.get(kind, Refusal.NOT_A_PHOTOGRAPH)
        raise UnreadableError(refusal, name)


def _transfer_syntax(dataset: Dataset) -> uid.UID:
    """A data set saved without its file header is in DICOM's default encoding."""
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    return uid.UID(dataset.file_meta.TransferSyntaxUID)


def _picture(dataset: Dataset) -> Image.Image:
    plugin = _PLUGINS.get(dataset.file_meta.TransferSyntaxUID, "")
    samples = pixel_array(dataset, decoding_plugin=plugin)  # already RGB where the file holds YBR
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        samples = apply_color_lut(samples, dataset)
    return from_samples(samples, inverted=dataset.PhotometricInterpretation == "MONOCHROME1")
