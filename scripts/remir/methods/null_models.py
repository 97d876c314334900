"""A phenotype fitted to the terms already known, ready for score tests of further terms and for permutation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, stdtr

from remir.methods.columns import outside, unit_columns

RIDGE = 0.04  # a prior standard deviation of 5 on log odds keeps them finite when a term separates the levels


@dataclass(frozen=True)
class Null(ABC):
    """A new column z has the score `residual @ (root_weight * z)`, once the latter is made orthogonal to `basis`."""

    coefficients: np.ndarray
    root_weight: np.ndarray
    basis: np.ndarray
    residual: np.ndarray

    @property
    def freedom(self) -> int:
        return self.basis.shape[0] - self.basis.shape[1]

    @abstractmethod
    def permuted(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Samples x count: `residual` as it might be if no further term had an effect."""

    @abstractmethod
    def p_value(self, score: float) -> float:
        """Two-sided, for the score of a column of unit length."""


@dataclass(frozen=True)
class LinearNull(Null):
    """Least squares. The residual has unit length, so a score is a partial correlation."""

    def permuted(self, count: int, rng: np.random.Generator) -> np.ndarray:
        # Freedman and Lane's scheme: shuffle the residuals, then remove the known terms again.
        shuffled = rng.permuted(np.tile(self.residual, (count, 1)), axis=1).T
        return unit_columns(outside(self.basis, shuffled))

    def p_value(self, score: float) -> float:
        freedom = self.freedom - 1
        return float(2 * stdtr(freedom, -abs(score) * np.sqrt(freedom / max(1 - score**2, 1e-16))))


@dataclass(frozen=True)
class OrdinalNull(Null):
    """Proportional odds, which for two levels is logistic regression.

    Least squares would not do: strong main effects on a bounded phenotype look to it like an interaction.
    """

    levels: np.ndarray
    cumulative: np.ndarray  # samples x (levels + 1), from 0 to 1

    def permuted(self, count: int, rng: np.random.Generator) -> np.ndarray:
        # Each sample's quantile within its fitted distribution is shuffled and turned back into a level. With no
        # known terms this is a plain permutation of the phenotype.
        rows = np.arange(len(self.levels))
        quantiles = rng.uniform(
            self.cumulative[rows, self.levels], self.cumulative[rows, self.levels + 1], (count, len(rows))
        )
        shuffled = rng.permuted(quantiles, axis=1).T
        levels = sum(shuffled > edge[:, None] for edge in self.cumulative.T[1:-1])
        scores = np.take_along_axis(_level_scores(self.cumulative), np.asarray(levels), axis=1)
        return outside(self.basis, scores / self.root_weight[:, None])

    def p_value(self, score: float) -> float:
        return float(2 * ndtr(-abs(score)))


def fit_null(y: np.ndarray, known: np.ndarray, *, ordinal: bool) -> Null:
    """`known` is samples x terms, with no intercept; its columns may be collinear."""
    design = np.column_stack([np.ones(len(y)), known])
    if not ordinal:
        basis = _orthonormal(design)
        residual = unit_columns(outside(basis, y[:, None] - y.mean()), np.std(y))[:, 0]
        return LinearNull(np.linalg.lstsq(design, y, rcond=1e-9)[0][1:], np.ones(len(y)), basis, residual)
    levels = np.unique(y, return_inverse=True)[1]
    coefficients, cumulative = _proportional_odds(levels, known)
    scores = _level_scores(cumulative)
    root_weight = np.sqrt(np.maximum((np.diff(cumulative) * scores**2).sum(axis=1), 1e-10))
    basis = _orthonormal(design * root_weight[:, None])
    residual = outside(basis, scores[np.arange(len(y)), levels] / root_weight)
    return OrdinalNull(coefficients, root_weight, basis, residual, levels, cumulative)


def _orthonormal(design: np.ndarray) -> np.ndarray:
    vectors, values, _ = np.linalg.svd(unit_columns(design), full_matrices=False)
    return vectors[:, values > 1e-8]


def _level_scores(cumulative: np.ndarray) -> np.ndarray:
    """The slope of each level's log probability in the linear predictor."""
    return cumulative[:, 1:] + cumulative[:, :-1] - 1


def _proportional_odds(levels: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and cumulative probabilities, by Newton's method with step halving."""
    rows, cuts = np.arange(len(levels)), levels.max()
    penalty = np.r_[np.zeros(cuts), np.full(known.shape[1], RIDGE)]
    # The slopes, in all parameters, of the log odds at the upper and the lower edge of each sample's level.
    upper, lower = (np.column_stack([edge[:, None] == np.arange(cuts), -known]) for edge in (levels, levels - 1))

    def evaluate(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        edges = np.r_[-np.inf, parameters[:cuts], np.inf]
        cumulative = expit(edges - (known @ parameters[cuts:])[:, None])
        chance = np.maximum(np.diff(cumulative)[rows, levels], 1e-300)
        return np.log(chance).sum() - penalty @ parameters**2 / 2, cumulative

    parameters = np.r_[logit(np.bincount(levels).cumsum()[:-1] / len(levels)), np.zeros(known.shape[1])]
    best, cumulative = evaluate(parameters)
    for _ in range(100):
        high, low = cumulative[rows, levels + 1], cumulative[rows, levels]
        rise, fall = high * (1 - high) / (high - low), low * (1 - low) / (high - low)
        slopes = rise[:, None] * upper - fall[:, None] * lower
        curvature = (
            slopes.T @ slopes - (upper.T * rise * (1 - 2 * high)) @ upper + (lower.T * fall * (1 - 2 * low)) @ lower
        )
        step = np.linalg.solve(curvature + np.diag(penalty + 1e-10), slopes.sum(axis=0) - penalty * parameters)
        while (tried := evaluate(parameters + step))[0] < best and np.abs(step).max() > 1e-10:
            step /= 2
        parameters, (best, cumulative) = parameters + step, tried
        if np.abs(step).max() < 1e-8:
            break
    return parameters[cuts:], cumulative
