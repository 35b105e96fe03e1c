"""Lay one photograph of an eye over another by its vessels, and tell whether it is the same eye."""

from analysis.vasculature.alignment.comparison import Alignment, Likeness, align, compare_eyes
from analysis.vasculature.alignment.pattern import VesselPattern

__all__ = ["Alignment", "Likeness", "VesselPattern", "align", "compare_eyes"]
