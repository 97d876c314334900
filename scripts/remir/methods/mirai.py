"""MiRAI (Pasquier and Gardès 2016): latent semantic analysis of miRNAs and diseases.

The five matrices side by side make X, and a pair's score is the cosine between the miRNA's row of X, projected on
the first right singular vectors V, and the disease's row of V. X has few rows and very many columns, so all is
computed from products of rows: the eigenvectors of X X' stand in for the SVD, and only the disease rows of V exist.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from remir.methods.network import Network, incidence, reciprocal

PAPER_RANK = 400
CUTOFF_WEIGHT = 0.5
SIGMOID_MIDPOINT = 60_000
SIGMOID_STEEPNESS = 2e-4
# Rounding the scores restores the ties between identical miRNAs.
DECIMALS = 8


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


def projection(matrix: sparse.csr_array | np.ndarray, share: float = 1) -> np.ndarray:
    """P (rows x rows) such that P M = share M W + (1 - share) M: the network projection of Zhou et al. (2007)."""
    return _blend(_Split(matrix).flow(), matrix.sum(axis=1), share)


def matrices(network: Network, settings: Settings, rows: np.ndarray) -> dict[str, np.ndarray]:
    """The five matrices of some miRNAs, in full. Side by side they are X."""
    diseases = _disease_block(network.links[rows], network.similarity, settings)
    targets = network.targets[rows]
    return {
        "diseases": projection(diseases, settings.disease_projection) @ diseases,
        "neighbours": _neighbours(network, settings)[rows].toarray(),
        "targets": settings.side_weight * projection(targets, settings.target_projection) @ targets,
        "words": _tf_idf(network.words[rows]).toarray(),
        "families": _families(network, settings)[rows].toarray(),
    }


def score_all(network: Network, settings: Settings, rank: int = PAPER_RANK) -> np.ndarray:
    """Fit on all miRNAs and score every pair (miRNAs x diseases)."""
    space = _Space(network, settings, np.ones(network.shape[0], bool), rank)
    rows, columns = space.coordinates, space.disease_vectors[: network.shape[1]]
    scales = (_inverse_length((side**2).sum(axis=1)) for side in (rows, columns))
    return (rows @ columns.T * np.outer(*scales)).round(DECIMALS)


def score_held_out(
    network: Network, settings: Settings, test: np.ndarray, diseases: np.ndarray, ranks: Sequence[int] = (PAPER_RANK,)
) -> np.ndarray:
    """Fit on the miRNAs outside the mask `test`, and score those inside (ranks x test miRNAs x diseases).

    For each disease, the test miRNAs lose their links to it before any weighting. They also lose their words.
    """
    space = _Space(network, settings, ~test, max(ranks))
    vectors = space.disease_vectors
    side = space.side_products(test) @ space.basis
    within = (np.arange(vectors.shape[1])[:, None] < np.array([space.dimensions(rank) for rank in ranks])).astype(float)

    block = _disease_block(network.links[test], network.similarity, settings)
    projected, sums = block @ vectors, block.sum(axis=1)
    flow = _flow(block) if settings.disease_projection else None
    scores = np.empty((len(ranks), test.sum(), len(diseases)))
    for position, (rows, columns, after) in enumerate(_hidden(network, settings, test, diseases)):
        change = after - block[np.ix_(rows, columns)]
        touched = change.any(axis=0)
        columns, change = columns[touched], change[:, touched]
        queries = projected.copy()
        queries[rows] += change @ vectors[columns]
        if flow is not None:
            old = block[:, columns]
            new, new_sums = old.copy(), sums.copy()
            new[rows] += change
            new_sums[rows] += change.sum(axis=1)
            both = np.hstack([new, old])
            shares = reciprocal(both.sum(axis=0)) * np.repeat([1, -1], len(columns))
            queries = _blend(flow + both * shares @ both.T, new_sums, settings.disease_projection) @ queries
        queries += side
        vector = vectors[diseases[position]]
        scales = _inverse_length(queries**2 @ within) * _inverse_length(vector**2 @ within)
        scores[:, :, position] = (queries @ (vector[:, None] * within) * scales).T
    return scores.round(DECIMALS)


class _Space:
    """The latent space of the training miRNAs. V is X' `basis`."""

    def __init__(self, network: Network, settings: Settings, train: np.ndarray, rank: int) -> None:
        self._network, self._settings, self._train = network, settings, train
        self._plain = sparse.hstack([_neighbours(network, settings), _families(network, settings)], format="csr")
        self._target_projection = self._project_targets(train)
        diseases = _disease_block(network.links[train], network.similarity, settings)
        block = _Split(diseases)
        spread = _blend(block.flow(), diseases.sum(axis=1), settings.disease_projection)
        gram = spread @ block.gram() @ spread.T + self.side_products(train)
        gram += _Split(_tf_idf(network.words[train])).gram()
        values, vectors = np.linalg.eigh(gram)
        self._values = values[::-1]
        kept = np.arange(len(values))[::-1][: self.dimensions(rank)]
        self.basis = vectors[:, kept] / np.sqrt(values[kept])
        self.coordinates = vectors[:, kept] * np.sqrt(values[kept])
        self.disease_vectors = block.transpose_times(spread.T @ self.basis)

    def dimensions(self, rank: int) -> int:
        """At most `rank`. Equal singular values stay or go together, since any rotation of their vectors is as good."""
        first_dropped = self._values[rank] if rank < len(self._values) else 0
        return int((self._values > first_dropped + 1e-11 * self._values[0]).sum())

    def side_products(self, rows: np.ndarray) -> np.ndarray:
        """Products of these rows with the training rows, over targets, neighbours and families."""
        own = self._target_projection if rows is self._train else self._project_targets(rows)
        shared = self._network.shared_targets[rows][:, self._train].toarray()
        return own @ shared @ self._target_projection.T + (self._plain[rows] @ self._plain[self._train].T).toarray()

    def _project_targets(self, rows: np.ndarray) -> np.ndarray:
        return self._settings.side_weight * projection(self._network.targets[rows], self._settings.target_projection)


