"""Samples as vectors that can be compared, whatever the scale of their values."""

import math

import numpy as np

from remir.methods.count_scaling import size_factors

MOST_FEATURES = 2_000  # enough to compare samples, and quick for any matrix
LEAST_MEAN_COUNT = 10  # below it a feature shows depth more than biology
ENOUGH_FEATURES = 20
AMOUNTS = ("counts", "intensities")


def profiles(values: np.ndarray, scale: str) -> np.ndarray:
    """Samples x features, from features x samples: logs of the well-measured features, evenly thinned if they are many.

    They are not chosen by variance, since one odd sample or one swap would then choose them.
    """
    means = values.mean(axis=1)
    usable = np.isfinite(means)
    if usable.sum() < ENOUGH_FEATURES:
        values = np.nan_to_num(np.where(np.isnan(values), _known_means(values)[:, None], values))
        means, usable = values.mean(axis=1), np.ones(len(values), dtype=bool)
    usable &= values.max(axis=1) > values.min(axis=1)
    well = usable
    if scale in AMOUNTS:
        well = usable & (np.count_nonzero(values > 0, axis=1) >= values.shape[1] / 2)
    if scale == "counts":
        well = well & (means >= LEAST_MEAN_COUNT)
    rows = np.flatnonzero(well if well.sum() >= ENOUGH_FEATURES else usable)
    # Thinning in order of abundance keeps the choice the same however the file is sorted.
    rows = rows[np.argsort(-means[rows], kind="stable")]
    if scale not in ("counts", "genotypes") and len(rows) > 2 * MOST_FEATURES:
        rows = rows[: len(rows) // 2]  # the lower half of an array is background
    step = max(1, math.ceil(len(rows) / MOST_FEATURES))
    chosen = np.array(values[rows[::step]].T, dtype=float)
    if not chosen.size:
        return chosen
    if scale == "counts":
        counted = chosen.any(axis=1)
        chosen[counted] /= size_factors(chosen[counted])[:, None]
        return np.log2(chosen + 1)
    if scale == "intensities" and (chosen > 0).any():
        return np.log2(np.maximum(chosen, 0) + np.quantile(chosen[chosen > 0], 0.01))
    return chosen


def _known_means(values: np.ndarray) -> np.ndarray:
    return np.nansum(values, axis=1) / np.maximum((~np.isnan(values)).sum(axis=1), 1)


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Rows whose products with each other are their correlations."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(lengths > 1e-9, lengths, np.inf)


def standardise(columns: np.ndarray) -> np.ndarray:
    """Each feature with a mean of 0 and a spread of 1, or 0 throughout if it is constant."""
    return unit_rows(columns.T).T * np.sqrt(len(columns))
