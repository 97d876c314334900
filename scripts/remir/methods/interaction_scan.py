"""The largest score among all main effects, or all pairs, for a phenotype and for its permutations.

Pairs are scanned in tiles, so memory grows with the features and not with their pairs.
"""

from functools import reduce
from itertools import chain

import numpy as np

from remir.methods.columns import outside, unit_columns
from remir.methods.null_models import Null
from remir.methods.progress import in_threads

Term = tuple[int, int]
"""Two features i < j for their product, or one feature twice for its main effect."""
Tile = tuple[slice, slice]
"""The pairs of a few first features with some later ones."""

# Large enough for BLAS, and small enough for the processor's cache.
TILE_FIRSTS, TILE_PAIRS, PERMUTATIONS_AT_ONCE = 8, 1024, 600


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

        def best_of(tile: Tile) -> list[tuple[Term, float]]:
            (i, j), (weighted, first, second, scale) = tile, self._adjustments(tile)
            products = weighted * residual @ self._features[j].T
            scores = np.abs(products - first * main_scores[i, None] - second * main_scores[j]) * scale
            places = np.argwhere(_is_pair(tile))[_largest(scores[_is_pair(tile)], count)].tolist()
            return [((i.start + row, j.start + column), float(scores[row, column])) for row, column in places]

        # In the order of the features, which settles ties.
        pairs = sorted(chain.from_iterable(in_threads(best_of, self._tiles(), "Scanning pairs", 1)))
        return [pairs[k] for k in _largest(np.array([score for _, score in pairs]), count)]

    def maxima(self, residuals: np.ndarray) -> np.ndarray:
        features, mains = self._single
        batches = np.array_split(residuals, -(-residuals.shape[1] // PERMUTATIONS_AT_ONCE), axis=1)
        batches = [np.ascontiguousarray(batch, dtype=np.float32) for batch in batches]

        def maxima_of(tile: Tile) -> np.ndarray:
            i, j = tile
            weighted, first, second, scale = (part.astype(np.float32) for part in self._adjustments(tile))
            columns = weighted[:, None] * features[j]
            columns -= first[..., None] * mains[i, None]
            columns -= second[..., None] * mains[j]
            columns *= scale[..., None]
            scores = (columns.reshape(-1, len(residuals)) @ batch for batch in batches)
            return np.concatenate([np.maximum(some.max(axis=0), -some.min(axis=0)) for some in scores])

        label = f"Scanning {residuals.shape[1]} permutations"
        return reduce(np.maximum, in_threads(maxima_of, self._tiles(), label, self._threads))

    def _adjustments(self, tile: Tile) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The weighted first features; and for each product, its slopes on both mains, and 1 / the length left."""
        i, j = tile
        weighted = self._features[i] * self.null.root_weight
        along_first = weighted * self._mains[i] @ self._features[j].T
        along_known = (weighted[:, None] * self.null.basis.T).reshape(-1, weighted.shape[1]) @ self._features[j].T
        correlation = self._mains[i] @ self._mains[j].T
        # The second main counts only for its part outside the first, of which a duplicate has none.
        apart = 1 - correlation**2
        along_second = weighted @ self._by_own_main[j].T - correlation * along_first
        second = along_second / np.where(apart > 1e-8, apart, np.inf)
        whole = weighted**2 @ self._squares[j].T
        known = (along_known**2).reshape(len(weighted), -1, whole.shape[1]).sum(axis=1)
        left = whole - along_first**2 - known - second * along_second
        scale = 1 / np.sqrt(np.where((left > 1e-6 * whole) & _is_pair(tile), left, np.inf))
        return weighted, along_first - correlation * second, second, scale

    def _tiles(self) -> list[Tile]:
        features, width = len(self._features), TILE_PAIRS // TILE_FIRSTS
        return [
            (slice(i, min(i + TILE_FIRSTS, features)), slice(j, min(j + width, features)))
            for i in range(0, features - 1, TILE_FIRSTS)
            for j in range(i + 1, features, width)
        ]


def _is_pair(tile: Tile) -> np.ndarray:
    """Where i < j: a tile at the diagonal holds other products too."""
    i, j = (np.arange(side.start, side.stop) for side in tile)
    return i[:, None] < j


def _largest(scores: np.ndarray, count: int) -> list[int]:
    """Of duplicate features the first wins, whatever the rounding."""
    return np.argsort(-scores.round(9), kind="stable")[:count].tolist()
