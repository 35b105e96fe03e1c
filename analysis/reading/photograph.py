"""What reading a file gives."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

Format = Literal["JPEG", "PNG", "BMP", "WebP", "TIFF", "DICOM"]

_EXTENSIONS = {"JPEG": ".jpg", "TIFF": ".tif", "DICOM": ".dcm"}


@dataclass(frozen=True)
class Tags:
    """What the camera wrote in DICOM or EXIF. A naive `taken_at` is the camera's local time."""

    patient_id: str = field(default="", repr=False)
    issuer: str = ""
    family_name: str = field(default="", repr=False)
    given_name: str = field(default="", repr=False)
    date_of_birth: date | None = field(default=None, repr=False)
    eye: Literal["L", "R"] | None = None
    taken_at: datetime | None = None
    make: str = ""
    model: str = ""
    serial: str = ""
    centring: Literal["macula", "disc"] | None = None
    fluorescein: bool = False
    instance_uid: str = ""

    @property
    def camera(self) -> str:
        """Make and model, without the make twice where the model repeats it."""
        if self.model.casefold().startswith(self.make.casefold()):
            return self.model
        return f"{self.make} {self.model}".strip()


@dataclass(frozen=True)
class Header:
    """What is known without decoding. The size is that of the upright picture."""

    format: Format
    width: int
    height: int
    tags: Tags

    @property
    def extension(self) -> str:
        return _EXTENSIONS.get(self.format, f".{self.format.lower()}")

    @property
    def media_type(self) -> str:
        return "application/dicom" if self.format == "DICOM" else f"image/{self.format.lower()}"


@dataclass(frozen=True, eq=False)
class Photograph:
    """Upright (H, W, 3) RGB pixels, perhaps decoded at reduced size.

    `width` and `height` are the upright original's; `scale` is original pixels per pixel here.
    """

    pixels: NDArray[np.uint8] = field(repr=False)
    width: int
    height: int
    scale: float = 1.0
    tags: Tags = Tags()

    @classmethod
    def from_pixels(cls, pixels: NDArray[np.uint8]) -> Self:
        return cls(pixels, width=pixels.shape[1], height=pixels.shape[0])
