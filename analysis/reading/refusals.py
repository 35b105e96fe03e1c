"""Why a file is not read, and the limits on what is."""

from enum import StrEnum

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
    MULTI_FRAME = "multi_frame"
    UNSUPPORTED = "unsupported"
    INACCESSIBLE = "inaccessible"


_MESSAGES = {
    Refusal.EMPTY: "the file is empty",
    Refusal.TRUNCATED: "the file is truncated: copy it from the camera again",
    Refusal.DAMAGED: "the {} file is damaged or truncated and cannot be decoded",
    Refusal.TOO_LARGE: f"the file is too large: the limit is {MAX_BYTES // 10**6} MB",
    Refusal.TOO_MANY_PIXELS: (
        f"the picture is too large ({{}} pixels): the limit is {MAX_PIXELS // 10**6} megapixels"
    ),
    Refusal.NOT_AN_IMAGE: "the file is not a JPEG, PNG, TIFF, BMP, WebP or DICOM image",
    Refusal.NOT_A_PHOTOGRAPH: "the file is not a photograph: it is {}",
    Refusal.MULTI_FRAME: "the file is a multi-frame image ({} frames): export each frame alone",
    Refusal.UNSUPPORTED: "the file's compression ({}) is not supported: export it as JPEG or PNG",
    Refusal.INACCESSIBLE: "the file cannot be opened: {}",
}


class UnreadableError(ValueError):
    """The message names the cause. It never quotes a tag that could identify a person."""

    def __init__(self, refusal: Refusal, detail: object = "") -> None:
        super().__init__(refusal, detail)
        self.refusal = refusal
        self.detail = detail

    def __str__(self) -> str:
        return _MESSAGES[self.refusal].format(self.detail)


def require_whole(whole: bool) -> None:
    if not whole:
        raise UnreadableError(Refusal.TRUNCATED)


def require_one_frame(frames: int) -> None:
    if frames > 1:
        raise UnreadableError(Refusal.MULTI_FRAME, frames)


def require_within_limit(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableError(Refusal.TOO_MANY_PIXELS, f"{width} × {height}")
