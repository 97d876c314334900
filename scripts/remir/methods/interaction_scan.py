"""The largest scores among all main effects, or all pairs, for a phenotype and for draws under its null.

The products are never built. For one residual r their scores start from X' diag(r) X, which is worked out in tiles, in
single precision. What a product shares with the known terms and its own two main effects is the same for every draw,
and the costly part of that, the length that is left of it, is worked out once and kept.

Where only the extremes of a phenotype were genotyped, a marker's samples are noisier than the rest. So a score is
divided by the spread of the residuals among the samples that inform its term, if it exceeds that of all.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from remir.methods.columns import term_columns
from remir.methods.feature_coding import Coding
from remir.methods.null_models import Null
from remir.methods.progress import in_threads

Term = tuple[int, int]
"""Two columns i < j for their product, or one column twice for its main effect."""
Ranking = list[tuple[Term, float]]
"""Terms with their absolute scores, the best first."""

# Large enough for BLAS, and small enough for the processor's cache.
TILE_FIRSTS, TILE_SECONDS, DRAWS_AT_ONCE = 32, 512, 8
MOST_KEPT_PAIRS = 600_000_000  # at 4 bytes each; the lengths of further pairs are worked out for each pass
LEAST_LEFT = 1e-4  # of a squared length: single precision cannot tell less from a column that adds nothing


class Adjustments(NamedTuple):
    """For each product of a tile: its slopes on its two main effects, and 1 / the length that is left of it."""

    first: np.ndarray
    second: np.ndarray
    scale: np.ndarray


class MainScan:
    """Scores each column of x after removing the known terms. `informed` is as in `Coding`."""

    def __init__(self, x: np.ndarray, null: Null, informed: np.ndarray | None = None) -> None:
        self.null, self._mains = null, null.direction(x).T
        self._scale = 1.0 if informed is None else typed_scale(null, informed)
        self.terms = x.shape[1]

    def top(self, count: int) -> Ranking:
        scores = np.abs(self._mains @ self.null.residual) * self._scale
        return [((k, k), float(scores[k])) for k in _ranked(scores)[:count].tolist()]

    def direction(self, term: Term) -> np.ndarray:
        return self._mains[term[0]]

    def largest(self, residuals: np.ndarray, count: int) -> np.ndarray:
        """For each column of `residuals`, a row of its largest absolute scores, falling."""
        return np.sort(_highest(np.abs(residuals.T @ self._mains.T) * self._scale, count))[:, ::-1]


class PairScan:
    """Scores each product after removing the known terms and the product's own two main effects.

    Only the columns listed in `paired`, in rising order, take part. Two columns with the same `feature` make no pair.
    """

    def __init__(self, coding: Coding, null: Null, paired: np.ndarray, threads: int = 1) -> None:
        x, self._feature = coding.scores, coding.feature[paired]
        self.null, self._coding, self._paired, self._threads = null, coding, paired, threads
        self._informed = None if coding.informed is None else _single(coding.informed[:, paired].T)
        with_dominance = len(paired) - len(np.unique(self._feature))
        self.terms = math.comb(len(paired), 2) - with_dominance
        self._root = null.root / null.root.diagonal().max()  # which keeps every sum in single precision's range
        mains = null.direction(x[:, paired])
        self._columns, self._mains = _single(x[:, paired].T), _single(mains.T)
        self._by_own_main = self._columns * _single((self._root @ mains).T)
        self._known = _single((self._root @ null.basis).T)
        # A product's squared length is a sum over the pairs of samples that share a weight.
        weights = sparse.triu(self._root @ self._root, format="coo")
        self._weights = _single(weights.data * np.where(weights.row == weights.col, 1, 2))
        self._squares = np.ascontiguousarray(self._columns[:, weights.row] * self._columns[:, weights.col])
        self._gross = np.sqrt(self._columns**4 @ _single(self._root.diagonal() ** 2))
        self._scales: dict[tuple[int, int], np.ndarray] = {}

    def top(self, count: int) -> Ranking:
        """The best pairs are found in single precision, and then scored and ordered in double."""
        if not self.terms:
            return []
        rooted, main_scores = self._prepared(self.null.residual[:, None])

        def best_of(start: int) -> np.ndarray:
            scores = np.hstack([tile[0] for _, tile in self._scores(start, rooted, main_scores)])
            least = max(_highest(scores.reshape(1, -1), 2 * count).min(), 1e-30)
            i, j = np.nonzero(scores >= least)
            return np.column_stack([start + i, start + j, scores[i, j]])

        found = np.vstack([*in_threads(best_of, self._starts(), "Scanning pairs", self._threads)])
        found = found[np.sort(_ranked(found[:, 2])[: 2 * count])]
        pairs = self._paired[found[:, :2].astype(int)]
        scores = np.abs(self.null.residual @ pair_directions(self._coding.scores, self.null, pairs))
        if self._coding.informed is not None:
            scores *= typed_scale(self.null, term_columns(self._coding.informed, *pairs.T))
        return [((int(pairs[k, 0]), int(pairs[k, 1])), float(scores[k])) for k in _ranked(scores)[:count]]

    def direction(self, term: Term) -> np.ndarray:
        return pair_directions(self._coding.scores, self.null, np.array([term]))[:, 0]

    def largest(self, residuals: np.ndarray, count: int) -> np.ndarray:
        """For each column of `residuals`, a row of its largest absolute scores, falling."""
        rooted, main_scores = self._prepared(residuals)
        best = np.zeros((len(rooted), count), dtype=np.float32)

        def best_of(start: int) -> np.ndarray:
            # Threads read `best` at different times, but it only spares them scores that could not be kept.
            own, floor = np.zeros_like(best), best.min(axis=1)
            for first, tile in self._scores(start, rooted, main_scores):
                scores = tile.reshape(len(tile), -1)
                maxima = scores.max(axis=1)
                if len(rows := np.flatnonzero(maxima > floor[first : first + len(tile)])):
                    entrants = maxima[rows, None] if count == 1 else scores[rows]
                    own[first + rows] = _highest(np.hstack([own[first + rows], entrants]), count)
            return own

        for own in in_threads(best_of, self._starts(), f"Scanning {len(rooted)} permutations", self._threads):
            best = _highest(np.hstack([best, own]), count)
        return np.sort(best)[:, ::-1]

    def _starts(self) -> range:
        return range(0, len(self._columns) - 1, TILE_FIRSTS)

    def _prepared(self, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A row for each residual: times the root of the weights, and its score for each main effect."""
        return _single((self._root @ residuals).T), _single(residuals.T) @ self._mains.T

    def _scores(self, start: int, rooted: np.ndarray, main_scores: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Pairs of the TILE_FIRSTS columns from `start`: a draw's number, and a tile's scores for it and the next."""
        i = slice(start, start + TILE_FIRSTS)
        seconds = [slice(k, k + TILE_SECONDS) for k in range(start, len(self._columns), TILE_SECONDS)]
        adjustments = [self._adjustments(i, j) for j in seconds]
        for draw in range(0, len(rooted), DRAWS_AT_ONCE):
            some = slice(draw, draw + DRAWS_AT_ONCE)
            left = (rooted[some, None] * self._columns[i]).reshape(-1, rooted.shape[1])
            for j, (first, second, scale) in zip(seconds, adjustments, strict=True):
                scores = (left @ self._columns[j].T).reshape(-1, *scale.shape)
                scores -= first * main_scores[some, i, None]
                scores -= second * main_scores[some, None, j]
                scores *= scale
                yield draw, np.abs(scores, out=scores)

    def _adjustments(self, i: slice, j: slice) -> Adjustments:
        along_first = self._by_own_main[i] @ self._columns[j].T
        correlation = self._mains[i] @ self._mains[j].T
        # The second main counts only for its part outside the first, of which a duplicate has none.
        apart = 1 - correlation**2
        along_second = self._columns[i] @ self._by_own_main[j].T - correlation * along_first
        second = along_second / np.where(apart > LEAST_LEFT, apart, np.inf)
        scale = self._scales.get((i.start, j.start))
        if scale is None:
            scale = self._scale(i, j, in_own_mains=along_first**2 + second * along_second)
            if (len(self._scales) + 1) * TILE_FIRSTS * TILE_SECONDS <= MOST_KEPT_PAIRS:
                self._scales[i.start, j.start] = scale
        return Adjustments(along_first - correlation * second, second, scale)

    def _scale(self, i: slice, j: slice, in_own_mains: np.ndarray) -> np.ndarray:
        """It is 0 for what is no pair or adds nothing. `in_own_mains` is a part of each squared length."""
        firsts, seconds = self._columns[i], self._columns[j].T
        left = (self._squares[i] * self._weights) @ self._squares[j].T - in_own_mains
        along_known = (self._known[:, None] * firsts).reshape(-1, len(seconds)) @ seconds
        left -= (along_known**2).reshape(-1, *left.shape).sum(axis=0)
        is_pair = (self._paired[i, None] < self._paired[j]) & (self._feature[i, None] != self._feature[j])
        usable = is_pair & (left > LEAST_LEFT * self._gross[i, None] * self._gross[j])
        scale = 1 / np.sqrt(np.where(usable, left, np.inf))
        if self._informed is not None:
            own, others = self._informed[i], self._informed[j].T
            scale *= _shrinkage((own * _single(_relative_variance(self.null))) @ others, own @ others)
        return scale


def pair_directions(x: np.ndarray, null: Null, pairs: np.ndarray) -> np.ndarray:
    """What each product adds to the known terms and its own two main effects, at unit length."""
    i, j = pairs.T
    first, second, product = (null.direction(columns) for columns in (x[:, i], x[:, j], term_columns(x, i, j)))
    return _without(_without(product, first), _without(second, first))


def typed_scale(null: Null, informed: np.ndarray) -> np.ndarray:
    """For samples x terms: the factor on each term's score."""
    return _shrinkage(_relative_variance(null) @ informed, informed.sum(axis=0))


def _relative_variance(null: Null) -> np.ndarray:
    return null.residual**2 / max(np.mean(null.residual**2), 1e-12)


def _shrinkage(noise: np.ndarray, samples: np.ndarray) -> np.ndarray:
    return np.sqrt(samples / np.maximum(np.maximum(noise, samples), 1e-12))


def _without(columns: np.ndarray, units: np.ndarray) -> np.ndarray:
    left = columns - units * (units * columns).sum(axis=0)
    lengths = np.linalg.norm(left, axis=0)
    return left / np.where(lengths > 1e-6, lengths, np.inf)


def _single(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, dtype=np.float32)


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The `count` highest of each row, in no order."""
    return np.partition(scores, -count)[:, -count:] if scores.shape[1] > count else scores


def _ranked(scores: np.ndarray) -> np.ndarray:
    """Of duplicate features the first wins, whatever the rounding."""
    return np.argsort(-scores.round(8), kind="stable")
