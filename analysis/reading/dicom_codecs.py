"""A pydicom decoding plugin for the JPEG family, on imagecodecs.

GDCM, pydicom's usual plugin for these, aborts the whole process on a damaged file. Here each frame
is decoded into an array of the size that the DICOM header declares, so a frame that claims to be
larger is refused before any memory is taken.
"""

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.pixels import get_decoder
from pydicom.pixels.decoders.base import DecodeRunner

PLUGIN = "imagecodecs"
_START_OF_SCAN = b"\xff\xda"
_JPEG = (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
SYNTAXES = (*_JPEG, *uid.JPEGLSTransferSyntaxes, uid.JPEG2000Lossless, uid.JPEG2000)


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(frame: bytes, runner: DecodeRunner) -> bytes:
    """The samples, in the order and colour space that `runner` is left naming."""
    precision = runner.get_option("j2k_precision", runner.get_option("jls_precision"))
    runner.set_option("bits_allocated", 8 if (precision or runner.bits_stored) <= 8 else 16)
    in_colour = runner.samples_per_pixel == 3
    in_planes = in_colour and _has_a_scan_for_each_colour(frame, runner)
    runner.set_option("planar_configuration", int(in_planes))
    size = runner.rows, runner.columns
    shape = (3, *size) if in_planes else (*size, 3) if in_colour else size
    kind = "i" if runner.get_option("j2k_is_signed") else "u"
    samples = np.empty(shape, f"{kind}{runner.bits_allocated // 8}")
    if runner.transfer_syntax in _JPEG:
        as_stored = "RGB" if in_colour else None
        imagecodecs.jpeg8_decode(frame, colorspace=as_stored, outcolorspace=as_stored, out=samples)
    elif runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        imagecodecs.jpegls_decode(frame, out=samples)
    else:
        imagecodecs.jpeg2k_decode(frame, numthreads=1, out=samples)
        if runner.photometric_interpretation in ("YBR_ICT", "YBR_RCT"):
            runner.set_option("photometric_interpretation", "RGB")
    return samples.tobytes()


def _has_a_scan_for_each_colour(frame: bytes, runner: DecodeRunner) -> bool:
    """JPEG-LS may: its first scan header then counts one component."""
    is_jpeg_ls = runner.transfer_syntax in uid.JPEGLSTransferSyntaxes
    return is_jpeg_ls and frame[frame.index(_START_OF_SCAN) + 4] == 1


for _syntax in SYNTAXES:
    get_decoder(_syntax).add_plugin(PLUGIN, (__name__, decode_frame.__name__))
