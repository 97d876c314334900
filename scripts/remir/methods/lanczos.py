"""The leading eigenpairs of a large positive semi-definite matrix that is known only through its products.

SciPy's `eigsh` multiplies one vector at a time, at the speed of memory. Blocks of vectors run at that of BLAS.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

BLOCK = 16
# Of each pair's residual, relative to the smallest wanted eigenvalue.
TOLERANCE = 1e-7
# A new direction this short, relative to the largest eigenvalue, is rounding noise.
EXHAUSTED = 1e-10
# Convergence is first tested with this many vectors for each wanted one, and again after each such growth.
FIRST_TEST, GROWTH = 4.0, 1.15


def leading_eigenpairs(
    times: Callable[[np.ndarray], np.ndarray], size: int, count: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """The `count` largest eigenvalues, falling, and their vectors, by block Lanczos with full reorthogonalisation.

    None if they did not converge, or if an eigenvalue may be repeated more often than a block can show.
    """
    basis = np.empty((size, size))
    projected = np.zeros((size, size))
    block = np.linalg.qr(np.random.default_rng(0).normal(size=(size, BLOCK)))[0]
    next_test = FIRST_TEST * count
    for end in range(BLOCK, size - BLOCK, BLOCK):
        newest, recent = slice(end - BLOCK, end), slice(max(end - 2 * BLOCK, 0), end)
        basis[newest] = block.T
        product = times(np.ascontiguousarray(block)).T
        # In exact arithmetic only the last two blocks overlap. The second pass takes out what rounding leaves.
        for rows in (recent, slice(end)):
            overlap = product @ basis[rows].T
            product = product - overlap @ basis[rows]
            projected[newest, rows] += overlap
        block, coupling = linalg.qr(product.T, mode="economic", check_finite=False)
        if np.abs(coupling.diagonal()).min() <= EXHAUSTED * projected.diagonal().max():
            return None
        if end >= next_test:
            values, vectors = linalg.eigh(projected[:end, :end], subset_by_index=(end - count, end - 1))
            values, vectors = values[::-1], np.ascontiguousarray(vectors[:, ::-1])
            allowed = TOLERANCE * values[-1]
            if np.linalg.norm(coupling @ vectors[newest], axis=0).max() <= allowed:
                fills_a_block = values[: 1 - BLOCK] - values[BLOCK - 1 :] <= allowed
                return None if fills_a_block.any() else (values, basis[:end].T @ vectors)
            next_test = GROWTH * end
    return None
