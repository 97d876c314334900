"""Missing values in a matrix, for methods that need none."""

from dataclasses import replace

import numpy as np

from remir.errors import InputError
from remir.samples.measured import Measured
from remir.samples.scale import require_values

# Missing values are taken for "not detected" only if so many features have some, and nearly all of those lie below
# the median feature that has none. By chance half would.
LEAST_GAPPED, LEAST_FAINT = 20, 0.9
MOST_ZEROS = 0.01  # for each gap


def without_missing(measured: Measured, detected: float = 0.8) -> Measured:
    """Leaves out the features that have a value in no more than the share `detected` of the samples.

    In the rest, a missing value becomes the least one if the gaps plainly mark what was not detected. Any other gap is
    refused.
    """
    missing = np.isnan(measured.values.to_numpy())
    if not missing.any():
        return measured
    require_values(measured)
    samples = missing.shape[1]
    rare = samples - missing.sum(axis=1) <= min(np.floor(detected * samples), samples - 1)
    is_not_detected = _gaps_are_faint(measured.values.to_numpy())
    measured = measured.without(rare, "feature", f"with a value in no more than {detected:.0%} of the samples")
    values, missing = measured.values, missing[~rare]
    if not missing.any():
        return measured
    if not is_not_detected:
        row, column = np.argwhere(missing)[0]
        raise InputError(
            f"{measured.path}: the value of {values.index[row]!r} in the sample {values.columns[column]!r} is missing. "
            f"Fill in or remove the {missing.sum():,} missing values."
        )
    least = 0 if measured.scale == "counts" else values.min(axis=None)
    return replace(measured, values=values.fillna(least)).noting(
        f"Values are missing only in faint features of {measured.path.name}, so they were taken for "
        f"'not detected': {missing.sum():,} were set to the least value, {least:.3g}."
    )


def _gaps_are_faint(values: np.ndarray) -> bool:
    """As in Xena's miRNA tables, which write NA and never zero. A table that has zeros means something else by NA."""
    missing = np.isnan(values)
    complete, gapped = ~missing.any(axis=1), missing.any(axis=1) & ~missing.all(axis=1)
    if gapped.sum() < LEAST_GAPPED or not complete.any() or (values == 0).sum() > MOST_ZEROS * missing.sum():
        return False
    return bool(np.mean(np.nanmedian(values[gapped], axis=1) < np.median(values[complete])) >= LEAST_FAINT)
