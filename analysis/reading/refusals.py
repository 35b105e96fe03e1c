"""Why a file is not read, and the limits on what is."""

from enum import StrEnum

from analysis.wording import _

MAX_BYTES = 200_000_000
MAX_PIXELS = 120_000_000


class Refusal(StrEnum):
    EMPTY = "empty"
    TRUNCATED = "truncated"
    DAMAGED = "damaged"
    TOO_LARGE = "too_large"
    TOO_MANY_PIXELS = "too_many_pixels"
    NOT_AN_IMAGE = "not_an_image"
    NOT_A_PHOTOGRAPH = "not_a_photograph"
    TOO_MANY_CHANNELS = "too_many_channels"
    OCT = "oct"
    PDF = "pdf"
    MULTI_FRAME = "multi_frame"
    UNSUPPORTED = "unsupported"
    INACCESSIBLE = "inaccessible"


_MESSAGES = {
    Refusal.EMPTY: _("the file is empty"),
    Refusal.TRUNCATED: _("the file is truncated: copy it from the camera again"),
    Refusal.DAMAGED: _("the file is damaged or truncated and cannot be decoded"),
    Refusal.TOO_LARGE: _("the file is too large: the limit is {} MB").format(MAX_BYTES // 10**6),
    Refusal.TOO_MANY_PIXELS: _(
        "the picture is too large ({} megapixels or more): the limit is {} megapixels"
    ).format("{}", MAX_PIXELS // 10**6),
    Refusal.NOT_AN_IMAGE: _("the file is not a JPEG, PNG, TIFF, BMP, WebP or DICOM image"),
    Refusal.NOT_A_PHOTOGRAPH: _("the file is not a photograph: it is a DICOM {} object"),
    Refusal.TOO_MANY_CHANNELS: _("the file is not a photograph: it is a {}-channel image"),
    Refusal.OCT: _("the file is not a photograph: it is an OCT scan"),
    Refusal.PDF: _("the file is not a photograph: it is a PDF document"),
    Refusal.MULTI_FRAME: _("the file is a multi-frame image ({} frames): export each frame alone"),
    Refusal.UNSUPPORTED: _(
        "the file's compression ({}) is not supported: export it as JPEG or PNG"
    ),
    Refusal.INACCESSIBLE: _("the file cannot be opened: {}"),
}


class UnreadableError(ValueError):
    """The message names the cause. It never quotes a tag that could identify a person."""

    def __init__(self, refusal: Refusal, detail: object = "") -> None:
        super().__init__(refusal, detail)
        self.refusal = refusal
        self.detail = detail

    def __str__(self) -> str:
        return self.pattern.format(self.detail)

    @property
    def pattern(self) -> str:
        """The message, with `{}` for the detail."""
        return _MESSAGES[self.refusal]


def require_whole(whole: bool) -> None:
    if not whole:
        raise UnreadableError(Refusal.TRUNCATED)


def require_one_frame(frames: int) -> None:
    if frames > 1:
        raise UnreadableError(Refusal.MULTI_FRAME, frames)


def require_within_limit(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableError(Refusal.TOO_MANY_PIXELS, width * height // 10**6)
