"""Moderated tests in which each sample counts by its precision.

A value's variance is its gene's times its sample's, as in Ritchie et al. 2006 (BMC Bioinformatics 7:261). The samples'
factors are estimated anew in each window of expression: a shallow library is noisy in its rare genes, and a degraded
one in all. A group that is noisier than the other is simply several such samples.
"""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from remir.stats.contrasts import Contrasts
from remir.stats.moderated import fit_prior
from remir.stats.trends import windows

MOST_WINDOWS = 8
MOST_GENES = 1000
"""Of a window, for its samples' factors. More would add time and no precision."""
PULL = 0.02
"""Draws log factors towards 0, which decides those that the design cannot tell apart, as within a group of two."""
LEAST_LEAN = 0.01
"""So that samples which no estimate uses still show the noise where no others can."""
FEW_READS = 4
"""Below this, the logs of a group's counts look far more alike than their noise warrants."""
TOLERANCE = 0.01
MOST_STEPS = 100


@dataclass(frozen=True)
class WeightedFit:
    contrasts: Contrasts
    residuals: np.ndarray
    """Genes x samples, scaled so that a gene's squares sum to about 1."""
    residual_freedom: int


class _WindowFit(NamedTuple):
    """The weighted least squares of genes that share their samples' factors."""

    changes: np.ndarray
    residuals: np.ndarray
    """Weighted."""
    variance: np.ndarray
    freedom: float
    """The degrees of freedom of `variance`."""
    covariance: np.ndarray
    """Of the changes, for a variance of 1."""
    explained: np.ndarray
    """The mean square of all the changes together."""
    counting: np.ndarray
    """What very few reads add to the variance of each change."""


def fit_weighted(values: np.ndarray, design: np.ndarray, effects: int, depths: np.ndarray | None = None) -> WeightedFit:
    """Fits log values (genes x samples) to a design (samples x terms), whose first `effects` terms are of interest.

    With the samples' `depths`, the values are the log2 of counts over those. A deep library then counts for more, and
    a gene that is nearly off in one group is less sure for it.
    """
    level, rank = values.mean(axis=1), int(np.linalg.matrix_rank(design))
    changes, unit_variances, counting = np.zeros((3, len(values), effects))
    residuals, residual_freedom = np.empty(values.shape), len(design) - rank
    (variance, explained), correlations, freedoms = np.empty((2, len(values))), [], []
    for genes in windows(level, most=MOST_WINDOWS):
        fit = _fit_window(values[genes], design, rank, effects, depths)
        changes[genes], residuals[genes], variance[genes] = fit.changes, fit.residuals, fit.variance
        unit_variances[genes], explained[genes], counting[genes] = np.diag(fit.covariance), fit.explained, fit.counting
        spreads = np.sqrt(np.diag(fit.covariance))
        correlations.append(fit.covariance / np.outer(spreads, spreads))
        freedoms.append(fit.freedom)
    # Only the plain sum of squares has the distribution from which a prior can be read.
    prior = fit_prior(np.square(residuals).sum(axis=1) / residual_freedom, residual_freedom, level)
    variance, freedom = prior.moderate(variance, float(np.mean(freedoms)))
    squared_errors = unit_variances * variance[:, None] + counting
    # The F test takes the residual variance of the effect that few reads make least sure.
    f = explained / (squared_errors / unit_variances).max(axis=1)
    contrasts = Contrasts(changes, np.sqrt(squared_errors), freedom, np.mean(correlations, axis=0), f)
    residuals /= np.sqrt(variance * residual_freedom)[:, None]
    return WeightedFit(contrasts, residuals.astype(np.float32), residual_freedom)


