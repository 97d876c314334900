"""The columns of a model of main effects and pairs."""

from functools import cache
from statistics import NormalDist

import numpy as np


def normal_scores(x: np.ndarray) -> np.ndarray:
    """Each column's Φ⁻¹(rank / (n + 1)), with ties at their average rank."""
    half_ranks = np.empty(x.shape, dtype=int)
    for k, column in enumerate(x.T):
        _, group, ties = np.unique(column, return_inverse=True, return_counts=True)
        half_ranks[:, k] = (2 * ties.cumsum() - ties + 1)[group]
    return _quantiles(len(x))[half_ranks - 1]


@cache
def _quantiles(samples: int) -> np.ndarray:
    """By twice the rank. The standard library has R's algorithm, and so its last digits, which SciPy has not."""
    return np.array([NormalDist().inv_cdf(half / (2 * samples + 2)) for half in range(1, 2 * samples + 1)])


def term_columns(x: np.ndarray, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """One column for each term: column i of x where i == j, and otherwise the product of the two."""
    return x[:, i] * np.where(i == j, 1.0, x[:, j])
