"""A small perceptron as plain arrays: scikit-learn fits it, NumPy alone runs it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 4096  # keeps the hidden layer in the processor's cache


@dataclass(frozen=True, eq=False)
class Network:
    """Rectified hidden layers and a softmax. Each layer is (inputs + 1, outputs), bias last."""

    layers: tuple[NDArray[np.float32], ...]

    def probabilities(self, rows: NDArray[Any]) -> NDArray[np.float32]:
        """(N, classes) for (N, inputs)."""
        scores = np.empty((self.layers[-1].shape[1], len(rows)), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            values = rows[start : start + _ROWS_AT_ONCE]
            for layer in self.layers[:-1]:
                values = values @ layer[:-1]
                values += layer[-1]
                np.maximum(values, 0, out=values)
            last = self.layers[-1]
            scores[:, start : start + _ROWS_AT_ONCE] = (values @ last[:-1] + last[-1]).T
        odds = np.exp(scores - scores.max(axis=0))
        return np.asarray((odds / odds.sum(axis=0)).T)
