"""The rank-based inverse normal transform."""

import numpy as np
from scipy.special import ndtri


def normal_scores(x: np.ndarray) -> np.ndarray:
    """Each column's Φ⁻¹(rank / (n + 1)), with ties at their average rank."""
    ranks = np.empty(x.shape)
    for k, column in enumerate(x.T):
        _, group, ties = np.unique(column, return_inverse=True, return_counts=True)
        ranks[:, k] = (ties.cumsum() - (ties - 1) / 2)[group]
    return ndtri(ranks / (len(x) + 1))
