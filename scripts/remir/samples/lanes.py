"""Columns of counts that differ by counting noise alone, and so are lanes of one library and not replicates."""

import numpy as np
import pandas as pd

MOST_FEATURES = 1_000  # the most abundant, where counting noise is least and biology shows best
LEAST_FEATURES = 30
LEAST_READS = 20  # of a feature in two columns together, for its difference to be about normal
LANE_VARIATION = 0.014
"""The coefficient of variation beyond counting noise that lanes may have. The closest cultures have 0.02."""
REPLICATE_VARIATION = 0.1
"""Columns are taken for lanes only if they have enough reads to rule this out."""
NEIGHBOURS = 8  # of each column that are examined; lanes join through each other
_VARIATIONS = np.array([0, 0.005, 0.01, LANE_VARIATION, 0.02, 0.03, 0.04, 0.05, 0.07, REPLICATE_VARIATION, 0.2, 0.4])
_TAILS, _T_SCALE = 10, 0.85  # a t with these degrees of freedom fits normal values best at this squared scale
# Lanes must fit within the first of the best log likelihood, and better by the second than replicates do.
_DOUBT, _PROOF = 1.5, 8
_COPY = 0.05  # a median squared difference, where counting noise gives 0.45
_ROWS_AT_ONCE = 500


def find_libraries(counts: np.ndarray, within: np.ndarray) -> np.ndarray:
    """For each column of features x samples, the first column of its library. Only those alike in `within` can join."""
    library = np.arange(counts.shape[1])
    abundant = np.argsort(-np.nan_to_num(counts.sum(axis=1)), kind="stable")[:MOST_FEATURES]
    top = np.maximum(np.nan_to_num(counts[abundant].T.astype(float)), 0)
    for members in pd.Series(library).groupby(within).indices.values():
        for first, second in members[_candidates(top[members])] if len(members) > 1 else []:
            if library[first] != library[second] and are_lanes(top[first], top[second]):
                low, high = sorted((library[first], library[second]))
                library[library == high] = low
    return library


def _candidates(top: np.ndarray) -> np.ndarray:
    """Pairs of rows that are near enough to be worth the test. Square roots make counting noise the same everywhere."""
    totals = np.maximum(top.sum(axis=1), 1)
    roots = np.sqrt(top / totals[:, None])
    pairs, most = [], min(NEIGHBOURS, len(top) - 1)
    for start in range(0, len(top), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(top)))
        by_counting = top.shape[1] / 4 * (1 / totals[rows, None] + 1 / totals)
        # The squared distance of each pair, over twice what counting noise gives plus what replicates add.
        ratio = (2 - 2 * roots[rows] @ roots.T) / (2 * by_counting + REPLICATE_VARIATION**2 / 2)
        ratio[rows - start, rows] = np.inf
        nearest = np.argpartition(ratio, most - 1, axis=1)[:, :most]
        row, place = np.nonzero(np.take_along_axis(ratio, nearest, axis=1) < 1)
        pairs.append(np.column_stack([rows[row], nearest[row, place]]))
    return np.unique(np.sort(np.vstack(pairs), axis=1), axis=0)


def are_lanes(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether each feature's reads fall into the two columns as by the toss of one coin."""
    used = first + second >= LEAST_READS
    if used.sum() < LEAST_FEATURES:
        return False
    first, total = first[used], (first + second)[used]
    share = float(np.median(first / total))
    if not 0 < share < 1:
        return False
    variance = total * share * (1 - share)
    squares = (first - total * share) ** 2 / variance
    # A copy of a column has no noise at all. It is a duplicate, and summing it would invent reads.
    if np.median(squares) < _COPY:
        return False
    # A t likelihood, so that a few features with a lane's bias do not decide.
    spreads = 1 + 2 * _VARIATIONS[:, None] ** 2 * variance
    fit = -(np.log(spreads) + (_TAILS + 1) * np.log1p(squares / spreads / _T_SCALE / _TAILS)).sum(axis=1) / 2
    as_lanes = fit[_VARIATIONS <= LANE_VARIATION].max()
    return bool(as_lanes > fit.max() - _DOUBT and as_lanes > fit[_VARIATIONS >= REPLICATE_VARIATION].max() + _PROOF)
