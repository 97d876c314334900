"""Kernel ridge regressions of each disease's links on everything but that disease and that miRNA."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from remir.methods.mixed_matrix import MixedMatrix, add_sparse
from remir.methods.network import Network, incidence, reciprocal, rows_of

DISEASE_GROUPS = 6
# The weights of the kernel's terms, and of its noise. They are round values chosen within HMDD 2.0.
LINK_WEIGHT, TARGET_PAPERS_WEIGHT, FAME_WEIGHT = 0.03, 0.075, 0.25
TWIN_WEIGHT, FAMILY_WEIGHT, CLUSTER_WEIGHT, TARGET_WEIGHT = 0.25, 0.6, 0.25, 0.25
STUDY_COUNT_WEIGHT, STUDY_COSINE_WEIGHT = 1 / 30, 0.5
NOISE = 6
# One term makes miRNAs of like seniority and like fame alike. It falls with the square of each difference.
PEER_WEIGHT, SENIORITY_DECAY, FAME_DECAY = 0.3, 3, 0.2
# The penalty of the profile regression follows the number of links, as EASE's usual 100 would flatten a small table.
LINKS_PER_PENALTY, PENALTIES = 40, (5, 100)
# The square of a constant column, which is large so that the penalty hardly holds the intercept back.
INTERCEPT = 10
# From this many miRNAs the factorisations take most of a run. Single precision halves that, and the ridge keeps its
# error in a probability near 1e-4.
SINGLE_PRECISION_FROM = 1000
# Few enough for their temporary arrays to stay in the processor's cache.
ROWS_AT_ONCE = 96


class _Solution(NamedTuple):
    """A ridge regression of the links of the reference miRNAs, whose kernel with its ridge is K."""

    weights: np.ndarray  # K⁻¹ links
    precision: np.ndarray  # the diagonal of K⁻¹
    outside: np.ndarray  # the fitted links of the other miRNAs


def profile_regression(network: Network, reference: np.ndarray) -> np.ndarray:
    """EASE (Steck 2019) with an intercept: each disease is regressed on the miRNAs' other diseases."""
    mirnas, diseases = network.shape
    penalty = float(np.clip(network.links[reference].sum() / LINKS_PER_PENALTY, *PENALTIES))
    intercept = np.full((mirnas, 1), np.sqrt(INTERCEPT))
    profiles = sparse.hstack([network.sparse_links, intercept], format="csr", dtype=_precision(reference))
    known = profiles[reference]
    if known.shape[0] <= diseases:
        links = network.sparse_links.astype(profiles.dtype)
        kernel = MixedMatrix(links).gram()[:, reference] + INTERCEPT
        solution = _solve(kernel[reference], kernel[~reference], links[reference], penalty)
    else:
        # The same through the smaller matrix, of diseases by diseases.
        root = _inverse_root((known.T @ known).toarray(), penalty).T
        whitened = known @ root
        coefficients = root @ root[:diseases].T
        outside = network.links[~reference] - penalty * (profiles[~reference] @ coefficients)
        solution = _Solution(known @ coefficients, (1 - np.vecdot(whitened, whitened)) / penalty, outside)
    return _leave_out(solution, network.links, reference, link_weight=1)


def side_regression(network: Network, reference: np.ndarray) -> np.ndarray:
    """As `profile_regression`, with relatives, targets, studies and popularity in the kernel as well.

    The terms that are not linear in the links cannot have one disease taken out exactly, so they are built
    without a whole group of diseases at a time.
    """
    kernel = _Kernel(network, reference)
    known, links = kernel.known, network.sparse_links[reference].astype(kernel.dtype)
    groups = np.empty(network.shape[1], int)
    groups[np.argsort(-links.sum(axis=0), kind="stable")] = np.arange(network.shape[1]) % DISEASE_GROUPS
    fitted = np.empty(network.shape, kernel.dtype)
    for group in np.unique(groups):
        columns = groups == group
        matrix = kernel.without(columns)
        # Links of well-studied miRNAs vary more.
        noise = np.sqrt(1 + links @ (~columns).astype(kernel.dtype))
        solution = _solve(matrix[:known], matrix[known:], links[:, columns], NOISE * noise / noise.mean())
        fitted[:, columns] = _leave_out(solution, network.links[:, columns], reference, LINK_WEIGHT)
    return fitted


