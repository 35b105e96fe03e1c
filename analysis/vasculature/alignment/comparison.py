"""Decide what the best match between two vessel patterns means."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from analysis.field_of_view import FieldOfView
from analysis.vasculature.alignment.pattern import SIDE, VesselPattern
from analysis.vasculature.alignment.refinement import Match, refine
from analysis.vasculature.alignment.search import placements

SAME_EVIDENCE = 9.0
DIFFERENT_EVIDENCE = 7.0

_CERTAIN_EVIDENCE = 16.0  # no better placement is worth looking for


class Likeness(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    CANNOT_TELL = "cannot_tell"


@dataclass(frozen=True)
class Alignment:
    """`matrix` is 3×3 and affine, from the moving photograph's own pixels to the fixed one's."""

    matrix: tuple[tuple[float, ...], ...]
    agreement: float  # the share of vessels in the overlap that coincide


def align(moving: VesselPattern | None, fixed: VesselPattern | None) -> Alignment | None:
    """How to lay one photograph over another; None unless their vessels clearly match."""
    if moving is None or fixed is None:
        return None
    match = best_match(moving, fixed)
    if match is None or match.evidence < SAME_EVIDENCE:
        return None
    between = np.vstack([match.matrix, [0, 0, 1]])
    matrix = _to_original(fixed.field) @ between @ np.linalg.inv(_to_original(moving.field))
    return Alignment(tuple(map(tuple, matrix.tolist())), round(match.agreement, 3))


def compare_eyes(new: VesselPattern | None, earlier: Sequence[VesselPattern | None]) -> Likeness:
    """Whether a photograph shows the eye that the earlier ones show.

    One match makes it the same. It is different only when a failure to match cannot be blamed on
    the photographs: both are clear, and both show the disc, so they must have retina in common.
    """
    if new is None:
        return Likeness.CANNOT_TELL
    mismatch = doubt = False
    for other in filter(None, earlier):
        match = best_match(new, other)
        evidence = match.evidence if match else 0.0
        if evidence >= SAME_EVIDENCE:
            return Likeness.SAME
        doubt |= evidence >= DIFFERENT_EVIDENCE
        mismatch |= new.clear and other.clear
    return Likeness.DIFFERENT if mismatch and not doubt else Likeness.CANNOT_TELL


def best_match(moving: VesselPattern, fixed: VesselPattern) -> Match | None:
    """The placement of one pattern on another with the most evidence for it."""
    best = None
    for rough in placements(moving, fixed):
        match = refine(moving, fixed, rough)
        if match and (best is None or match.evidence > best.evidence):
            best = match
            if best.evidence >= _CERTAIN_EVIDENCE:
                break
    return best


def _to_original(field: FieldOfView) -> NDArray[np.float64]:
    step = field.pixel_size(SIDE)
    return np.array([[step, 0, field.x], [0, step, field.y], [0, 0, 1]])
