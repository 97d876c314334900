"""MiRAI (Pasquier and Gardès 2016): latent semantic analysis of miRNAs and diseases.

The five matrices side by side make X, and a pair's score is the cosine between the miRNA's row of X, projected on
the first right singular vectors V, and the disease's row of V. X has few rows and very many columns, so all is
computed from products of rows: the eigenvectors of X X' stand in for the SVD, and only the disease rows of V exist.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import iadd

import numpy as np
from scipy import sparse
from scipy.special import expit

from remir.methods import lanczos
from remir.methods.network import Network, incidence, reciprocal
from remir.methods.network_projection import Coordinates, Projected, projection

PAPER_RANK = 400
CUTOFF_WEIGHT = 0.5
SIGMOID_MIDPOINT = 60_000
SIGMOID_STEEPNESS = 2e-4
# Rounding the scores restores the ties between identical miRNAs.
DECIMALS = 8
# With this many miRNAs for each dimension, Lanczos finds the leading vectors faster than LAPACK finds all.
ITERATIVE_FROM = 6
# Eigenvalues that differ by less than this share of the largest are equal but for rounding.
EQUAL_WITHIN = 1e-11


@dataclass(frozen=True)
class Settings:
    """What separates the paper's formulas from the authors' program."""

    cutoffs: tuple[float, ...] | None  # similarities that earn extra disease columns; None weights the links instead
    disease_projection: float  # share of the network projection in the disease block
    target_projection: float
    side_weight: float  # of targets, neighbours and families
    sigmoid_neighbours: bool  # otherwise all within 50 kb count alike
    pool_orphans: bool  # miRNAs without a family share one column


PRINTED = Settings(None, 0, 1, 1, sigmoid_neighbours=True, pool_orphans=False)
RECIPE = Settings((0.21, 0.70, 0.95), 0.95, 0.95, 0.25, sigmoid_neighbours=False, pool_orphans=True)


def target_weights(matrix: np.ndarray) -> np.ndarray:
    """The paper's W (targets x targets), for small examples; `projection(M) @ M` equals M W without it."""
    return (matrix.T * reciprocal(matrix.sum(axis=0))[:, None] * reciprocal(matrix.sum(axis=1))) @ matrix


def matrices(network: Network, settings: Settings, rows: np.ndarray) -> dict[str, np.ndarray]:
    """The five matrices of some miRNAs, in full. Side by side they are X."""
    diseases = _disease_block(network.links[rows], network.nearest_linked[rows], settings)
    targets = network.targets[rows]
    return {
        "diseases": projection(diseases, settings.disease_projection) @ diseases,
        "neighbours": _neighbours(network, settings)[rows].toarray(),
        "targets": settings.side_weight * projection(targets, settings.target_projection) @ targets,
        "words": _tf_idf(network.words[rows]).toarray(),
        "families": _families(network, settings)[rows].toarray(),
    }


