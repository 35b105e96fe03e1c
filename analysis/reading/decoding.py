"""What every format shares: an opened file, and the way from its samples to 8-bit RGB."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from analysis.reading.photograph import Tags

_SENSOR_DEPTHS = (8, 10, 12, 14, 16, 32, 64)


@dataclass(frozen=True)
class Opened:
    """A file whose header is sound. Size and pixels are as stored, before `orientation` (EXIF).

    `decode(factor)` gives an RGB picture `factor` times smaller, rounded up.
    """

    width: int
    height: int
    decode: Callable[[int], Image.Image]
    tags: Tags = field(default_factory=Tags)
    orientation: int = 1


def reduced_rgb(picture: Image.Image, factor: int) -> Image.Image:
    """Shrink by averaging, as JPEG's own reduced decoding does. Transparency becomes black."""
    picture = picture.convert(mode) if (mode := _plain_mode(picture)) != picture.mode else picture
    if factor > 1:
        picture = picture.reduce(factor)
    if picture.mode == "RGBA":
        backdrop = Image.new("RGB", picture.size)
        backdrop.paste(picture, mask=picture)
        return backdrop
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _plain_mode(picture: Image.Image) -> str:
    if picture.mode in ("L", "RGB"):
        return picture.mode
    return "RGBA" if picture.has_transparency_data else "RGB"


def from_samples(samples: NDArray[Any], *, inverted: bool = False) -> Image.Image:
    """An 8-bit picture of (H, W) or (H, W, 1 to 4) samples of any depth."""
    samples = np.atleast_3d(samples)
    colours = 3 if samples.shape[2] >= 3 else 1
    colour = _to_eight_bits(samples[..., :colours])
    if inverted:
        colour = 255 - colour
    picture = Image.fromarray(colour if colours == 3 else colour[..., 0])
    if samples.shape[2] > colours and samples[..., colours].any():
        picture.putalpha(Image.fromarray(_to_eight_bits(samples[..., colours])))
    return picture


def _to_eight_bits(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Scale from the depth really used: cameras put 12 bits in 16 without saying so."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind == "f":
        samples = np.nan_to_num(samples, posinf=0, neginf=0)
    peak = float(samples.max())
    if samples.dtype.kind in "fb" and peak < 2:
        white = 1
    else:
        white = next(2**depth - 1 for depth in _SENSOR_DEPTHS if peak <= 2**depth - 1)
    scaled = np.empty(samples.shape, np.uint8)
    for top in range(0, len(samples), 256):  # in strips, to keep the float copy small
        strip = samples[top : top + 256].astype(np.float32) * (255 / white) + 0.5
        scaled[top : top + 256] = strip.clip(0, 255)
    return scaled
