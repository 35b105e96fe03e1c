"""Pictures of a result: the marked photograph, the viewer's layers and the probability maps.

Lesions are ringed from a little way off, so the mark never hides what it marks. The colours stay
apart for colour-blind readers and stand out from an orange retina; each kind has its own line too.
Everything returned is encoded afresh and carries no tag of the original.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from analysis.reading import Photograph
from analysis.result import LESION_KINDS, MAP_THRESHOLD, Analysis

DISPLAY_SIDE = 1600
MAP_NAMES = ("vessels", "new_vessels", *LESION_KINDS)
COLOURS = {
    "vessels": "#56b4e9",
    "new_vessels": "#ff5fd2",
    "microaneurysms": "#00f5d4",
    "haemorrhages": "#ffffff",
    "hard_exudates": "#2040ff",
    "soft_exudates": "#f0e442",
    "landmarks": "#d8d8d8",
}
_LINE_WEIGHTS = {"soft_exudates": 2, "new_vessels": 2}
_VESSEL_OPACITY = 0.45


@dataclass(frozen=True)
class _Canvas:
    width: int
    height: int
    scale: float  # original pixels per pixel

    @classmethod
    def fitting(cls, width: int, height: int, side: int) -> "_Canvas":
        scale = max(1.0, max(width, height) / side)
        return cls(max(1, round(width / scale)), max(1, round(height / scale)), scale)

    @property
    def line(self) -> int:
        return max(1, round(max(self.width, self.height) / 1000))

    def blank(self) -> NDArray[np.uint8]:
        return np.zeros((self.height, self.width), np.uint8)

    def point(self, x: float, y: float) -> tuple[int, int]:
        return round(x / self.scale), round(y / self.scale)


def display_jpeg(photograph: Photograph, side: int = DISPLAY_SIDE) -> bytes:
    """The photograph alone, no larger than `side`."""
    canvas = _Canvas.fitting(photograph.width, photograph.height, side)
    return _encoded(_resized(photograph, canvas), "JPEG", quality=90)


def overlay_jpeg(photograph: Photograph, analysis: Analysis, side: int = DISPLAY_SIDE) -> bytes:
    """The photograph with every layer drawn on it."""
    canvas = _Canvas.fitting(analysis.width, analysis.height, side)
    picture = _resized(photograph, canvas)
    for name, opacity in _opacities(analysis, canvas):
        picture.paste(COLOURS[name], mask=Image.fromarray(opacity))
    return _encoded(picture, "JPEG", quality=88, subsampling=0)


def layers(analysis: Analysis, side: int = DISPLAY_SIDE) -> dict[str, bytes]:
    """A transparent PNG for each thing measured, to be stretched over the upright photograph."""
    canvas = _Canvas.fitting(analysis.width, analysis.height, side)
    return {name: _layer_png(name, opacity) for name, opacity in _opacities(analysis, canvas)}


def probability_png(analysis: Analysis, name: str) -> bytes:
    """An 8-bit map at the original's size; black where the engine made none."""
    full = probability_map(analysis, name)
    return cv2.imencode(".png", full)[1].tobytes()


def probability_map(analysis: Analysis, name: str) -> NDArray[np.uint8]:
    """The (height, width) array behind `probability_png`."""
    return _restored(analysis, name, _Canvas(analysis.width, analysis.height, 1.0))