def score_all(network: Network, settings: Settings, rank: int = PAPER_RANK) -> np.ndarray:
    """Fit on all miRNAs and score every pair (miRNAs x diseases).

    Parameters
    ----------
    network
        The links, and whatever else is known of the miRNAs and diseases.
    settings
        `PRINTED` for the paper's formulas, or `RECIPE` for its authors' program.
    rank
        The most dimensions of the latent space.

    Examples
    --------
    >>> network = Network.of_reports(np.array([[0, 0, 0], [1, 1, 0]]), mirnas=2, diseases=2)
    >>> score_all(network, PRINTED).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    return Space(network, settings, np.ones(network.shape[0], bool), rank).score_all()


def score_held_out(
    network: Network, settings: Settings, test: np.ndarray, diseases: np.ndarray, ranks: Sequence[int] = (PAPER_RANK,)
) -> np.ndarray:
    """Fit on the miRNAs outside the mask `test`, and score those inside (ranks x test miRNAs x diseases).

    For each disease, the test miRNAs lose their links to it before any weighting. They also lose their words.

    Parameters
    ----------
    network, settings
        As for `score_all`.
    test
        A mask of the miRNAs, with some true and some false.
    diseases
        The columns to score.
    ranks
        One decomposition serves them all.

    Examples
    --------
    >>> network = Network.of_reports(np.array([[0, 0, 0], [0, 1, 0], [1, 1, 0]]), mirnas=2, diseases=2)
    >>> score_held_out(network, PRINTED, np.array([False, True]), np.array([0])).tolist()
    [[[1.0]]]
    """
    if np.shape(test) != network.shape[:1] or test.dtype != bool or test.all() or not test.any():
        raise ValueError(f"test must be a mask of the {network.shape[0]} miRNAs, with some true and some false")
    return Space(network, settings, ~test, max(ranks)).score_held_out(diseases, ranks)


class Space:
    """The latent space of the miRNAs in the mask `train`, of at most `rank` dimensions."""

    def __init__(self, network: Network, settings: Settings, train: np.ndarray, rank: int) -> None:
        if not isinstance(settings, Settings):
            raise TypeError(f"settings must be mirai.PRINTED, mirai.RECIPE or other Settings, not {settings!r}")
        if rank < 1:
            raise ValueError(f"rank must be at least 1, not {rank}")
        self._network, self._settings, self._train, self._rank = network, settings, train, rank

    def without(self, source: str) -> "Space":
        """The space of the network without one of `SOURCES`. It shares the other matrices and their products."""
        rest = Space(self._network.without(source), self._settings, self._train, self._rank)
        for name, reads in {"_diseases": "mesh", "_targets": "targets", "_words": "text"}.items():
            if reads != source:
                setattr(rest, name, getattr(self, name))
        return rest

    def score_all(self) -> np.ndarray:
        """The training miRNAs x all diseases."""
        rows = self._basis * self._eigenpairs[0][: self._basis.shape[1]]
        columns = self._diseases.transpose_times(self._basis)[: self._network.shape[1]]
        rows, columns = (side * _inverse_length(np.vecdot(side, side))[:, None] for side in (rows, columns))
        return (rows @ columns.T).round(DECIMALS)

    def score_held_out(self, diseases: np.ndarray, ranks: Sequence[int]) -> np.ndarray:
        """`ranks` x the other miRNAs x `diseases`."""
        network, settings, test = self._network, self._settings, np.flatnonzero(~self._train)
        vectors = self._diseases.transpose_times(self._basis)
        # Dimensions x ranks: 1 where the rank keeps the dimension.
        kept = (np.arange(vectors.shape[1])[:, None] < [self._dimensions(rank) for rank in ranks]).astype(float)
        links, second = network.links[test], network.second_nearest_linked(test)
        block = _disease_block(links, network.nearest_linked[test], settings)
        coordinates = Coordinates(block, vectors, settings.disease_projection, self._side_coordinates(test))

        scores = np.empty((len(ranks), len(test), len(diseases)))
        for place, disease in enumerate(diseases):
            rows = np.flatnonzero(links[:, disease])
            columns, after = _unlinked(disease, network, settings, test[rows], second[rows])
            queries, vector = coordinates.with_cells(rows, columns, after), vectors[disease]
            products = queries @ (vector[:, None] * kept)
            queries *= queries
            scores[:, :, place] = (products * _inverse_length(queries @ kept) * _inverse_length(vector**2 @ kept)).T
        return scores.round(DECIMALS)

    @cached_property
    def _diseases(self) -> Projected:
        links, nearest = self._network.links[self._train], self._network.nearest_linked[self._train]
        return Projected(_disease_block(links, nearest, self._settings), self._settings.disease_projection)

    @cached_property
    def _targets(self) -> Projected:
        settings = self._settings
        return Projected(self._network.targets[self._train], settings.target_projection, settings.side_weight)

    @cached_property
    def _words(self) -> Projected:
        return Projected(_tf_idf(self._network.words[self._train]), share=0)

    @cached_property
    def _relatives(self) -> sparse.csr_array:
        """The matrices of neighbours and of families, for all miRNAs."""
        blocks = _neighbours(self._network, self._settings), _families(self._network, self._settings)
        return sparse.hstack(blocks, format="csr")

    @cached_property
    def _eigenpairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Of X X', the largest first: one more than the rank, or all."""
        parts = self._diseases, self._targets, Projected(self._relatives[self._train], share=0), self._words
        size, count = int(self._train.sum()), self._rank + 1

        def times(block: np.ndarray) -> np.ndarray:
            return reduce(iadd, (part.gram_times(block) for part in parts))

        is_large = size >= ITERATIVE_FROM * max(count, PAPER_RANK)
        if is_large and (found := lanczos.leading_eigenpairs(times, size, count)):
            return found
        values, vectors = np.linalg.eigh(reduce(iadd, (part.gram() for part in parts)))
        return values[::-1], vectors[:, ::-1]

    @cached_property
    def _basis(self) -> np.ndarray:
        """V is X' times this."""
        (values, vectors), kept = self._eigenpairs, self._dimensions(self._rank)
        return vectors[:, :kept] / np.sqrt(values[:kept])

    def _dimensions(self, rank: int) -> int:
        """At most `rank`. Equal singular values stay or go together, since any rotation of their vectors is as good."""
        values = self._eigenpairs[0]
        first_dropped = values[rank] if rank < len(values) else 0
        return int((values > first_dropped + EQUAL_WITHIN * values[0]).sum())

    def _side_coordinates(self, rows: np.ndarray) -> np.ndarray:
        """The part of these rows' coordinates that comes from targets, neighbours and families."""
        settings, train = self._settings, self._train
        spread = settings.side_weight * projection(self._network.targets[rows], settings.target_projection)
        distinct = np.flatnonzero(train)[self._targets.distinct_rows]
        shared = self._network.shared_targets[rows][:, distinct].toarray() @ self._targets.gather(self._basis)
        return spread @ shared + self._relatives[rows] @ self._relatives[train].T @ self._basis


