"""Between probabilities and log odds."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def probability(odds: ArrayLike) -> NDArray[np.float64]:
    """The probability that has these log odds."""
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(odds, np.float64) / 2))


def log_odds(chance: NDArray[Any] | float, surest: float) -> NDArray[Any]:
    """Of a probability kept at least `surest` from 0 and 1."""
    chance = np.clip(chance, surest, 1 - surest)
    return np.asarray(np.log(chance / (1 - chance)))