def _fit_window(
    values: np.ndarray, design: np.ndarray, rank: int, effects: int, depths: np.ndarray | None
) -> _WindowFit:
    some = values[:: 1 + len(values) // MOST_GENES]
    scale = np.ones(len(design)) if depths is None else _factors_of_depth(some, design, rank, depths) ** -0.5
    scale = scale / np.sqrt(_measured_factors(some * scale, design * scale[:, None], rank))

    scaled, inverse = values * scale, np.linalg.pinv(design * scale[:, None], rcond=1e-10)[:effects]
    space = _residual_space(design * scale[:, None], rank)
    left = scaled @ space
    residuals, counting = left @ space.T, np.zeros((len(values), effects))
    if depths is not None:
        fitted = values - residuals / scale
        excess = np.maximum(_counting_variance(fitted) - _counting_variance(np.log2(FEW_READS)), 0)
        counting = excess @ np.square(inverse * scale).T
    # As in Welch's test, the noise is measured where it matters: in the samples that an estimate leans on.
    leaned_on = np.square(inverse).max(axis=0) + LEAST_LEAN / len(design) ** 2
    form = space.T @ (leaned_on[:, None] * space)
    variance = np.einsum("ij,ij->i", left @ form, left) / np.trace(form)
    freedom = np.trace(form) ** 2 / np.square(form).sum()
    changes, covariance = scaled @ inverse.T, inverse @ inverse.T
    explained = np.einsum("ij,ij->i", changes @ np.linalg.inv(covariance), changes) / effects
    return _WindowFit(changes, residuals, variance, freedom, covariance, explained, counting)


def _factors_of_depth(values: np.ndarray, design: np.ndarray, rank: int, depths: np.ndarray) -> np.ndarray:
    """Each sample's factor if its noise is that of counting its reads, plus a rest that all samples have alike.

    The residuals cannot show this: they do not say which of two replicates, or which half of a pair, is the noisy one.
    """
    counting = _counting_variance(values.mean(axis=1)[:, None] + np.log2(depths)).mean(axis=0)
    squares = np.square(values @ _residual_space(design, rank)).sum(axis=1)
    typical = np.median(squares) / chdtri(len(design) - rank, 0.5)
    variances = counting + max(typical - counting.mean(), 0)
    return variances / variances.mean()


def _measured_factors(values: np.ndarray, design: np.ndarray, rank: int) -> np.ndarray:
    """Each sample's factor, by Fisher scoring of the likelihood of the residuals' directions.

    A direction says nothing of its gene's variance, so no few genes can decide. No sample counts for more than the
    median one: two donors that happen to be alike would else be trusted beyond their worth.
    """
    logs, step, reach = np.zeros(len(design)), np.zeros(len(design)), 1.0
    for _ in range(MOST_STEPS):
        scale = np.exp(-logs / 2)
        space = _residual_space(design * scale[:, None], rank)
        projection, freedom = space @ space.T, space.shape[1]
        squares = np.square((values * scale) @ projection)
        totals = squares.sum(axis=1, keepdims=True)
        varies = totals[:, 0] > 1e-12
        if not varies.any():
            break
        left = np.diag(projection)
        score = freedom * (squares[varies] / totals[varies]).mean(axis=0) - left - PULL * logs
        if score @ step < 0:
            reach /= 2  # the last step overshot
        step = reach * np.clip(np.linalg.solve(projection**2 + PULL * np.eye(len(logs)), score), -1, 1)
        logs += step
        if np.abs(step).max() < TOLERANCE:
            break
    else:
        warnings.warn(f"The samples' weights had not settled after {MOST_STEPS} steps.", RuntimeWarning, stacklevel=2)
    # Nor does one count for less by an amount that so many genes could show by chance.
    return np.exp(np.maximum(logs - np.median(logs) - 2 / np.sqrt(len(values)), 0))


def _counting_variance(logs: np.ndarray) -> np.ndarray:
    """Of log2(count + 0.5) under Poisson noise. It stops rising near one read."""
    return np.exp2(-np.maximum(logs, 0)) / np.log(2) ** 2


def _residual_space(design: np.ndarray, rank: int) -> np.ndarray:
    return np.linalg.svd(design)[0][:, rank:]
