"""What a matrix holds, for `values: auto`. Raw counts must be scaled, or depth looks like an effect."""

from pathlib import Path

import numpy as np

from remir.errors import InputError
from remir.methods.columns import unit_columns

MANY_FEATURES = 50  # for their total to measure sequencing depth
# Of the values above zero. Most of RSEM's and miRDeep2's estimated counts are whole, and few normalised values are.
LEAST_WHOLE = 0.2


def are_logged_counts(matrix: np.ndarray) -> bool:
    """Whether the values are log2(count + 1), as UCSC Xena has them: then the smallest come from whole numbers."""
    if not matrix.size or matrix.min() < 0 or matrix.max() > 40 or not (matrix % 1).any():
        return False
    small = np.exp2(np.unique(matrix[matrix < 7]))
    return len(small) >= 10 and bool(np.abs(small - small.round()).mean() < 0.1)


def kind_of_values(matrix: np.ndarray, path: Path) -> str:
    """Zero means "not detected" only in abundances: not in centred data, proportions or genotypes from 0 to 2."""
    if not matrix.size or matrix.min() < 0 or matrix.max() <= 2:
        return "other"
    is_whole = matrix[matrix > 0] % 1 == 0
    if is_whole.all() and matrix.max() <= 10:
        return "other"
    varying = matrix[np.ptp(matrix, axis=1) > 0]
    could_be_counts = is_whole.all() or (is_whole.mean() >= LEAST_WHOLE and matrix.max() >= 50)
    if not could_be_counts or not _rise_with_their_total(varying, matrix.sum(axis=0)):
        return "expression"
    if len(varying) < MANY_FEATURES:
        raise InputError(
            f"{path} has whole numbers that rise and fall together. Among so few features that may be sequencing "
            "depth or biology. Set `values: counts` to scale each sample to its total, or `values: expression` if "
            "they are normalised already."
        )
    return "counts"


def _rise_with_their_total(varying: np.ndarray, totals: np.ndarray) -> bool:
    """Whole numbers may already be normalised. This is how raw counts give themselves away."""
    if len(varying) < 2 or np.ptp(np.log1p(totals)) < 0.05:
        return False
    # In a small panel a feature is much of the total, so it is compared with the rest.
    others = totals - varying if len(varying) < MANY_FEATURES else totals[None]
    logs = (np.log1p(values).T for values in (varying, others))
    own, rest = (unit_columns(columns - columns.mean(axis=0)) for columns in logs)
    return bool(np.median((own * rest).sum(axis=0)) > 0.15)
