"""Operations on the columns of a matrix of samples by features."""

from functools import cache
from statistics import NormalDist

import numpy as np

CELLS_PER_BLOCK = 30_000  # few enough to stay in the processor's cache
MAD_TO_SD = 1 / NormalDist().inv_cdf(0.75)


def normal_scores(x: np.ndarray) -> np.ndarray:
    """Each column's Φ⁻¹(rank / (n + 1)), with ties at their average rank."""
    rows, quantiles = np.array(x.T, dtype=float, order="C"), _quantiles(len(x))
    places, step = np.arange(len(x)), 1 + CELLS_PER_BLOCK // max(len(x), 1)
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        order = np.argsort(block, axis=1)
        ordered = np.take_along_axis(block, order, axis=1)
        # Where each run of equal values begins; the run before it ends there.
        begins = np.ones((len(block), len(x) + 1), dtype=bool)
        begins[:, 1:-1] = ordered[:, 1:] != ordered[:, :-1]
        first = np.maximum.accumulate(np.where(begins[:, :-1], places, 0), axis=1)
        last = np.minimum.accumulate(np.where(begins[:, 1:], places, len(x))[:, ::-1], axis=1)[:, ::-1]
        np.put_along_axis(block, order, quantiles[first + last + 1], axis=1)
    return rows.T


@cache
def _quantiles(samples: int) -> np.ndarray:
    """By twice the rank, less 1. The standard library has R's algorithm, and so its last digits; SciPy has not."""
    return np.array([NormalDist().inv_cdf(half / (2 * samples + 2)) for half in range(1, 2 * samples + 1)])


def term_columns(x: np.ndarray, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """One column for each term: column i of x where i == j, and otherwise the product of the two."""
    return x[:, i] * np.where(i == j, 1.0, x[:, j])


def residualise(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """What is left of the columns after projection on an orthonormal basis."""
    return columns - basis @ (basis.T @ columns)


def unit_columns(columns: np.ndarray, scale: np.ndarray | float = 1.0) -> np.ndarray:
    """Columns of unit length. One that is only rounding error beside `scale` becomes zero."""
    lengths = np.linalg.norm(columns, axis=0)
    return columns / np.where(lengths > 1e-6 * scale, lengths, np.inf)
