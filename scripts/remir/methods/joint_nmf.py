"""Joint NMF without prior knowledge, the paper's comparison."""

import warnings

import numpy as np
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning

ITERATIONS = 200


def joint_nmf(x: np.ndarray, components: int, *, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Factor `x` (samples x features of every type) as W H, after lifting any negative feature to start at zero.

    With one W for all types and equal weights, the joint objective is that of NMF on the joined matrix.
    Returns W and H, and W H + `floors(x)` approximates `x`.
    """
    lifted = np.subtract(x, floors(x), out=np.empty_like(x, dtype=np.float32))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the budget of updates is fixed
        w, h, _ = non_negative_factorization(
            lifted, n_components=components, init="nndsvda", max_iter=ITERATIONS, random_state=seed
        )
    return w, h


def floors(x: np.ndarray) -> np.ndarray:
    """Each feature's least value if that is negative, and otherwise 0."""
    return np.minimum(x.min(axis=0), 0)
