"""Products of a matrix that has a few crowded columns and many nearly empty ones, as tables of links do."""

import numpy as np
from scipy import sparse

from remir.methods.network import rows_of

# Above this share of filled cells, BLAS multiplies a column faster than sparse code does.
CROWDED = 1 / 16


class MixedMatrix:
    """A matrix M whose crowded columns are kept in `dense` and whose other columns are kept in `rest`.

    It may be of some `columns` of the given matrix, each times its `scale`.
    """

    def __init__(
        self, matrix: sparse.csr_array | np.ndarray, columns: np.ndarray | None = None, scale: np.ndarray | None = None
    ) -> None:
        columns = np.arange(matrix.shape[1]) if columns is None else columns
        scale = np.ones(len(columns), matrix.dtype) if scale is None else scale
        self.shape = matrix.shape[0], len(columns)
        if isinstance(matrix, np.ndarray):
            is_filled = matrix != 0
            self._is_crowded = is_filled.sum(axis=0, dtype=np.int32)[columns] > CROWDED * len(matrix)
            self.dense, rest = matrix.take(columns[self._is_crowded], axis=1), columns[~self._is_crowded]
            row, place = np.divmod(np.flatnonzero(is_filled.take(rest, axis=1)), max(len(rest), 1))
            self.rest = sparse.csr_array((matrix[row, rest[place]], (row, place)), shape=(len(matrix), len(rest)))
        else:
            filled = np.bincount(matrix.indices, minlength=matrix.shape[1])
            self._is_crowded = filled[columns] > CROWDED * matrix.shape[0]
            self.dense = matrix[:, columns[self._is_crowded]].toarray()
            self.rest = matrix[:, columns[~self._is_crowded]]
        self.dense *= scale[self._is_crowded]
        self.rest.data *= scale[~self._is_crowded][self.rest.indices]

    @property
    def work(self) -> float:
        """The cells of a dense matrix that takes as long to multiply."""
        return self.dense.size + self.rest.nnz / CROWDED

    def gram(self, weights: np.ndarray | None = None) -> np.ndarray:
        """M M', or M diag(`weights`) M'."""
        dense, rest = self.dense, self.rest.copy()
        if weights is not None:
            dense = dense * np.sqrt(weights[self._is_crowded])
            rest.data *= weights[~self._is_crowded][rest.indices]
        gram = dense @ dense.T
        add_sparse(gram, rest @ self.rest.T)
        return gram

    def column_gram(self, weights: np.ndarray) -> np.ndarray:
        """M' diag(`weights`) M."""
        whole = np.empty(self.shape)
        whole[:, self._is_crowded], whole[:, ~self._is_crowded] = self.dense, self.rest.toarray()
        return self.transpose_times(weights[:, None] * whole)

    def times(self, other: np.ndarray) -> np.ndarray:
        return self.dense @ other[self._is_crowded] + self.rest @ other[~self._is_crowded]

    def transpose_times(self, other: np.ndarray) -> np.ndarray:
        product = np.empty((self.shape[1], other.shape[1]))
        # BLAS is faster with the narrow factor first.
        product[self._is_crowded], product[~self._is_crowded] = (other.T @ self.dense).T, self.rest.T @ other
        return product


def add_sparse(matrix: np.ndarray, addend: sparse.csr_array) -> None:
    """In place, since a second dense matrix takes longer to allocate than to fill. `matrix` must be in C order."""
    np.add.at(matrix.reshape(-1, copy=False), rows_of(addend) * matrix.shape[1] + addend.indices, addend.data)


def distinct_columns(matrix: sparse.sparray | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One column of each kind, and each column's kind. Columns are told apart by a random sum of their cells."""
    fingerprints = np.random.default_rng(0).random(matrix.shape[0]) @ matrix
    return np.unique(fingerprints, return_index=True, return_inverse=True)[1:]
