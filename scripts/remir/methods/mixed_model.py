"""A linear model of each feature in which one patient's samples are correlated, as in a partly paired design."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

# A coefficient and its error change little between neighbouring values.
CORRELATIONS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.93, 0.97, 0.99)
CELLS_PER_BLOCK = 2_000_000  # keeps the working copies small


@dataclass(frozen=True)
class Changes:
    coefficient: np.ndarray
    standard_error: np.ndarray
    p: np.ndarray  # NaN where the model leaves nothing to measure the noise by


def fit_mixed(values: np.ndarray, design: np.ndarray, patients: np.ndarray) -> Changes:
    """Test the first column of `design` (samples x terms, of full rank) for each column of `values`.

    Each feature takes the correlation within patients that has the highest restricted likelihood. With no patient
    repeated this is least squares. The degrees of freedom are the patients less the terms, which is cautious for pairs.
    """
    blocks = np.array_split(values, 1 + values.size // CELLS_PER_BLOCK, axis=1)
    coefficient, error = np.hstack([_fit_block(block, design, patients) for block in blocks])
    degrees_of_freedom = len(np.unique(patients)) - design.shape[1]
    return Changes(coefficient, error, 2 * stdtr(degrees_of_freedom, -np.abs(coefficient / error)))


def _fit_block(values: np.ndarray, design: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Two rows: the coefficients and their standard errors."""
    samples, terms = design.shape
    _, patient, sizes = np.unique(patients, return_inverse=True, return_counts=True)
    is_of_patient = csr_array((np.ones(samples), (patient, np.arange(samples))))
    value_sums, design_sums = is_of_patient @ values, is_of_patient @ design
    squared_sums = value_sums**2
    squares, products = np.einsum("ij,ij->j", values, values), design.T @ values
    best = np.full(values.shape[1], np.inf)
    coefficient, variance, is_exact = np.zeros((3, values.shape[1]))
    for correlation in CORRELATIONS if sizes.max() > 1 else CORRELATIONS[:1]:
        # The inverse covariance of a patient's samples is the identity less `shared` in every cell.
        shared = correlation / (1 - correlation + sizes * correlation)
        information = design.T @ design - (design_sums.T * shared) @ design_sums
        covariance = np.linalg.inv(information)
        scores = products - (design_sums.T * shared) @ value_sums
        fitted = covariance @ scores
        residual = squares - shared @ squared_sums - np.einsum("ij,ij->j", fitted, scores)
        residual = np.maximum(residual, floor := 1e-12 * squares + np.finfo(float).tiny)
        deviance = (samples - terms) * np.log(residual) + np.linalg.slogdet(information)[1]
        deviance -= np.log1p(-shared * sizes).sum()
        better = deviance < best
        best[better], coefficient[better] = deviance[better], fitted[0, better]
        variance[better] = covariance[0, 0] * residual[better] / (samples - terms)
        is_exact[better] = (residual == floor)[better]
    return np.array([coefficient, np.where(is_exact, np.nan, np.sqrt(variance))])
