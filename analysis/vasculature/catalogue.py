"""What pages say about each feature. Importing this loads no numerical library."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from analysis.wording import _

REFERENCE_FILE = Path(__file__).with_name("reference.json")
URGENT_SCORE = 0.05  # the proliferative score from which a case goes to the top of the queue


@dataclass(frozen=True)
class Feature:
    """Lengths are pixels of a field 1024 px across, whatever the camera's resolution."""

    name: str
    label: str
    unit: str
    meaning: str
    decimals: int


FEATURES = (
    Feature("area", _("Vessel area"), _("px²"), _("How much of the field the vessels cover."), 0),
    Feature(
        "perimeter", _("Vessel perimeter"), _("px"), _("The length of all the vessels' edges."), 0
    ),
    Feature(
        "circularity",
        _("Circularity"),
        _("ratio"),
        _("Perimeter squared over area. Higher when vessels are many and fine."),
        0,
    ),
    Feature(
        "wavelet_second_moment",
        _("Wavelet second moment"),
        _("index"),
        _("The strength of the vessels' edges. Lower when more of the vessels are fine."),
        0,
    ),
    Feature(
        "orientation_entropy",
        _("Orientation entropy"),
        _("nats"),
        _("How evenly the vessels run in every direction. At most 5.60."),
        3,
    ),
    Feature(
        "curvature",
        _("Curvature"),
        _("per px"),
        _("How tightly the vessels' edges turn. Higher with loops, branches and tangles."),
        4,
    ),
    Feature(
        "correlation_dimension_median",
        _("Correlation dimension, median"),
        _("dimension"),
        _("How fully the vessels fill the retina at a typical scale: 1 is a line, 2 a surface."),
        2,
    ),
    Feature(
        "correlation_dimension_global",
        _("Correlation dimension, global"),
        _("dimension"),
        _("How fully the vessels fill the retina over all scales: 1 is a line, 2 a surface."),
        2,
    ),
)
FEATURE_NAMES = tuple(feature.name for feature in FEATURES)


def healthy_range(name: str, *, engine: str, modality: str) -> tuple[float, float] | None:
    """The central 95% of a feature in eyes without retinopathy, or None if there is no reference.

    Each way of finding vessels finds a different share of them, so each has its own ranges.
    """
    ranges = reference().get(segmenter(engine, modality), {}).get("healthy", {})
    return (ranges[name][0], ranges[name][1]) if name in ranges else None


def segmenter(engine: str, modality: str) -> str:
    """The name, in the reference, of whatever found a picture's vessels."""
    return engine if modality == "colour" else str(modality)


@cache
def reference() -> dict[str, Any]:
    """Healthy ranges, and the models of tangled windows and of shape, for each segmenter."""
    return dict(json.loads(REFERENCE_FILE.read_text(encoding="utf-8")))
