"""Lay one photograph of an eye over another by its vessels, and tell whether it is the same eye."""

from analysis.vasculature.alignment.comparison import (
    Alignment,
    Likeness,
    align,
    best_match,
    compare_eyes,
)
from analysis.vasculature.alignment.pattern import VesselPattern

__all__ = ["Alignment", "Likeness", "VesselPattern", "align", "best_match", "compare_eyes"]
