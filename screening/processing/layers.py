"""An analysis's layers, kept together in one ZIP so that a result costs one durable write."""

from __future__ import annotations

import hashlib
from io import BytesIO
from typing import TYPE_CHECKING
from zipfile import ZipFile

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from screening.imaging.models import Photograph
from screening.processing.models import Analysis

if TYPE_CHECKING:
    from analysis import result

_VESSEL_MAP = "vessel_map"
_COLOUR_MAPS = ("wavelet", "curvature")  # drawn when asked for, which is seldom
_COLOUR_MAP_SIDE = 1600


def store(photograph: Photograph, found: result.Analysis) -> tuple[str, list[str]]:
    """The file's name and the layers on offer. A repeated attempt writes the same file."""
    import cv2

    from analysis import overlays

    drawn = overlays.layers(found)
    names = list(drawn)
    if "vessels" in found.maps and found.field_of_view:
        drawn[_VESSEL_MAP] = cv2.imencode(".png", found.maps["vessels"])[1].tobytes()
        names += _COLOUR_MAPS
    if not names:
        return "", []
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, png in drawn.items():
            archive.writestr(f"{name}.png", png)
    model = hashlib.sha256(f"{found.engine} {found.model_version}".encode()).hexdigest()[:12]
    key = f"layers/{photograph.pk // 1000}/{photograph.pk}-{model}.zip"
    return default_storage.save(key, ContentFile(buffer.getvalue())), names


def png(analysis: Analysis, name: str) -> bytes:
    """A transparent picture to stretch over the upright photograph."""
    with default_storage.open(str(analysis.layer_file)) as file, ZipFile(file) as archive:
        stored = archive.read(f"{_VESSEL_MAP if name in _COLOUR_MAPS else name}.png")
    return _colour_map(analysis, name, stored) if name in _COLOUR_MAPS else stored


def _colour_map(analysis: Analysis, name: str, vessel_png: bytes) -> bytes:
    import numpy as np
    from PIL import Image

    from analysis.field_of_view import FieldOfView
    from analysis.vasculature import colour_maps

    draw = colour_maps.modulus_map if name == "wavelet" else colour_maps.curvature_map
    square = draw(np.asarray(Image.open(BytesIO(vessel_png))))
    width, height = analysis.line["width"], analysis.line["height"]
    scale = max(1.0, max(width, height) / _COLOUR_MAP_SIDE)
    field = FieldOfView(**analysis.line["field_of_view"])
    layer = field.restore(square, round(width / scale), round(height / scale), scale=scale)
    buffer = BytesIO()
    Image.fromarray(layer).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
