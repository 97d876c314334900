"""ROC curves, their area, average precision, and bootstrap intervals. Tied scores share one threshold."""

import numpy as np

RESAMPLES = 2000


def roc_curve(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates at each threshold, from (0, 0) to (1, 1). Both classes must occur."""
    false, true = _counts_of_both(labels, scores)
    return false / false[-1], true / true[-1]


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive outscores a negative, ties counting half.

    Parameters
    ----------
    labels
        True or 1 for a positive. Both classes must occur.
    scores
        As many numbers; higher means likelier.

    Examples
    --------
    >>> auc(np.array([True, False, False]), np.array([2, 2, 1]))
    0.75
    """
    false, true = _counts_of_both(labels, scores)
    # In whole numbers, so that an AUC of exactly 0.8 is not above 0.8 on some processors.
    return float(np.diff(false) @ (true[1:] + true[:-1]) / (2 * false[-1] * true[-1]))


def average_precision(labels: np.ndarray, scores: np.ndarray) -> float:
    """The mean, over positives, of the precision at each one's threshold."""
    false, true = _counts(labels, scores)
    return float(np.diff(true) @ (true[1:] / (true[1:] + false[1:])) / true[-1])


def bootstrap_interval(values: np.ndarray, *, seed: int) -> tuple[float, float]:
    """The 95% percentile interval of the mean of `values`."""
    means = np.random.default_rng(seed).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)


def _counts_of_both(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    false, true = _counts(labels, scores)
    if not false[-1]:
        raise ValueError("labels must hold a negative")
    return false, true


def _counts(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The false and true positives at or above each distinct score, after a first 0."""
    labels, scores = np.asarray(labels), np.asarray(scores)
    if labels.ndim != 1 or labels.shape != scores.shape:
        raise ValueError(f"labels {labels.shape} and scores {scores.shape} must be vectors of one length")
    if not labels.any():
        raise ValueError("labels must hold a positive")
    order = np.argsort(scores)[::-1]
    ranked = scores[order]
    # NumPy sorts NaN above all numbers.
    if np.isnan(ranked[0]):
        raise ValueError("scores must not hold NaN")
    called = np.flatnonzero(np.concatenate([[True], ranked[1:] != ranked[:-1], [True]]))
    true = np.concatenate([[0], np.cumsum(labels[order])])[called]
    return called - true, true
