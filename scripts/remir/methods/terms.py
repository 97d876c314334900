"""The columns of a model of main effects and pairs."""

import numpy as np
from scipy.special import ndtri


def normal_scores(x: np.ndarray) -> np.ndarray:
    """Each column's Φ⁻¹(rank / (n + 1)), with ties at their average rank."""
    ranks = np.empty(x.shape)
    for k, column in enumerate(x.T):
        _, group, ties = np.unique(column, return_inverse=True, return_counts=True)
        ranks[:, k] = (ties.cumsum() - (ties - 1) / 2)[group]
    return ndtri(ranks / (len(x) + 1))


def term_columns(x: np.ndarray, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """One column for each term: column i of x where i == j, and otherwise the product of the two."""
    return x[:, i] * np.where(i == j, 1.0, x[:, j])