class _Kernel:
    """The kernel of `side_regression`: all miRNAs, with the reference ones first, by the reference ones.

    Nothing reads it above the diagonal, so that part is not filled.
    """

    def __init__(self, network: Network, reference: np.ndarray) -> None:
        self.known, self.dtype = int(reference.sum()), _precision(reference)
        order = np.argsort(~reference, kind="stable")
        self._links = network.sparse_links[order].astype(self.dtype)
        mirna, self._disease, pmid = network.reports[network.reports[:, 2] > 0].T
        self._mirna, self._study = np.argsort(order)[mirna], np.unique(pmid, return_inverse=True)[1]
        self._fixed, self._same_age, self._matrix = np.zeros((3, len(order), self.known), self.dtype)

        links = MixedMatrix(self._links * self.dtype(np.sqrt(LINK_WEIGHT)))
        targeted = np.sqrt(TARGET_PAPERS_WEIGHT) * np.log1p(network.papers_per_mirna[order])
        linear = np.column_stack([links.dense, np.ones(len(order)), targeted]).astype(self.dtype)
        seniority = network.seniority[order].astype(self.dtype)
        for rows, columns in self._bands():
            self._fixed[rows, columns] = linear[rows] @ linear[columns].T
            gap = seniority[rows, None] - seniority[columns]
            self._same_age[rows, columns] = PEER_WEIGHT * np.exp(-SENIORITY_DECAY * gap**2)
        relatives = _relatives_kernel(network)[order][:, reference]
        add_sparse(self._fixed, (relatives + links.rest @ links.rest[: self.known].T).astype(self.dtype))

    def without(self, diseases: np.ndarray) -> np.ndarray:
        """With the fame and the studies that remain without a mask of diseases. The next call overwrites it."""
        # Many miRNAs have the same number of links, so each number's exponentials are taken once.
        levels, level = np.unique(np.log1p(self._links @ (~diseases).astype(self.dtype)), return_inverse=True)
        fame = levels[level]
        same_fame = np.exp(-FAME_DECAY * (levels[:, None] - fame[: self.known]) ** 2)

        # miRNAs that studies name together tend to be on the same arrays and panels.
        kept = ~diseases[self._disease]
        shape = len(fame), self._study.max(initial=0) + 1
        named = incidence(self._mirna[kept], self._study[kept], shape).astype(self.dtype)
        studies, scale = MixedMatrix(named), np.sqrt(STUDY_COSINE_WEIGHT * reciprocal(named.sum(axis=1)))
        large = studies.dense
        linear = [np.sqrt(STUDY_COUNT_WEIGHT) * large, scale[:, None] * large, np.sqrt(FAME_WEIGHT) * fame]
        factor = np.column_stack(linear).astype(self.dtype)

        for rows, columns in self._bands():
            band = same_fame[level[rows], columns]
            band *= self._same_age[rows, columns]
            band += factor[rows] @ factor[columns].T
            np.add(band, self._fixed[rows, columns], out=self._matrix[rows, columns])
        small = studies.rest @ studies.rest[: self.known].T
        small.data *= STUDY_COUNT_WEIGHT + scale[rows_of(small)] * scale[small.indices]
        add_sparse(self._matrix, small)
        return self._matrix

    def _bands(self) -> Iterator[tuple[slice, slice]]:
        for start in range(0, len(self._matrix), ROWS_AT_ONCE):
            yield slice(start, start + ROWS_AT_ONCE), slice(min(start + ROWS_AT_ONCE, self.known))


def _precision(reference: np.ndarray) -> type[np.floating]:
    return np.float32 if reference.sum() >= SINGLE_PRECISION_FROM else np.float64


def _relatives_kernel(network: Network) -> sparse.csr_array:
    """Each term is a Gram matrix, which keeps the sum positive semi-definite."""
    itself = sparse.eye_array(network.shape[0], format="csr")
    cluster = network.same_cluster + itself
    return sparse.csr_array(
        TWIN_WEIGHT * (network.same_product + itself)
        + FAMILY_WEIGHT * (network.same_family + itself * (network.families >= 0))
        + CLUSTER_WEIGHT * _cosines(cluster @ cluster.T)
        + TARGET_WEIGHT * _cosines(network.shared_targets)
    )


def _cosines(gram: sparse.csr_array) -> sparse.csr_array:
    scale, cosines = np.sqrt(reciprocal(gram.diagonal())), gram.copy()
    cosines.data *= scale[rows_of(gram)] * scale[gram.indices]
    return cosines


def _solve(kernel: np.ndarray, outside: np.ndarray, links: sparse.csr_array, noise: np.ndarray | float) -> _Solution:
    """`kernel`, which is overwritten, and `links` are of the reference miRNAs; `outside` has the others' rows."""
    root = _inverse_root(kernel, noise)
    precision = np.einsum("ij,ij->j", root, root)
    # Multiplying by R' R is cheaper with few diseases, and by its product once made with many.
    if links.shape[1] < len(root) / 2:
        times = linalg.get_blas_funcs("trmm", [root])
        weights = times(1, root.T, times(1, root.T, links.toarray(), trans_a=True))
    else:
        weights = (links.T @ (root.T @ root)).T
    return _Solution(weights, precision, outside @ weights)


def _inverse_root(system: np.ndarray, ridge: np.ndarray | float) -> np.ndarray:
    """R such that R' R inverts `system` + diag(`ridge`). It reads the lower triangle of `system`, and overwrites it."""
    system[np.diag_indices_from(system)] += ridge
    # LAPACK sees the transpose, and so needs no copy.
    upper = linalg.cholesky(system.T, overwrite_a=True, check_finite=False)
    return linalg.get_lapack_funcs("trtri", [upper])(upper, overwrite_c=True)[0].T


def _leave_out(solution: _Solution, links: np.ndarray, reference: np.ndarray, link_weight: float) -> np.ndarray:
    """Predict each column of `links` without itself. Reference miRNAs get their leave-one-out prediction.

    The kernel holds `link_weight` times each column's outer product; Sherman-Morrison takes that out again.
    """
    weights, precision, outside = solution
    known = links[reference]
    explained = link_weight * (weights * known).sum(axis=0)
    fitted = np.empty(links.shape, weights.dtype)
    fitted[~reference] = (outside - links[~reference] * explained) / (1 - explained)
    fitted[reference] = known - weights / (precision[:, None] * (1 - explained) + link_weight * weights**2)
    return fitted
