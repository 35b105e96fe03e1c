"""Even out the lighting of a retina, so that one threshold serves its centre and its rim."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

_LEAST_DEVIATION = 1.0  # grey levels; below this a window holds only noise
_REACHES = ((0.8, 1.0), (3.0, 1e-2), (10.0, 1e-4))  # (sigma, weight): the nearest retina prevails


def local_moments(values: NDArray[Any], window: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Mean and variance of float32 `values` in a square window round each pixel."""
    mean = cv2.blur(values, (window, window))
    return mean, np.maximum(cv2.blur(values * values, (window, window)) - mean * mean, 0)


def enhance_local_contrast(colour: NDArray[np.float32], window: int) -> NDArray[np.float32]:
    """Sinthanayothin's adaptive enhancement of (H, W, 3) RGB in grey levels.

    Intensity goes through a sigmoid centred on its window's mean and as wide as its deviation.
    Scaling the three channels alike keeps hue and saturation, as a trip through HSI would.
    """
    intensity = cv2.transform(colour, np.full((1, 3), 1 / 3, np.float32))
    mean, variance = local_moments(intensity, window)
    width = 2 * np.maximum(np.sqrt(variance), _LEAST_DEVIATION)

    def sigmoid(level: Any) -> Any:
        return np.tanh((level - mean) / width)  # its offset and scale cancel below

    lowest, highest = sigmoid(intensity.min()), sigmoid(intensity.max())
    enhanced = 255 * (sigmoid(intensity) - lowest) / np.maximum(highest - lowest, 1e-6)
    gain = enhanced / np.maximum(intensity, 1e-3)
    return np.asarray(colour * cv2.merge([gain] * 3), np.float32)


def extend_beyond(colour: NDArray[Any], mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Square uint8 RGB continued smoothly outside `mask`, so that no filter sees the rim."""
    side, small = len(mask), (len(mask) // 8,) * 2
    inside = mask.view(np.uint8)
    weight = cv2.resize(inside.astype(np.float32), small, interpolation=cv2.INTER_AREA)[..., None]
    total = cv2.resize(cv2.copyTo(colour, inside), small, interpolation=cv2.INTER_AREA)
    both = np.dstack([total, weight]).astype(np.float32)
    spread = sum(share * cv2.GaussianBlur(both, (0, 0), sigma) for sigma, share in _REACHES)
    outside = np.asarray(spread)[..., :3] / np.maximum(np.asarray(spread)[..., 3:], 1e-12)
    extended = cv2.resize(cv2.convertScaleAbs(outside), (side, side))
    return np.asarray(cv2.copyTo(colour, inside, extended), np.uint8)


def background(colour: NDArray[Any], window: int) -> NDArray[np.float32]:
    """The local median of square uint8 RGB, which vessels and lesions hardly move."""
    side = len(colour)
    small = cv2.resize(colour, (side // 4, side // 4), interpolation=cv2.INTER_AREA)
    median = cv2.medianBlur(small, window // 4 | 1).astype(np.float32)
    return np.asarray(cv2.resize(cv2.GaussianBlur(median, (0, 0), 1.5), (side, side)), np.float32)
