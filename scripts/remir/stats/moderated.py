"""Linear models with empirical Bayes moderation of each gene's variance.

The model is Smyth 2004 (Stat Appl Genet Mol Biol 3:3), with a prior variance that follows mean expression as in
Law et al. 2014 (Genome Biol 15:R29), which lets it serve log counts as well as log intensities.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, polygamma, stdtr

GENES_PER_TREND_TERM = 50


@dataclass(frozen=True)
class ModeratedFit:
    coefficients: np.ndarray
    """Genes x columns of the design."""
    covariance: np.ndarray
    """Of the coefficients, for a residual variance of 1."""
    variance: np.ndarray
    """Each gene's posterior residual variance."""
    freedom: float
    """Residual plus prior degrees of freedom."""

    def p(self, effect: np.ndarray, unit_variance: np.ndarray) -> np.ndarray:
        """Two-sided P-values of genes x contrasts, whose variances would be `unit_variance` at residual variance 1."""
        return 2 * stdtr(self.freedom, -np.abs(effect) / np.sqrt(unit_variance * self.variance[:, None]))


def fit_moderated(values: np.ndarray, design: np.ndarray, *, trend: bool = True) -> ModeratedFit:
    """Fits log values (genes x samples) to a design (samples x terms) that leaves at least one degree of freedom.

    The design may be of less than full rank; `estimable` says which coefficients then mean anything.
    """
    inverse = np.linalg.pinv(design, rcond=1e-10)
    residual_freedom = len(design) - int(np.linalg.matrix_rank(design))
    coefficients = values @ inverse.T
    residuals = coefficients @ design.T
    residuals -= values
    variance = np.einsum("ij,ij->i", residuals, residuals) / residual_freedom

    basis = _spline_basis(values.mean(axis=1)) if trend else np.ones((len(values), 1))
    prior, prior_freedom = _fit_prior(variance, residual_freedom, basis)
    weight = residual_freedom / (residual_freedom + prior_freedom)
    freedom = min(residual_freedom + prior_freedom, residual_freedom * len(values))
    return ModeratedFit(coefficients, inverse @ inverse.T, weight * variance + (1 - weight) * prior, freedom)


def estimable(design: np.ndarray) -> np.ndarray:
    """Marks the columns whose coefficients the design determines."""
    return np.isclose(np.diag(np.linalg.pinv(design, rcond=1e-10) @ design), 1)


def _fit_prior(variance: np.ndarray, freedom: int, basis: np.ndarray) -> tuple[np.ndarray, float]:
    """Matches the mean and variance of the log variances to those of a scaled F distribution."""
    floor = 1e-5 * (np.median(variance) or 1)
    logs = np.log(np.maximum(variance, floor)) - digamma(freedom / 2) + np.log(freedom / 2)
    weights, _, rank, _ = np.linalg.lstsq(basis, logs)
    expected = basis @ weights
    excess = np.square(logs - expected).sum() / (len(logs) - rank) - polygamma(1, freedom / 2)
    if excess <= 0:
        return np.exp(expected), np.inf
    half = _inverse_trigamma(excess)
    return np.exp(expected + digamma(half) - np.log(half)), 2 * half


def _inverse_trigamma(value: float) -> float:
    """Newton's method on 1 / trigamma, which is nearly linear (appendix of Smyth 2004)."""
    root = 0.5 + 1 / value
    for _ in range(20):
        trigamma = polygamma(1, root)
        root += trigamma * (1 - trigamma / value) / polygamma(2, root)
    return float(root)


def _spline_basis(x: np.ndarray) -> np.ndarray:
    """A natural cubic spline of up to four terms, with knots at evenly spaced quantiles."""
    knots = np.unique(np.quantile(x, np.linspace(0, 1, np.clip(len(x) // GENES_PER_TREND_TERM, 1, 4))))
    if len(knots) == 1:
        return np.ones((len(x), 1))
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones_like(x), x, slopes[:, :-1] - slopes[:, -1:]])
