"""Features as the columns that the search for effects scores. Matrices are samples x features; NaN is missing."""

import math
from dataclasses import dataclass

import numpy as np

from remir.methods.columns import normal_scores, unit_columns

GENOTYPE_VALUES = 3
LEAST_CARRIERS = 5  # of each of three genotypes, for dominance to be more than a few outliers
NEIGHBOURS = 8  # that are tried in turn for a missing value
LEAST_LINKAGE = 5.0  # standard errors of a neighbour's correlation, so that chance makes none
FEATURES_AT_ONCE = 500


@dataclass(frozen=True)
class Coding:
    """A column for each feature, in order, and then one for the dominance of each feature with three levels."""

    scores: np.ndarray
    feature: np.ndarray
    """Of each column."""
    is_dominance: np.ndarray
    informed: np.ndarray | None
    """Like `scores`: 1 for a value, and for a missing one the share that its prediction explains. None if none is."""


def feature_scores(x: np.ndarray) -> np.ndarray:
    """Centred normal scores. A column of up to three values, such as a genotype, is only standardised."""
    return _imputed(scores_with_gaps(np.asarray(x, dtype=float)))[0]


def scores_with_gaps(x: np.ndarray) -> np.ndarray:
    """As `feature_scores`, with missing values left as NaN."""
    scores, missing, few = standardised(x), np.isnan(x), distinct_values(x) <= GENOTYPE_VALUES
    complete = ~few & ~missing.any(axis=0)
    scores[:, complete] = normal_scores(x[:, complete])
    for k in np.flatnonzero(~few & ~complete):
        scores[~missing[:, k], k] = normal_scores(x[~missing[:, k], k, None])[:, 0]
    return scores - np.nanmean(scores, axis=0)


def code_features(x: np.ndarray) -> Coding:
    """Dominance is how far the middle level lies from the line through all three, so it adds to the additive score."""
    features, columns = list(range(x.shape[1])), []
    for k in np.flatnonzero(distinct_values(x) == GENOTYPE_VALUES):
        called = ~np.isnan(x[:, k])
        values, counts = np.unique(x[called, k], return_counts=True)
        if counts.min() >= LEAST_CARRIERS:
            middle = x[:, k] == values[1]
            features.append(int(k))
            columns.append(middle - np.polyval(np.polyfit(x[called, k], middle[called], 1), x[:, k]))
    dominance = standardised(np.reshape(columns, (-1, len(x))).T)
    additive, additive_informed = _imputed(scores_with_gaps(x))
    dominance, dominance_informed = _imputed(dominance)
    informed = np.hstack([additive_informed, dominance_informed])
    return Coding(
        scores=np.hstack([additive, dominance]),
        feature=np.array(features),
        is_dominance=np.arange(len(features)) >= x.shape[1],
        informed=None if informed.min() == 1 else informed,
    )


def distinct_values(x: np.ndarray) -> np.ndarray:
    return 1 + (np.diff(np.sort(x, axis=0), axis=0) > 0).sum(axis=0)


def standardised(x: np.ndarray) -> np.ndarray:
    spread = np.nanstd(x, axis=0)
    return (x - np.nanmean(x, axis=0)) / np.where(spread > 1e-12 * np.nanmax(np.abs(x), axis=0), spread, np.inf)


def _imputed(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A missing score is predicted from the most correlated column that the sample has, or else is the mean, 0.

    The mean alone would break up linked markers, whose product would then tell which samples have missing calls.
    The second result is `Coding.informed`.
    """
    called = ~np.isnan(scores)
    informed = called.astype(np.float32)
    incomplete = np.flatnonzero(~called.all(axis=0))
    if not len(incomplete):
        return scores, informed
    known = np.nan_to_num(scores)
    units, filled = unit_columns(known).astype(np.float32), known.copy()
    for some in np.array_split(incomplete, math.ceil(len(incomplete) / FEATURES_AT_ONCE)):
        closeness = np.abs(units[:, some].T @ units).round(4)
        for k, row in zip(some, closeness, strict=True):
            close = np.flatnonzero(row * np.sqrt(len(scores)) >= LEAST_LINKAGE)
            open_rows = ~called[:, k]
            for other in close[np.argsort(-row[close], kind="stable")[: NEIGHBOURS + 1]]:
                rows, both = open_rows & called[:, other], called[:, k] & called[:, other]
                if rows.any():
                    slope = known[both, k] @ known[both, other] / (known[both, other] @ known[both, other])
                    filled[rows, k], informed[rows, k] = slope * known[rows, other], min(slope**2, 1)
                    open_rows &= ~rows
    return filled - filled.mean(axis=0), informed
