"""Kernel ridge regressions of each disease's links on everything but that disease and that miRNA."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from remir.methods.network import Network, incidence, reciprocal

DISEASE_GROUPS = 6


class _Solution(NamedTuple):
    """A ridge regression of the links of the reference miRNAs, whose kernel with its ridge is K."""

    weights: np.ndarray  # K⁻¹ links
    precision: np.ndarray  # the diagonal of K⁻¹
    outside: np.ndarray  # the fitted links of the other miRNAs


def profile_regression(network: Network, reference: np.ndarray) -> np.ndarray:
    """EASE (Steck 2019) with an intercept: each disease is regressed on the miRNAs' other diseases."""
    mirnas, diseases = network.shape
    # EASE's usual 100 would flatten a small table.
    penalty = np.clip(network.links[reference].sum() / 40, 5, 100)
    profiles = sparse.csr_array(np.column_stack([network.links, np.full(mirnas, np.sqrt(10))]))
    known = profiles[reference]
    if known.shape[0] <= diseases:
        solution = _solve((profiles @ known.T).toarray(), network.links, reference, np.full(known.shape[0], penalty))
    else:
        # The same through the smaller matrix, of diseases by diseases.
        root = _inverse_root((known.T @ known).toarray(), penalty)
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
    diseases = network.shape[1]
    link_weight = 0.03
    links = sparse.csr_array(network.links, dtype=float)
    fixed = link_weight * (links @ links[reference].T).toarray() + _side_kernel(network)[:, reference].toarray() + 1
    targeted = np.log1p(network.papers_per_mirna)
    fixed += 0.075 * np.outer(targeted, targeted[reference])
    same_age = 0.3 * np.exp(-3 * (network.seniority[:, None] - network.seniority[reference]) ** 2)

    groups = np.empty(diseases, int)
    groups[np.argsort(-network.links[reference].sum(axis=0), kind="stable")] = np.arange(diseases) % DISEASE_GROUPS
    fitted = np.empty(network.shape)
    for group in np.unique(groups):
        columns = groups == group
        degree = network.links[:, ~columns].sum(axis=1)
        fame = np.log1p(degree)
        kernel = np.exp(-0.2 * (fame[:, None] - fame[reference]) ** 2)
        kernel *= same_age
        kernel += fixed
        kernel += np.outer(fame / 4, fame[reference])
        kernel += _study_kernel(network.reports[~columns[network.reports[:, 1]]], reference)
        # Links of well-studied miRNAs vary more.
        noise = np.sqrt(1 + degree[reference])
        solution = _solve(kernel, network.links[:, columns], reference, 6 * noise / noise.mean())
        fitted[:, columns] = _leave_out(solution, network.links[:, columns], reference, link_weight)
    return fitted


def _side_kernel(network: Network) -> sparse.csr_array:
    """Each term is a Gram matrix, which keeps the sum positive semi-definite."""
    itself = sparse.eye_array(network.shape[0])
    cluster = network.same_cluster + itself
    return sparse.csr_array(
        0.25 * (network.same_product + itself)
        + 0.6 * (network.same_family + sparse.diags_array((network.families >= 0).astype(float)))
        + 0.25 * _cosines(cluster @ cluster.T)
        + 0.25 * _cosines(network.shared_targets)
    )


def _cosines(gram: sparse.csr_array) -> sparse.csr_array:
    scale = sparse.diags_array(np.sqrt(reciprocal(gram.diagonal())))
    return scale @ gram @ scale


def _study_kernel(reports: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """miRNAs named by the same studies tend to be on the same arrays and panels."""
    mirna, _, pmid = reports[reports[:, 2] > 0].T
    studies, study = np.unique(pmid, return_inverse=True)
    named = incidence(mirna, study, (len(reference), len(studies)))
    scale = np.sqrt(reciprocal(named.sum(axis=1)))
    return (named @ named[reference].T).toarray() * (1 / 30 + np.outer(scale / 2, scale[reference]))


def _solve(kernel: np.ndarray, links: np.ndarray, reference: np.ndarray, noise: np.ndarray) -> _Solution:
    """`kernel` is all miRNAs x reference miRNAs."""
    root = _inverse_root(kernel[reference], noise)
    weights = root @ (sparse.csr_array(links[reference].T, dtype=float) @ root).T
    return _Solution(weights, np.vecdot(root, root), kernel[~reference] @ weights)


def _inverse_root(system: np.ndarray, ridge: np.ndarray | float) -> np.ndarray:
    """R such that R R' inverts `system` + diag(`ridge`), in the memory of `system`."""
    system[np.diag_indices_from(system)] += ridge
    # LAPACK sees the transpose, and so needs no copy.
    lower = linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    return linalg.lapack.dtrtri(lower, lower=True, overwrite_c=True)[0].T


def _leave_out(solution: _Solution, links: np.ndarray, reference: np.ndarray, link_weight: float) -> np.ndarray:
    """Predict each column of `links` without itself. Reference miRNAs get their leave-one-out prediction.

    The kernel holds `link_weight` times each column's outer product; Sherman-Morrison takes that out again.
    """
    weights, precision, outside = solution
    known = links[reference]
    explained = link_weight * (weights * known).sum(axis=0)
    fitted = np.empty(links.shape)
    fitted[~reference] = (outside - links[~reference] * explained) / (1 - explained)
    fitted[reference] = known - weights / (precision[:, None] * (1 - explained) + link_weight * weights**2)
    return fitted
