"""Tell colour photographs, fluorescein angiograms and other monochrome pictures apart.

Dye makes vessels brighter than the retina. In every other kind of photograph, red-free and
autofluorescence included, blood is darker.
"""

import numpy as np
from numpy.typing import NDArray

from analysis.vasculature.features import entropy
from analysis.vasculature.ridges import flatten, line_strengths, long_pieces, shrink
from analysis.vasculature.wavelet import boundary_of, histogram_bins

SIDE = 512
BRIGHT_LINE_SHARE = 0.9

_SAMPLES_ACROSS = 64
_LEAST_LIGHT = 16  # grey levels; a pixel nearer than this to black or white has no colour to judge
_LINE_SCALE = 1.6
_LINE_PERCENTILE = 96
_LINE_LENGTH = 40
_LEAST_LINE_COVER = 0.004
_DIRECTIONS = 18
_LEAST_DIRECTION_ENTROPY = 0.85 * np.log(_DIRECTIONS)


def is_monochrome(pixels: NDArray[np.uint8]) -> bool:
    """Whether an (H, W, 3) RGB picture is grey, or the green in which some cameras show red-free.

    A few pixels may disagree, which allows for a coloured caption.
    """
    stride = max(1, min(pixels.shape[:2]) // _SAMPLES_ACROSS)
    sample = pixels[::stride, ::stride].reshape(-1, 3).astype(np.int16)
    lit = (sample.max(axis=1) >= _LEAST_LIGHT) & (sample.min(axis=1) <= 255 - _LEAST_LIGHT)
    red, green, blue = sample[lit].T
    tolerance = 2 + green // 40
    grey = (np.abs(red - blue) <= tolerance) & (np.abs(red - green) <= tolerance)
    plain = grey | (np.maximum(red, blue) <= green // 4)
    return bool(plain.sum() > 0.95 * len(plain))


def bright_line_share(grey: NDArray[np.uint8], inside: NDArray[np.bool_]) -> float | None:
    """Of the strong, long lines in a (`SIDE`, `SIDE`) field, the share that is bright.

    None when the picture has no tree of lines to judge by.
    """
    inside = shrink(inside, 7)
    if not inside.any():
        return None
    bright, dark = line_strengths(flatten(grey, inside), _LINE_SCALE)
    level = np.percentile(np.maximum(bright, dark)[inside], _LINE_PERCENTILE)
    bright_lines = long_pieces((bright > level) & inside, _LINE_LENGTH)
    dark_lines = long_pieces((dark > level) & inside, _LINE_LENGTH)
    lines = bright_lines | dark_lines
    if lines.sum() < _LEAST_LINE_COVER * inside.sum() or not _runs_every_way(lines):
        return None
    bright_energy, dark_energy = (bright[bright_lines] ** 2).sum(), (dark[dark_lines] ** 2).sum()
    return float(bright_energy / (bright_energy + dark_energy))


def _runs_every_way(lines: NDArray[np.bool_]) -> bool:
    """Vessels do; the layers of an OCT scan and ruled lines do not."""
    boundary = boundary_of(lines)
    directions = histogram_bins(boundary.orientation * 2 % 1, _DIRECTIONS)
    return bool(entropy(np.bincount(directions)) > _LEAST_DIRECTION_ENTROPY)
