"""Counts and intensities (genes x samples) on a common log2 scale."""

import numpy as np

from remir.methods.count_scaling import size_factors

LEAST_READS = 10
# A table with a zero in a smaller share of its rows has been filtered already, and tells little about one read.
FILTERED_ZEROS = 0.02
GENES_PER_WINDOW, MOST_WINDOWS = 1000, 30
LOG2_FACTORS = {"log2": 1.0, "ln": 1 / np.log(2), "log10": np.log2(10)}


def expressed_logs(values: np.ndarray, scale: str, least_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """A mask of the rows that are expressed in at least `least_samples`, and their normalised log2 values.

    No step looks at the samples' groups, so none can bias a test between them.
    """
    varies = np.ptp(values, axis=1) > 0
    if scale in LOG2_FACTORS:
        logs = values * LOG2_FACTORS[scale]
        # A sample's least value is the logarithm of whatever was added to a zero.
        linear = np.exp2(logs - logs.max())
        kept = varies & _as_reads(linear - linear.min(axis=0), least_samples)[0]
        return kept, remove_trend(logs[kept])
    if scale == "intensities" and values.min() > 0:
        return varies, remove_trend(np.log2(values[varies]))
    expressed, reads = _as_reads(np.maximum(values, 0), least_samples, are_counts=scale == "counts")
    return varies & expressed, remove_trend(np.log2(reads[varies & expressed] + 0.5))


def _as_reads(values: np.ndarray, least_samples: int, *, are_counts: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are expressed, and the values as reads at a common depth."""
    reads = values if are_counts else values / _one_read(values)
    reads = reads / size_factors(reads.T)
    # One zero in each sample is only its least value.
    with_zeros = np.count_nonzero(~values.all(axis=1)) - values.shape[1]
    is_filtered = not are_counts and with_zeros <= FILTERED_ZEROS * len(values)
    return is_filtered | ((reads >= LEAST_READS).sum(axis=1) >= least_samples), reads


def remove_trend(logs: np.ndarray) -> np.ndarray:
    """Subtracts each sample's running median difference from the mean sample, as a function of expression.

    Dye bias, background and depth all depend on expression. Unlike quantile normalisation, a median leaves alone the
    genes at either end that do change.
    """
    if not len(logs):
        return logs
    level = logs.mean(axis=1)
    windows = np.array_split(np.argsort(level, kind="stable"), np.clip(len(logs) // GENES_PER_WINDOW, 1, MOST_WINDOWS))
    centres = [np.median(level[window]) for window in windows]
    shifts = np.array([np.median(logs[window] - level[window, None], axis=0) for window in windows])
    # Each gene's shift lies on the straight line between those of the two nearest windows.
    place = np.interp(level, centres, np.arange(len(centres)))
    return logs - np.maximum(1 - np.abs(place[:, None] - np.arange(len(centres))), 0) @ shifts


def _one_read(values: np.ndarray) -> float:
    """What one read is worth in TPM-like or background-subtracted data: the worth that explains the number of zeros.

    A value whose mean is m reads is zero with the chance exp(-m).
    """
    # Imported here because counts, the usual input, never need it.
    from scipy.optimize import brentq

    detected = values[values.any(axis=1)]
    means, zeros = detected.mean(axis=1), max(np.count_nonzero(detected == 0), 1e-3) / values.shape[1]
    low, high = np.log(means.min() / 100), np.log(means.max() * values.shape[1])

    def excess_zeros(log_worth: float) -> float:
        return np.exp(-means / np.exp(log_worth)).sum() - zeros

    return float(np.exp(high if excess_zeros(high) < 0 else brentq(excess_zeros, low, high)))