def _inverse_length(squared: np.ndarray) -> np.ndarray:
    """0 for a vector that is only rounding noise, which a cosine would blow up to a random score."""
    return reciprocal(np.sqrt(squared) * (squared > 1e-16))


def _disease_block(links: np.ndarray, nearest: np.ndarray, settings: Settings) -> np.ndarray:
    if settings.cutoffs is None:
        return np.maximum(nearest, links)
    is_filled = np.hstack([links, *(nearest > cutoff for cutoff in settings.cutoffs)])
    block = is_filled.astype(float)
    block[:, links.shape[1] :] *= CUTOFF_WEIGHT
    return block


def _unlinked(
    disease: int, network: Network, settings: Settings, mirnas: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns of the disease block that may change when these miRNAs lose the disease, and their new cells.

    Wherever that disease was the nearest, the miRNA falls back on its `second` nearest.
    """
    nearest, diseases = network.nearest_linked[mirnas], network.shape[1]
    falls = (nearest == network.similarity[disease]) & (nearest > second)
    falls[:, disease] = False
    touched = np.append(disease, np.flatnonzero(falls.any(axis=0)))
    links = network.links[mirnas][:, touched] & (touched != disease)
    after = _disease_block(links, np.where(falls[:, touched], second[:, touched], nearest[:, touched]), settings)
    starts = diseases * np.arange(1 + len(settings.cutoffs or ()))
    return np.add.outer(starts, touched).ravel(), after


def _neighbours(network: Network, settings: Settings) -> sparse.csr_array:
    if not settings.sigmoid_neighbours:
        return settings.side_weight * network.same_cluster
    first, second, gap = network.neighbours.T
    weights = settings.side_weight * expit(-SIGMOID_STEEPNESS * (gap - SIGMOID_MIDPOINT))
    return sparse.csr_array((weights, (first, second)), shape=network.same_cluster.shape)


def _families(network: Network, settings: Settings) -> sparse.csr_array:
    rows = np.flatnonzero((network.families >= 0) | settings.pool_orphans)
    shape = (network.shape[0], network.families.max() + 2)
    return settings.side_weight * incidence(rows, network.families[rows] + 1, shape)


def _tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Count x log2(documents / documents with the word), in rows of unit length."""
    documents = np.maximum(np.bincount(counts.indices, minlength=counts.shape[1]), 1)
    weighted = counts.astype(float)
    weighted.data *= np.log2(counts.shape[0] / documents)[counts.indices]
    weighted.data *= np.repeat(reciprocal(np.sqrt(weighted.power(2).sum(axis=1))), np.diff(counts.indptr))
    return weighted
