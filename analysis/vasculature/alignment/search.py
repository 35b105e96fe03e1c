"""Rough placements of one pattern on another, from every shift at a range of turns and zooms.

Each pattern is drawn as a coarse field of vessel directions, with the angle doubled so that a line
has no front or back. Correlating two fields rewards vessels that run together and penalises those
that cross.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.vasculature.alignment.pattern import VesselPattern

_CELL = 6.0  # pattern pixels for each pixel of a field
_CANVAS = 128
_TURNS = np.radians([0, -4, 4, -8, 8, -12, 12, -16, 16])
_ZOOM_STEP = 1.06
# Most pairs come from one camera, so their zooms are tried first. The rest span 30° against 55°.
_ROUNDS = (((0,), 5), ((-1, 0, 1), 6), ((*range(-11, -1), *range(2, 12)), 8))


def placements(moving: VesselPattern, fixed: VesselPattern) -> Iterator[NDArray[np.float64]]:
    """Likely (2, 3) similarity transforms between the patterns' places, the likeliest first."""
    spectra: dict[float, NDArray[Any]] = {}
    tried: set[tuple[int, int]] = set()
    found: list[tuple[float, NDArray[np.float64]]] = []
    for steps, offered in _ROUNDS:
        for step, turn in product(steps, range(len(_TURNS))):
            if (step, turn) in tried:
                continue
            tried.add((step, turn))
            zoom = _ZOOM_STEP**step
            shrink = 1 / max(zoom, 1)  # the wider view sets the scale, so both fit the canvas
            if shrink not in spectra:
                spectra[shrink] = _spectrum(fixed, shrink, 0)
            moved = _spectrum(moving, zoom * shrink, _TURNS[turn])
            score, shift = _best_shift(moved, spectra[shrink])
            found.append((score, np.column_stack([_turning(zoom, _TURNS[turn]), shift / shrink])))
        found.sort(key=lambda entry: -entry[0])
        yield from (matrix for _, matrix in found[:offered])
        found.clear()


def _turning(zoom: float, turn: float) -> NDArray[np.float64]:
    return zoom * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])


def _spectrum(pattern: VesselPattern, zoom: float, turn: float) -> NDArray[Any]:
    """The Fourier transform of a pattern's field of directions, at unit energy."""
    places = pattern.places @ _turning(zoom / _CELL, turn).T + _CANVAS / 2
    columns, rows = places.astype(np.intp).T
    cells = rows * _CANVAS + columns
    across, down = (pattern.normals @ _turning(1, turn).T).T
    doubled = (across * across - down * down, 2 * across * down)
    parts = [np.bincount(cells, part, _CANVAS**2).astype(np.float32) for part in doubled]
    field = cv2.merge([part.reshape(_CANVAS, _CANVAS) for part in parts])
    # The broad sweep of the arcades is alike in all eyes, so only the detail is kept.
    detail = cv2.GaussianBlur(field, (3, 3), 0.6) - cv2.blur(field, (7, 7))
    return cv2.dft(detail / np.float32(cv2.norm(detail) + 1e-9))


def _best_shift(moved: NDArray[Any], fixed: NDArray[Any]) -> tuple[float, NDArray[np.float64]]:
    """The peak of the correlation of two spectra, and the shift in pattern pixels that gives it."""
    correlation = cv2.idft(cv2.mulSpectrums(fixed, moved, 0, conjB=True))[..., 0]
    row, column = divmod(int(correlation.argmax()), _CANVAS)
    shift = (np.array([column, row]) + _CANVAS / 2) % _CANVAS - _CANVAS / 2
    return float(correlation[row, column]), shift * _CELL
