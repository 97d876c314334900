"""The largest score among all main effects, or all pairs, for a phenotype and for its permutations.

Pairs are scanned one feature at a time, so memory grows with the features and not with their pairs.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np

from remir.methods.null_models import Null, outside, unit_columns
from remir.methods.progress import in_threads

Term = tuple[int, int]
"""Two features i < j for their product, or one feature twice for its main effect."""


class MainScan:
    def __init__(self, x: np.ndarray, null: Null) -> None:
        weighted = x * null.root_weight[:, None]
        self.null = null
        self.mains = np.ascontiguousarray(
            unit_columns(outside(null.basis, weighted), np.linalg.norm(weighted, axis=0)).T
        )

    def top(self, count: int = 1) -> list[tuple[Term, float]]:
        """The terms with the largest absolute scores, with those scores, the best first."""
        scores = np.abs(self.mains @ self.null.residual)
        return [((k, k), float(scores[k])) for k in _largest(scores, count)]

    def maxima(self, residuals: np.ndarray) -> np.ndarray:
        """The largest absolute score for each column of `residuals`."""
        return np.abs(self.mains @ residuals).max(axis=0)


class PairScan:
    """Scores each product after removing the known terms and the product's own two main effects."""

    def __init__(self, x: np.ndarray, null: Null, threads: int = 1) -> None:
        self.null, self._threads, self._mains = null, threads, MainScan(x, null).mains
        self._features = np.ascontiguousarray(x.T)
        self._squares, self._by_own_main = self._features**2, self._features * self._mains
        self._single = self._features.astype(np.float32), self._mains.astype(np.float32)

    def top(self, count: int = 1) -> list[tuple[Term, float]]:
        residual = self.null.residual
        main_scores = self._mains @ residual

        def best_partners(i: int) -> list[tuple[Term, float]]:
            weighted, first, second, scale = self._adjustments(i)
            products = self._features[i + 1 :] @ (weighted * residual)
            scores = np.abs(products - first * main_scores[i] - second * main_scores[i + 1 :]) * scale
            return [((i, i + 1 + k), float(scores[k])) for k in _largest(scores, count)]

        pairs = list(chain.from_iterable(self._each_feature(best_partners, "Scanning pairs")))
        return [pairs[k] for k in _largest(np.array([score for _, score in pairs]), count)]

    def maxima(self, residuals: np.ndarray) -> np.ndarray:
        (features, mains), residuals = self._single, np.ascontiguousarray(residuals, dtype=np.float32)

        def row_maxima(i: int) -> np.ndarray:
            weighted, first, second, scale = (part.astype(np.float32) for part in self._adjustments(i))
            block = features[i + 1 :] * weighted
            block -= first[:, None] * mains[i]
            block -= second[:, None] * mains[i + 1 :]
            block *= scale[:, None]
            scores = block @ residuals
            return np.maximum(scores.max(axis=0), -scores.min(axis=0))

        return reduce(np.maximum, self._each_feature(row_maxima, f"Scanning {residuals.shape[1]} permutations"))

    def _adjustments(self, i: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Weighted feature i; and for each j > i, the product's slopes on both mains, and 1 / the length left."""
        weighted, later = self._features[i] * self.null.root_weight, slice(i + 1, None)
        along = self._features[later] @ (np.column_stack([self._mains[i], self.null.basis]) * weighted[:, None])
        correlation = self._mains[later] @ self._mains[i]
        # The second main counts only for its part outside the first, of which a duplicate has none.
        apart = 1 - correlation**2
        along_second = self._by_own_main[later] @ weighted - correlation * along[:, 0]
        second = along_second / np.where(apart > 1e-8, apart, np.inf)
        whole = self._squares[later] @ weighted**2
        left = whole - np.einsum("jk,jk->j", along, along) - second * along_second
        scale = 1 / np.sqrt(np.where(left > 1e-6 * whole, left, np.inf))
        return weighted, along[:, 0] - correlation * second, second, scale

    def _each_feature(self, work: Callable[[int], Any], label: str) -> Iterator[Any]:
        return in_threads(work, range(len(self._features) - 1), label, self._threads)


def _largest(scores: np.ndarray, count: int) -> list[int]:
    """Of duplicate features the first wins, whatever the rounding."""
    return np.argsort(-scores.round(9), kind="stable")[:count].tolist()
