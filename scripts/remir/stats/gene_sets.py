"""A rank test of gene sets against all other tested genes, which allows for the correlation of a set's genes.

The idea is that of Wu and Smyth 2012 (Nucleic Acids Res 40:e133): genes that move together count as fewer.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from remir.stats.moderated import fit_prior
from remir.stats.trends import local_spread, normal_scores

LEAST_CORRELATION = 0.01
"""Assumed of any set, as a few samples or none cannot show so little."""
LEAST_SETS = 10
"""From this many on, the sets' estimates of their noise inform each other."""
NEGLIGIBLE_NOISE = 1e-3
"""Keeps the degrees of freedom finite where no correlation was measured."""
NULL_SPREAD = 1.2
"""The mean absolute t statistic that noise alone can give: 0.8 in theory, and more when donors happen to differ."""


def correlated_noise(
    members: csr_array, residuals: np.ndarray | None, residual_df: int
) -> tuple[np.ndarray, np.ndarray]:
    """What correlated noise adds to the variance of each set's sum, per gene; and that estimate's degrees of freedom.

    `members` is sets x genes. `residuals` is genes x samples, with `residual_df` degrees of freedom and unit sums of
    squares. Each set's estimate is drawn towards those of sets of its size.
    """
    sizes = members.sum(axis=1)
    if residuals is None:
        return np.zeros(len(sizes)), np.ones(len(sizes))
    measured = np.square(members @ (residuals - residuals.mean(axis=0))).sum(axis=1) / sizes
    noise_df = np.full(len(sizes), residual_df)
    if len(sizes) >= LEAST_SETS:
        measured, noise_df = fit_prior(measured, residual_df, np.log(sizes)).moderate(measured, residual_df)
    return np.maximum(measured - 1, 0), noise_df


def rank_test(
    members: csr_array, scores: np.ndarray, level: np.ndarray, noise: np.ndarray, noise_df: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each set's t statistic, positive if its genes rank high, and two-sided P-value.

    `scores` are the genes' t statistics, which are ranked among those of their expression `level`. `noise` and
    `noise_df` are those of `correlated_noise`.
    """
    sizes, spread = members.sum(axis=1), local_spread(scores, level)
    ranks = normal_scores(scores / spread)
    # Where many genes truly change, the scores spread far beyond their noise, whose correlation then matters less.
    share_of_noise = members @ np.minimum(NULL_SPREAD / spread, 1) / sizes
    noise = noise * share_of_noise**2
    inflation = 1 + np.maximum(noise, (sizes - 1) * LEAST_CORRELATION)
    t = members @ (ranks - ranks.mean()) / np.sqrt(sizes * inflation * (1 - sizes / len(scores)))
    # Satterthwaite's degrees of freedom, since only the noise's part is estimated.
    df = noise_df * (inflation / np.maximum(noise, NEGLIGIBLE_NOISE)) ** 2
    return t, 2 * stdtr(df, -np.abs(t))