def write_all(folder: Path, photograph: Photograph, analysis: Analysis) -> None:
    """Write `overlay.jpg` and every probability map."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "overlay.jpg").write_bytes(overlay_jpeg(photograph, analysis))
    for name in MAP_NAMES:
        (folder / f"{name}.png").write_bytes(probability_png(analysis, name))


def _restored(analysis: Analysis, name: str, canvas: _Canvas) -> NDArray[np.uint8]:
    square, field = analysis.maps.get(name), analysis.field_of_view
    if square is None or field is None or not square.any():
        return canvas.blank()
    return field.restore(square, canvas.width, canvas.height, scale=canvas.scale)


def _opacities(analysis: Analysis, canvas: _Canvas) -> Iterator[tuple[str, NDArray[Any]]]:
    """Each layer's opacity, bottom layer first."""
    if "vessels" in analysis.maps:
        vessels = _restored(analysis, "vessels", canvas) >= MAP_THRESHOLD
        yield "vessels", vessels.view(np.uint8) * np.uint8(255 * _VESSEL_OPACITY)
    if analysis.disc or analysis.fovea:
        yield "landmarks", _landmarks(analysis, canvas)
    for name in LESION_KINDS:
        if name in analysis.maps:
            yield name, _outlines(analysis, name, canvas)
    if "new_vessels" in analysis.maps:
        yield "new_vessels", _new_vessel_rings(analysis, canvas)


def _outlines(analysis: Analysis, name: str, canvas: _Canvas) -> NDArray[np.uint8]:
    """Found on the engine's own square, so that no small lesion is lost in shrinking."""
    drawn, field = canvas.blank(), analysis.field_of_view
    found = (analysis.maps[name] >= MAP_THRESHOLD).view(np.uint8)
    if field is None or not found.any():
        return drawn
    side = len(found)
    gap = 2 * max(2, round(side / 200)) + 1
    found = np.asarray(cv2.dilate(found, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (gap, gap))))
    contours, _ = cv2.findContours(found, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    origin, step = np.array(field.to_original(0, 0, side)), field.pixel_size(side)
    sixteenths = [((origin + c * step) / canvas.scale * 16).astype(np.int32) for c in contours]
    weight = canvas.line + _LINE_WEIGHTS.get(name, 1) - 1
    cv2.polylines(drawn, sixteenths, True, 255, weight, cv2.LINE_AA, shift=4)
    return drawn


def _new_vessel_rings(analysis: Analysis, canvas: _Canvas) -> NDArray[np.uint8]:
    drawn = canvas.blank()
    weight = canvas.line * _LINE_WEIGHTS["new_vessels"]
    for region in analysis.new_vessel_regions:
        radius = round(region.radius / canvas.scale)
        cv2.circle(drawn, canvas.point(region.x, region.y), radius, 255, weight, cv2.LINE_AA)
    return drawn


def _landmarks(analysis: Analysis, canvas: _Canvas) -> NDArray[np.uint8]:
    """A ring round the disc, and a cross on the fovea that leaves its centre clear."""
    drawn = canvas.blank()
    if disc := analysis.disc:
        radius = round(disc.radius / canvas.scale)
        cv2.circle(drawn, canvas.point(disc.x, disc.y), radius, 255, canvas.line, cv2.LINE_AA)
    if fovea := analysis.fovea:
        x, y = canvas.point(fovea.x, fovea.y)
        arm = max(canvas.width, canvas.height) // 100
        for dx, dy in ((arm, 0), (-arm, 0), (0, arm), (0, -arm)):
            cv2.line(drawn, (x + dx, y + dy), (x + 2 * dx, y + 2 * dy), 255, canvas.line)
    return drawn


def _resized(photograph: Photograph, canvas: _Canvas) -> Image.Image:
    pixels = photograph.pixels
    while pixels.shape[1] >= 2 * canvas.width and len(pixels) > 1:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return Image.fromarray(cv2.resize(pixels, (canvas.width, canvas.height)))


def _layer_png(name: str, opacity: NDArray[np.uint8]) -> bytes:
    """One colour at 16 opacities, as a palette: an eighth of the bytes of RGBA to compress."""
    picture = Image.fromarray(opacity >> 4)
    picture.putpalette(ImageColor.getrgb(COLOURS[name]) * 16)
    return _encoded(picture, "PNG", transparency=bytes(range(0, 256, 17)), compress_level=1)


def _encoded(picture: Image.Image, format_: str, **options: Any) -> bytes:
    buffer = BytesIO()
    picture.save(buffer, format_, **options)
    return buffer.getvalue()
