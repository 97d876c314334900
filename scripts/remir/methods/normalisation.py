"""Counts and intensities (genes x samples) on a common log2 scale."""

import numpy as np

LEAST_READS = 10
# A table with a zero in a smaller share of its rows has been filtered already, and tells little about one read.
FILTERED_ZEROS = 0.02
GENES_PER_WINDOW = 1000
LOG2_FACTORS = {"log2": 1.0, "ln": 1 / np.log(2), "log10": np.log2(10)}


def guess_scale(values: np.ndarray) -> str:
    """`counts` for whole numbers, `log2` if no value reaches 50, and otherwise `intensities`."""
    if values.min() >= 0 and (values == np.rint(values)).all():
        return "counts"
    return "log2" if np.abs(values).max() < 50 else "intensities"


def normalise(values: np.ndarray, scale: str, least_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """A mask of the rows that are expressed in at least `least_samples`, and their normalised log2 values.

    No step looks at the samples' groups, so none can bias a test between them.
    """
    kept = np.ptp(values, axis=1) > 0
    if scale in LOG2_FACTORS:
        return kept, remove_trend(values[kept] * LOG2_FACTORS[scale])
    if scale == "intensities" and values.min() > 0:
        return kept, remove_trend(np.log2(values[kept]))
    reads = np.maximum(values, 0)
    if scale != "counts":
        reads = reads / _one_read(reads)
    reads = reads / size_factors(reads)
    if scale == "counts" or (reads[kept] == 0).any(axis=1).sum() > FILTERED_ZEROS * kept.sum():
        kept &= (reads >= LEAST_READS).sum(axis=1) >= least_samples
    return kept, remove_trend(np.log2(reads[kept] + 0.5))


def size_factors(reads: np.ndarray) -> np.ndarray:
    """Each sample's depth: its median ratio to the mean sample over the better expressed half of the genes."""
    typical = (reads / reads.sum(axis=0)).mean(axis=1)
    upper = typical >= np.median(typical[typical > 0])
    factors = np.median((reads[upper] + 0.5) / typical[upper, None], axis=0)
    return factors / np.exp(np.log(factors).mean())


def remove_trend(logs: np.ndarray) -> np.ndarray:
    """Subtracts each sample's running median difference from the mean sample, as a function of expression.

    Dye bias, background and depth all depend on expression. Unlike quantile normalisation, a median leaves alone the
    genes at either end that do change.
    """
    if not len(logs):
        return logs
    level = logs.mean(axis=1)
    windows = np.array_split(np.argsort(level, kind="stable"), np.clip(len(logs) // GENES_PER_WINDOW, 1, 30))
    centres = [np.median(level[window]) for window in windows]
    shifts = np.array([np.median(logs[window] - level[window, None], axis=0) for window in windows])
    place = np.interp(level, centres, np.arange(len(centres)))
    return logs - np.maximum(1 - np.abs(place[:, None] - np.arange(len(centres))), 0) @ shifts


def _one_read(values: np.ndarray) -> float:
    """What one read is worth in TPM-like or background-subtracted data: the worth that explains the number of zeros.

    A value whose mean is m reads is zero with the chance exp(-m).
    """
    detected = values[values.any(axis=1)]
    means, zeros = detected.mean(axis=1), max(np.count_nonzero(detected == 0), 1e-3) / values.shape[1]
    low, high = np.log(means.min() / 100), np.log(means.max() * values.shape[1])
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if np.exp(-means / np.exp(middle)).sum() < zeros else (low, middle)
    return float(np.exp(low))
