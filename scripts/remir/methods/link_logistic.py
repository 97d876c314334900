"""Weighted logistic regression that shrinks its slopes toward a prior. scikit-learn can shrink only toward zero."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.special import expit

# About 2% of all pairs are links.
BASE_LOG_ODDS = -4.0
# It matters only if all examples are of one class.
INTERCEPT_PENALTY = 0.01
# A slope's penalty is in units of its feature's variance. This floor holds a feature that barely varies at its prior.
LEAST_VARIANCE = 0.01
MOST_NEWTON_STEPS = 100
TOLERANCE = 1e-5
# Few enough for their features to stay in the processor's cache during a step.
EXAMPLES_AT_ONCE = 4096


class Model(NamedTuple):
    slopes: np.ndarray
    intercept: float
    log_likelihood: float


class ShrunkLogistic:
    """Fits to one matrix of features x examples, by Newton's method. Each starts where the last one ended."""

    def __init__(self, features: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
        self._labels, self._weights = labels, weights
        self._design = np.ones((len(features) + 1, len(labels)))
        self._design[:-1] = features
        self._centre = self._design[:-1] @ weights / weights.sum()
        self._design[:-1] -= self._centre[:, None]
        self._variances = np.maximum([values.var() for values in self._design[:-1]], LEAST_VARIANCE)
        self._single = self._design.astype(np.float32)
        self._last: np.ndarray | None = None

    def fit(self, prior: np.ndarray, penalty: float | np.ndarray) -> Model:
        ridge, expected = np.append(penalty * self._variances, INTERCEPT_PENALTY), np.append(prior, BASE_LOG_ODDS)
        beta = expected if self._last is None else self._last
        for _ in range(MOST_NEWTON_STEPS):
            gradient, curvature = self._derivatives(beta)
            step = np.linalg.solve(curvature + np.diag(ridge), gradient - ridge * (beta - expected))
            # Short steps keep the first iterations from overshooting.
            beta = beta + step / max(1, np.abs(step).max())
            if np.abs(step).max() < TOLERANCE:
                break
        else:
            message = f"The link predictor's logistic fit did not converge in {MOST_NEWTON_STEPS} steps."
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        self._last, log_odds = beta, beta @ self._design
        log_likelihood = self._weights @ (self._labels * log_odds - np.logaddexp(0, log_odds))
        return Model(beta[:-1], float(beta[-1] - self._centre @ beta[:-1]), float(log_likelihood))

    def _derivatives(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the log likelihood. The curvature only steers the steps, so its precision does not limit the answer's."""
        gradient, curvature = np.zeros(len(beta)), np.zeros((len(beta), len(beta)))
        for start in range(0, len(self._labels), EXAMPLES_AT_ONCE):
            some = slice(start, start + EXAMPLES_AT_ONCE)
            design, weights = self._design[:, some], self._weights[some]
            fitted = expit(beta @ design)
            gradient += design @ (weights * (self._labels[some] - fitted))
            single = self._single[:, some]
            curvature += single * (weights * fitted * (1 - fitted)).astype(np.float32) @ single.T
        return gradient, curvature
