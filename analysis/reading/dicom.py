"""DICOM photographs, through pydicom."""

from io import BytesIO

from PIL import Image
from pydicom import Dataset, dcmread, uid
from pydicom.encaps import get_frame
from pydicom.pixels import apply_color_lut, pixel_array
from pydicom.pixels.utils import get_expected_length

from analysis.reading.decoding import Opened, from_samples, reduced_rgb
from analysis.reading.dicom_tags import dicom_tags
from analysis.reading.pictures import open_jpeg
from analysis.reading.refusals import (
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
    uid.OphthalmicTomographyImageStorage: "an OCT scan",
    uid.EncapsulatedPDFStorage: "a PDF document",
}
_AS_IN_JPEG_FILES = ("YBR_FULL", "YBR_FULL_422", "MONOCHROME2")


def open_dicom(data: bytes) -> Opened:
    dataset = dcmread(BytesIO(data), force=True)
    _require_photograph(dataset)
    require_one_frame(int(dataset.get("NumberOfFrames") or 1))
    require_whole("PixelData" in dataset)
    width, height = int(dataset.Columns), int(dataset.Rows)
    require_within_limit(width, height)
    syntax = _transfer_syntax(dataset)
    if not syntax.is_encapsulated:
        require_whole(len(dataset.PixelData or b"") >= get_expected_length(dataset))
    elif syntax == uid.JPEGBaseline8Bit:
        jpeg = open_jpeg(get_frame(dataset.PixelData, 0, number_of_frames=1))
        if dataset.PhotometricInterpretation in _AS_IN_JPEG_FILES:
            # The same pixels as the JPEG twin that many cameras write, and as quickly.
            return Opened(jpeg.width, jpeg.height, jpeg.decode, dicom_tags(dataset))
    return Opened(
        width, height, lambda factor: reduced_rgb(_picture(dataset), factor), dicom_tags(dataset)
    )


def _require_photograph(dataset: Dataset) -> None:
    kind = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
    if dataset.get("Modality") == "OPT":
        kind = uid.OphthalmicTomographyImageStorage
    if kind and kind not in PHOTOGRAPH_CLASSES:
        name = "private" if kind.name == kind else kind.name.removesuffix(" Storage")
        what = _OTHER_CLASSES.get(kind, f"a DICOM {name} object")
        raise UnreadableError(Refusal.NOT_A_PHOTOGRAPH, what)


def _transfer_syntax(dataset: Dataset) -> uid.UID:
    """A data set saved without its file header is in DICOM's default encoding."""
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    return uid.UID(dataset.file_meta.TransferSyntaxUID)


def _picture(dataset: Dataset) -> Image.Image:
    samples = pixel_array(dataset)  # already RGB where the file holds YBR
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        samples = apply_color_lut(samples, dataset)
    return from_samples(samples, inverted=dataset.PhotometricInterpretation == "MONOCHROME1")