class _Split:
    """A matrix M whose crowded columns are dense, for BLAS, and whose other columns are sparse."""

    def __init__(self, matrix: sparse.csr_array | np.ndarray) -> None:
        self._crowded = (matrix != 0).sum(axis=0) > matrix.shape[0] / 16
        crowded = matrix[:, self._crowded]
        self._dense = crowded if isinstance(crowded, np.ndarray) else crowded.toarray()
        self._rest = sparse.csr_array(matrix[:, ~self._crowded])

    def gram(self) -> np.ndarray:
        """M M'."""
        return self._dense @ self._dense.T + (self._rest @ self._rest.T).toarray()

    def flow(self) -> np.ndarray:
        """M Dt^-1 M'."""
        return _flow(self._dense) + (self._rest * reciprocal(self._rest.sum(axis=0)) @ self._rest.T).toarray()

    def transpose_times(self, other: np.ndarray) -> np.ndarray:
        product = np.empty((len(self._crowded), other.shape[1]))
        product[self._crowded], product[~self._crowded] = self._dense.T @ other, self._rest.T @ other
        return product


def _flow(matrix: np.ndarray) -> np.ndarray:
    scaled = matrix * np.sqrt(reciprocal(matrix.sum(axis=0)))
    return scaled @ scaled.T


def _inverse_length(squared: np.ndarray) -> np.ndarray:
    """0 for a vector that is only rounding noise, which a cosine would blow up to a random score."""
    return reciprocal(np.sqrt(squared) * (squared > 1e-16))


def _blend(flow: np.ndarray, row_sums: np.ndarray, share: float) -> np.ndarray:
    blended = flow * (share * reciprocal(row_sums))
    blended.flat[:: len(blended) + 1] += 1 - share
    return blended


def _related(similarity: np.ndarray, cutoff: float) -> np.ndarray:
    return (similarity > cutoff) & ~np.eye(len(similarity), dtype=bool)


def _disease_block(links: np.ndarray, similarity: np.ndarray, settings: Settings) -> np.ndarray:
    if settings.cutoffs is None:
        return np.array([similarity[own].max(axis=0, initial=0) for own in links])
    related = np.hstack([_related(similarity, cutoff) for cutoff in settings.cutoffs])
    return np.hstack([links, CUTOFF_WEIGHT * (sparse.csr_array(links) @ related)])


def _hidden(
    network: Network, settings: Settings, test: np.ndarray, diseases: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each disease: the rows and columns of the disease block that hiding it can change, and their new values."""
    links, similarity = network.links[test], network.similarity
    if settings.cutoffs is None:
        for disease in diseases:
            rows, columns = np.flatnonzero(links[:, disease]), np.flatnonzero(similarity[disease])
            rest = links[rows] & (np.arange(len(similarity)) != disease)
            yield rows, columns, _disease_block(rest, similarity, settings).reshape(-1, len(similarity))[:, columns]
        return
    feeds = np.hstack([np.eye(len(similarity), dtype=bool), *(_related(similarity, c) for c in settings.cutoffs)])
    counts = sparse.csr_array(links, dtype="f4") @ feeds
    for disease in diseases:
        rows, columns = np.flatnonzero(links[:, disease]), np.flatnonzero(feeds[disease])
        yield rows, columns, CUTOFF_WEIGHT * (counts[np.ix_(rows, columns)] > 1)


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
