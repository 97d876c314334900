"""The supervised tests that unsupervised feature extraction is compared with. Data are genes x samples.

SAM is Tusher, Tibshirani and Chu 2001, PNAS 98:5116.
"""

import numpy as np
from scipy.special import fdtrc, stdtr

FUDGE_GROUPS = 100


def welch_p(values: np.ndarray, treated: np.ndarray) -> np.ndarray:
    """Two-sided P-values of Welch's t test."""
    groups = values[:, treated], values[:, ~treated]
    errors = [group.var(axis=1, ddof=1) / group.shape[1] for group in groups]
    total = errors[0] + errors[1]
    freedom = total**2 / sum(error**2 / (group.shape[1] - 1) for error, group in zip(errors, groups, strict=True))
    return 2 * stdtr(freedom, -np.abs(groups[0].mean(axis=1) - groups[1].mean(axis=1)) / np.sqrt(total))


def sam_p(values: np.ndarray, treated: np.ndarray, rng: np.random.Generator, permutations: int = 100) -> np.ndarray:
    """Two-class SAM with unequal variances: P-values against the permuted statistics of all genes, pooled."""
    labels = np.column_stack([treated, relabellings(treated, permutations, rng).T])
    values = values - values.mean(axis=1, keepdims=True)
    size, others = treated.sum(), (~treated).sum()
    # Rows are centred, so the other group's sum is minus this one's.
    sums, squares = values @ labels, np.square(values) @ labels
    other_squares = np.square(values).sum(axis=1, keepdims=True) - squares
    variance = (squares - sums**2 / size) / (size * (size - 1))
    variance += (other_squares - sums**2 / others) / (others * (others - 1))
    difference, error = sums * (1 / size + 1 / others), np.sqrt(np.maximum(variance, 0))

    scores = np.abs(difference) / (error + fudge_factor(difference[:, 0], error[:, 0]))
    null = np.sort(scores[:, 1:], axis=None)
    # A permutation that is the true labelling gives ties, which rounding must not decide: each counts as half.
    below, not_above = (np.searchsorted(null, scores[:, 0] * (1 + margin)) for margin in (-1e-9, 1e-9))
    return (null.size - (below + not_above) / 2) / null.size


def relabellings(treated: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` distinct random orders of the labels, as rows."""
    draws = rng.permuted(np.tile(treated, (10 * count, 1)), axis=1)
    return np.array(list({row.tobytes(): row for row in draws}.values())[:count])


def anova_p(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """P-values of the one-way analysis of variance; 1 for a constant gene."""
    between, within = _mean_squares(values, classes)
    count = len(np.unique(classes))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nan_to_num(fdtrc(count - 1, len(classes) - count, between / within), nan=1)


def sam_f(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """SAM's statistic for several classes: the F ratio with the fudge factor added to its denominator."""
    between, within = _mean_squares(values, classes)
    return between / np.maximum(within + fudge_factor(between, within), np.finfo(float).tiny ** 0.5)


def fudge_factor(effect: np.ndarray, spread: np.ndarray) -> float:
    """The percentile of `spread` that, added to it, makes the scatter of effect / spread depend least on it."""
    order = np.argsort(spread, kind="stable")
    order = order[spread[order] > 0]
    groups = min(FUDGE_GROUPS, len(order) // 10)
    if groups < 2:
        return 0.0
    size = len(order) // groups
    windows = order[np.linspace(0, len(order) - size, groups).astype(int)[:, None] + np.arange(size)]
    candidates = np.append(0, np.quantile(spread[order], np.linspace(0.05, 1, 20)))
    scores = effect[windows] / (spread[windows] + candidates[:, None, None])
    scatter = np.median(np.abs(scores - np.median(scores, axis=2, keepdims=True)), axis=2)
    return float(candidates[np.argmin(scatter.std(axis=1) / scatter.mean(axis=1))])


def _mean_squares(values: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    members = classes[:, None] == np.unique(classes)
    fitted = (values @ members / members.sum(axis=0)) @ members.T
    between = np.square(fitted - values.mean(axis=1, keepdims=True)).sum(axis=1) / (members.shape[1] - 1)
    return between, np.square(values - fitted).sum(axis=1) / (len(classes) - members.shape[1])
