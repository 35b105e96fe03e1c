"""Correlation dimension: how the count of vessel pixels near one another grows with distance."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

RADII = 4 * 2 ** (np.arange(19) / 4)  # 4 to 90 px of a 1024 px field, evenly spaced in logarithm

_POOLING = 2  # pairs are counted between 2×2 blocks, which is four times as fast
_REACH = int(RADII[-1] / _POOLING) + 2
_RIM_SOFTNESS = 0.45  # blocks: the spread of true distances between the pixels of two blocks
_WAVELET_SCALE = 1.5  # in steps between radii
_END_SHARE = 1 / 3  # each end of the linear part is sought in its own third of the plot
_BEND = 0.004  # the least wavelet response that is a bend and not the pixel grid's ripple


def correlation_dimensions(mask: NDArray[np.bool_]) -> tuple[float, float]:
    """The median and the global correlation dimension of an (H, W) mask that is not empty."""
    log_radius, log_pairs = np.log(RADII), np.log(correlation_integral(mask))
    slopes = (log_pairs[2:] - log_pairs[:-2]) / (log_radius[2:] - log_radius[:-2])
    first, last = linear_part(log_pairs)
    overall = (log_pairs[last] - log_pairs[first]) / (log_radius[last] - log_radius[first])
    return float(np.median(slopes)), float(overall)


def correlation_integral(mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    """C(ε) at each of `RADII`: the share of all pairs of vessel pixels that lie closer than ε.

    The mask's autocorrelation counts every pair by its offset, so nothing is left to sampling.
    """
    shrink = 1 / _POOLING
    levels = mask.view(np.uint8) * np.uint8(_POOLING**2)
    mass = cv2.resize(levels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    padded = np.zeros([cv2.getOptimalDFTSize(side + 2 * _REACH) for side in mass.shape], np.float32)
    padded[: mass.shape[0], : mass.shape[1]] = mass
    spectrum = cv2.dft(padded)
    power = cv2.mulSpectrums(spectrum, spectrum, 0, conjB=True)
    pairs = cv2.idft(power, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
    offsets = np.arange(-_REACH, _REACH + 1)
    within = _discs() @ pairs[np.ix_(offsets, offsets)].ravel()
    return np.asarray(within, np.float64) / float(mass.sum()) ** 2


def linear_part(log_pairs: NDArray[np.float64]) -> tuple[int, int]:
    """Indices of the two ends of the straight middle of a log-log plot.

    The third derivative of a Gaussian answers nothing to a straight line and peaks on both sides of
    a bend. The straight part ends at the peak of each bend that is nearer the middle.
    """
    reach = round(3 * _WAVELET_SCALE)
    t = np.arange(-reach, reach + 1) / _WAVELET_SCALE
    wavelet = (3 * t - t**3) * np.exp(-t * t / 2)
    wavelet -= t * (wavelet @ t) / (t @ t)  # cutting off its tails left it sensitive to slope
    extended = np.pad(log_pairs, reach, mode="reflect", reflect_type="odd")
    response = np.abs(np.convolve(extended, wavelet / np.abs(wavelet).sum(), mode="valid"))
    inner = response[1:-1]
    peaks = 1 + np.flatnonzero((inner > response[:-2]) & (inner >= response[2:]) & (inner > _BEND))
    last = len(log_pairs) - 1
    return (
        int(peaks[peaks <= _END_SHARE * last].max(initial=0)),
        int(peaks[peaks >= (1 - _END_SHARE) * last].min(initial=last)),
    )


@cache
def _discs() -> NDArray[Any]:
    """A row for each radius: how much of each offset's block lies within it."""
    offsets = np.arange(-_REACH, _REACH + 1)
    distance = np.hypot(offsets, offsets[:, None]).ravel()
    inside = np.tanh((RADII[:, None] / _POOLING - distance) / _RIM_SOFTNESS) / 2 + 0.5
    return np.asarray(inside, np.float32)
