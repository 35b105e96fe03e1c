"""The proliferative score: an engine's evidence, moved by the shape of the vessels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.odds import log_odds, probability
from analysis.vasculature.catalogue import FEATURE_NAMES
from analysis.vasculature.new_vessels import model_inputs

_SUREST = 1e-6
_MOST_ODDS = 3.0  # a vessel map unlike any that was fitted must not overrule the engine


@dataclass(frozen=True)
class ShapeModel:
    """A linear model of the eight log features, and how much of its answer the score takes."""

    weights: list[float]
    bias: float
    influence: float

    def odds(self, features: Mapping[str, float]) -> float:
        """How much likelier these features are in a proliferative eye, as a logarithm."""
        inputs = model_inputs(np.array([features[name] for name in FEATURE_NAMES], np.float32))
        return float(inputs @ self.weights + self.bias)

    def score(self, engine_score: float, features: Mapping[str, float]) -> float:
        """Without influence, exactly the engine's score."""
        if not self.influence:
            return engine_score
        shift = self.influence * np.clip(self.odds(features), -_MOST_ODDS, _MOST_ODDS)
        return round(float(probability(log_odds(engine_score, _SUREST) + shift)), 6)
