"""A photograph as the browser's viewer takes it."""

from collections.abc import Iterable
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from analysis.result import LESION_KINDS
from screening.imaging.models import Field, Photograph
from screening.patients.models import Eye

# Each layer's label and key, in the order of the toolbar.
LAYERS = {
    "microaneurysms": (_("Microaneurysms"), "M"),
    "haemorrhages": (_("Haemorrhages"), "H"),
    "hard_exudates": (_("Hard exudates"), "Y"),
    "soft_exudates": (_("Cotton wool"), "W"),
    "new_vessels": (_("New vessels?"), "Shift+V"),
    "vessels": (_("Vessels"), "V"),
    "landmarks": (_("Disc, fovea"), "D"),
    "wavelet": (_("Wavelet"), "Shift+W"),
    "curvature": (_("Curvature"), "Shift+C"),
}
FINDINGS = ("new_vessels", *LESION_KINDS)
_ANATOMY = ("field_of_view", "disc", "fovea")


def describe(photograph: Photograph, *, machine: bool) -> dict[str, Any]:
    """Without `machine`, only the anatomy is given, which the ring and the ruler need."""
    analysis = getattr(photograph, "analysis", None)
    line = analysis.line if analysis else {}
    names = analysis.layers if analysis and machine else []
    return {
        "id": photograph.pk,
        "eye": photograph.eye,
        "title": _title(photograph, field_of(photograph)),
        "width": photograph.width,
        "height": photograph.height,
        "display": reverse("imaging:picture", args=[photograph.pk, "display"]),
        "full": reverse("imaging:picture", args=[photograph.pk, "full"]),
        **{name: line.get(name) for name in _ANATOMY},
        "layers": {name: reverse("processing:layer", args=[photograph.pk, name]) for name in names},
        "spots": _spots(line) if machine else [],
    }


def field_of(photograph: Photograph) -> str:
    """As the photographer stated it, or else as the anatomy shows it."""
    analysis = getattr(photograph, "analysis", None)
    return photograph.field or (analysis and analysis.line.get("centring")) or ""


def layers_in(pictures: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """The switches that a toolbar needs for these described pictures."""
    offered = {name for picture in pictures for name in picture["layers"]}
    return [
        {"name": name, "label": label, "key": key, "finding": name in FINDINGS}
        for name, (label, key) in LAYERS.items()
        if name in offered
    ]


def _title(photograph: Photograph, field: str) -> str:
    eye = Eye(photograph.eye).label if photograph.eye else gettext("Eye not stated")
    return f"{eye} · {Field(field).label}" if field else str(eye)


def _spots(line: dict[str, Any]) -> list[dict[str, Any]]:
    """Where to look, the gravest kind first."""
    lesions = line.get("lesions") or {}
    found = {"new_vessels": line.get("new_vessel_regions") or []} | {
        kind: (lesions.get(kind) or {}).get("spots") or []
        for kind in ("haemorrhages", "hard_exudates", "soft_exudates", "microaneurysms")
    }
    return [
        {"label": str(LAYERS[kind][0])} | {name: round(spot[name]) for name in ("x", "y", "radius")}
        for kind, spots in found.items()
        for spot in spots
    ]
