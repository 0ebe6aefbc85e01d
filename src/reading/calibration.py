"""Turn the support that a reading won into the probability that it is wholly right."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

_BINS = 10


@dataclass(frozen=True)
class Calibration:
    """A straight line between log-odds (Platt scaling). The defaults leave a probability as it is."""

    slope: float = 1.0
    bias: float = 0.0

    def __post_init__(self) -> None:
        if not (0 < self.slope < np.inf and np.isfinite(self.bias)):
            raise ValueError(f"a calibration needs a finite bias and a positive slope, not {self}")

    def __call__(self, support: float) -> float:
        return float(_probability(self.slope * _log_odds(support) + self.bias)) if support else 0.0

    @classmethod
    def fit(cls, supports: Sequence[float], right: Sequence[bool], prior: Self | None = None) -> Self:
        """Return the likeliest line by Newton's method. A weak pull towards `prior` keeps it finite."""
        inputs = np.column_stack([_log_odds(supports), np.ones(len(supports))])
        pull, line = np.array(astuple(prior or cls())), np.zeros(2)
        for _ in range(50):
            predicted = _probability(inputs @ line)
            curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + np.eye(2)
            line += np.linalg.solve(curvature, inputs.T @ (np.array(right) - predicted) + pull - line)
        if line[0] <= 0.01:
            raise ValueError("on these pictures the surer readings are no more often right; check the labels")
        return cls(*line.round(4).tolist())


def calibration_error(scores: Sequence[float], right: Sequence[bool]) -> float:
    """The expected calibration error: how far scores are from the share that is right, in ten bins."""
    bins = np.minimum(np.multiply(scores, _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, np.subtract(scores, right))).sum() / len(scores))


def _log_odds(probability: ArrayLike) -> np.ndarray:
    probability = np.clip(probability, 1e-30, 1 - 1e-6)
    return np.log(probability / (1 - probability))


def _probability(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))
