"""The network projection of Zhou et al. (2007), and its products, without building the projected matrix.

Each column of a matrix M gives its weight to its rows in equal parts, and they give it back to their columns. That is
M W, or P M with P = M Dt^-1 M' Dm^-1, where Dt and Dm hold the sums of the columns and of the rows. With a `share`
below 1, P is mixed with the identity.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from remir.methods.mixed_matrix import MixedMatrix, distinct_columns
from remir.methods.network import incidence, reciprocal

# With this many rows for each vector, multiplying by the factors of P is faster than building it.
FACTORS_FROM = 6
# The Gram matrix has to be built before it is used, so its products must be this many times cheaper to pay.
REUSE_OF_GRAM = 2


def projection(matrix: sparse.csr_array | np.ndarray, share: float = 1) -> np.ndarray:
    """P (rows x rows) such that P M = share M W + (1 - share) M."""
    flow = MixedMatrix(matrix.astype(float)).gram(reciprocal(matrix.sum(axis=0)))
    return _mixed(flow * (share * reciprocal(matrix.sum(axis=1))), share)


class Projected:
    """The matrix `weight` P M, known by its products.

    Sister diseases have equal columns, and twins or little-known miRNAs have equal rows. Only one of each kind is
    multiplied. Such a column is scaled by the root of their number, which leaves M M' and P as they are.
    """

    def __init__(self, matrix: sparse.csr_array | np.ndarray, share: float, weight: float = 1) -> None:
        self._share, self._weight, matrix = share, weight, matrix.astype(float, copy=False)
        self.distinct_rows, self._row = distinct_columns(matrix.T)
        columns, self._column = distinct_columns(matrix)
        self._scale = np.sqrt(np.bincount(self._column))
        self._matrix = MixedMatrix(matrix[self.distinct_rows], columns, self._scale)
        self._members = incidence(self._row, np.arange(len(self._row)), (len(self.distinct_rows), len(self._row)))
        self._per_row = share * np.bincount(self._row) * reciprocal(matrix.sum(axis=1)[self.distinct_rows])
        self._per_column = reciprocal(matrix.sum(axis=0)[columns])

    def gram(self) -> np.ndarray:
        """The product with its own transpose."""
        return self._gram[self._row].take(self._row, axis=1)

    def gram_times(self, other: np.ndarray) -> np.ndarray:
        """By whichever takes the fewest multiplications: a matrix of rows, one of columns, or the factors."""
        (rows, columns), work = self._matrix.shape, self._matrix.work
        by_factors = 6 * work if self._share else 2 * work
        if rows**2 * REUSE_OF_GRAM < by_factors:
            product = self._gram @ (self._members @ other)
        elif columns**2 + 2 * work < by_factors:
            product = self._matrix.times(self._core @ self._matrix.transpose_times(self._members @ other))
        else:
            product = self._weight * self._matrix.times(self._matrix.transpose_times(self.gather(other)))
            if self._share:
                product = self._flow_times(self._per_row[:, None] * product) + (1 - self._share) * product
        return product[self._row]

    def gather(self, other: np.ndarray) -> np.ndarray:
        """`weight` P' `other`, summed over equal rows, in the order of `distinct_rows`."""
        summed = self._weight * (self._members @ other)
        if not self._share:
            return summed
        if len(summed) < FACTORS_FROM * summed.shape[1]:
            return self._projection.T @ summed
        return self._per_row[:, None] * self._flow_times(summed) + (1 - self._share) * summed

    def transpose_times(self, other: np.ndarray) -> np.ndarray:
        return (self._matrix.transpose_times(self.gather(other)) / self._scale[:, None])[self._column]

    @cached_property
    def _projection(self) -> np.ndarray:
        flow = self._matrix.gram(self._per_column)
        flow *= self._per_row
        return _mixed(flow, self._share)

    @cached_property
    def _gram(self) -> np.ndarray:
        """Of the distinct rows, in the cheaper order."""
        rows, columns = self._matrix.shape
        if not self._share:
            return self._weight**2 * self._matrix.gram()
        spread = self._weight * self._projection
        if columns > 2 * rows:
            return spread @ self._matrix.gram() @ spread.T
        transposed = self._matrix.transpose_times(np.ascontiguousarray(spread.T))
        return transposed.T @ transposed

    @cached_property
    def _core(self) -> np.ndarray:
        """C such that M C M' is the Gram matrix, which then takes two products with M in place of six."""
        weights = _mixed(self._per_column[:, None] * self._matrix.column_gram(self._per_row), self._share)
        return self._weight**2 * (weights @ weights.T)

    def _flow_times(self, other: np.ndarray) -> np.ndarray:
        return self._matrix.times(self._per_column[:, None] * self._matrix.transpose_times(other))


class Coordinates:
    """P M V + `offset`, for any change to a few rows of M.

    P is built from M as well. Such a change reaches it through few rows and columns, so P is never built again.
    """

    def __init__(self, matrix: np.ndarray, vectors: np.ndarray, share: float, offset: np.ndarray) -> None:
        self._matrix, self._vectors, self._share = matrix, vectors, share
        self._plain, self._row_sums = matrix @ vectors, matrix.sum(axis=1)
        self._unchanged = (1 - share) * self._plain + offset
        if share:
            # Each row gives its vector to its columns in equal parts, and each column hands on what it gathers.
            self._given = self._plain * (share * reciprocal(self._row_sums))[:, None]
            self._gathered = matrix.T @ self._given
            scaled = matrix * np.sqrt(reciprocal(matrix.sum(axis=0)))
            self._flow = scaled @ scaled.T
            self._unchanged += self._flow @ self._given

    def with_cells(self, rows: np.ndarray, columns: np.ndarray, after: np.ndarray) -> np.ndarray:
        """With `after` in place of that block of M."""
        change = after - self._matrix[np.ix_(rows, columns)]
        is_changed = change.any(axis=0)
        columns, change = columns[is_changed], change[:, is_changed]
        moved = change @ self._vectors[columns]
        result = self._unchanged.copy()
        result[rows] += (1 - self._share) * moved
        if self._share:
            per_row = self._share * reciprocal(self._row_sums[rows] + change.sum(axis=1))
            given = (self._plain[rows] + moved) * per_row[:, None]
            old = self._matrix[:, columns]
            # What each changed column hands to each row now, and how much more that is than before.
            handed = old.copy()
            handed[rows] += change
            handed *= reciprocal(handed.sum(axis=0))
            more = handed - old * reciprocal(old.sum(axis=0))
            extra, gathered = given - self._given[rows], self._gathered[columns]
            # The same sum, grouped so that the one large product runs over the fewer of rows and columns.
            if len(rows) < len(columns):
                weights = [more, self._flow[rows].T + more @ old[rows].T, handed @ change.T]
                vectors = [gathered, extra, given]
            else:
                weights = [more, self._flow[rows].T, handed]
                vectors = [gathered + old[rows].T @ extra, extra, change.T @ given]
            result += np.hstack(weights) @ np.vstack(vectors)
        return result


def _mixed(flow: np.ndarray, share: float) -> np.ndarray:
    """Add the share that stays where it is, in place."""
    flow[np.diag_indices_from(flow)] += 1 - share
    return flow
