"""Correlation dimension: how the count of vessel pixels near one another grows with distance."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.vasculature.wavelet import SIDE, pooled

RADII = 4 * 2 ** (np.arange(25) / 4)  # 4 px to a quarter of the field, evenly spaced in logarithm

_BLOCK = 2  # pairs are counted between 2×2 blocks, which is four times as fast
_REACH = round(RADII[-1] / _BLOCK)
_RIM_SOFTNESS = 0.45  # blocks: the spread of true distances between the pixels of two blocks
_RINGS_PER_BLOCK = 16
_WAVELET_SCALE = 1.5  # in steps between radii
_END_SHARE = 1 / 4  # each end of the linear part is sought in its own quarter of the plot
_BEND = 0.004  # the least wavelet response that is a bend and not the pixel grid's ripple


def correlation_dimensions(mask: NDArray[np.bool_]) -> tuple[float, float]:
    """The median and the global dimension of a mask at the standard scale that is not empty."""
    log_pairs, step = np.log(correlation_integral(mask)), np.log(RADII[1] / RADII[0])
    slopes = (log_pairs[2:] - log_pairs[:-2]) / (2 * step)
    first, last = linear_part(log_pairs)
    low, high = np.interp([first, last], np.arange(len(RADII)), log_pairs)
    return float(np.median(slopes)), float((high - low) / ((last - first) * step))


def correlation_integral(mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    """C(ε) at each of `RADII`: the share of all pairs of vessel pixels that lie closer than ε.

    The mask's autocorrelation counts every pair by its offset, so nothing is left to sampling.
    """
    mass = pooled(mask, _BLOCK)
    room = [
        (0, cv2.getOptimalDFTSize(max(side, _REACH + 1) + _REACH) - side) for side in mass.shape
    ]
    spectrum = cv2.dft(np.pad(mass, room), nonzeroRows=len(mass))
    power = cv2.mulSpectrums(spectrum, spectrum, 0, conjB=True)
    pairs = cv2.idft(power, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE, nonzeroRows=_REACH + 1)
    offsets = np.hstack([pairs[: _REACH + 1, -_REACH:], pairs[: _REACH + 1, : _REACH + 1]])
    offsets[1:] *= 2  # offsets upwards mirror these
    rings, discs = _rings()
    return np.asarray(discs @ np.bincount(rings, offsets.ravel()) / float(mass.sum()) ** 2)


def linear_part(log_pairs: NDArray[np.float64]) -> tuple[float, float]:
    """Where, in steps along a log-log plot, its straight middle begins and ends.

    The third derivative of a Gaussian answers nothing to a straight line and peaks on both sides of
    a bend. Each end is the centre of that answer, which unlike a peak never jumps between steps.
    """
    reach = round(3 * _WAVELET_SCALE)
    t = np.arange(-reach, reach + 1) / _WAVELET_SCALE
    wavelet = (3 * t - t**3) * np.exp(-t * t / 2)
    wavelet -= t * (wavelet @ t) / (t @ t)  # cutting off its tails left it sensitive to slope
    extended = np.pad(log_pairs, reach, mode="reflect", reflect_type="odd")
    energy = np.convolve(extended, wavelet / np.abs(wavelet).sum(), mode="valid") ** 2
    last = len(log_pairs) - 1
    steps = np.arange(round(_END_SHARE * last) + 1)
    start, end = (
        float(steps @ side[steps] / (side[steps].sum() + _BEND**2))
        for side in (energy, energy[::-1])
    )
    return start, last - end


@cache
def _rings() -> tuple[NDArray[np.intp], NDArray[Any]]:
    """The thin ring of each offset, and for each radius how much each ring counts within it.

    The rim of a round field hides the partners of pixels near it, so far pairs count for more.
    """
    across, down = np.arange(-_REACH, _REACH + 1), np.arange(_REACH + 1)[:, None]
    rings = np.rint(np.hypot(across, down) * _RINGS_PER_BLOCK).astype(np.intp).ravel()
    distance = np.arange(rings.max() + 1) / _RINGS_PER_BLOCK
    inside = np.tanh((RADII[:, None] / _BLOCK - distance) / _RIM_SOFTNESS) / 2 + 0.5
    span = distance * _BLOCK / SIDE
    visible = (np.arccos(span) - span * np.sqrt(1 - span**2)) / (np.pi / 2)
    return rings, inside / visible
