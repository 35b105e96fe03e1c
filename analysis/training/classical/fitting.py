"""Fit scikit-learn's models and keep only their arrays."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from analysis.classical.network import Network

Labelled = tuple[NDArray[Any], NDArray[Any]]  # rows and their classes


class TrainingError(ValueError):
    """The folders lack something that training needs. The message says what."""


def fit_perceptron(
    rows: NDArray[Any], labels: NDArray[Any], hidden: Sequence[int], **options: Any
) -> Network:
    """`options` are `MLPClassifier`'s."""
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    model = MLPClassifier(tuple(hidden), **{"batch_size": 256, "random_state": 0, **options})
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit((rows - centre) / spread, labels)
    return _network(list(zip(model.coefs_, model.intercepts_, strict=True)), centre, spread)


def fit_logistic(rows: NDArray[Any], labels: NDArray[Any], strength: float) -> Network:
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    model = LogisticRegression(C=1 / strength, max_iter=1000).fit((rows - centre) / spread, labels)
    return _network([(model.coef_.T, model.intercept_)], centre, spread)


def _network(parts: list[tuple[Any, Any]], centre: NDArray[Any], spread: NDArray[Any]) -> Network:
    """Fold the scaling into the first layer, and give a two-class model an output for each."""
    weights, bias = parts[0]
    parts[0] = weights / spread[:, None], bias - (centre / spread) @ weights
    layers = [np.vstack(part).astype(np.float32) for part in parts]
    if layers[-1].shape[1] == 1:
        layers[-1] = np.hstack([-layers[-1], layers[-1]]) * np.float32(0.5)
    return Network(tuple(layers))
