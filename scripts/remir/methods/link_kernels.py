"""Kernel ridge regressions of each disease's links on everything but that disease and that miRNA."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from remir.methods.network import Network, incidence, reciprocal

DISEASE_GROUPS = 6


def profile_regression(network: Network, reference: np.ndarray) -> np.ndarray:
    """EASE (Steck 2019) with an intercept: each disease is regressed on the miRNAs' other diseases."""
    links = sparse.csr_array(network.links, dtype=float)
    kernel = (links @ links[reference].T).toarray() + 10
    # EASE's usual 100 would flatten a small table.
    penalty = np.clip(links[reference].sum() / 40, 5, 100)
    return _leave_out(kernel, network.links, reference, noise=np.full(reference.sum(), penalty), link_weight=1)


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
        fitted[:, columns] = _leave_out(
            kernel, network.links[:, columns], reference, 6 * noise / noise.mean(), link_weight
        )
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


def _leave_out(
    kernel: np.ndarray, links: np.ndarray, reference: np.ndarray, noise: np.ndarray, link_weight: float
) -> np.ndarray:
    """Predict each column of `links` from one inverse of the kernel (all miRNAs x reference miRNAs).

    The kernel holds `link_weight` times each column's outer product; Sherman-Morrison takes that out again.
    Reference miRNAs get their leave-one-out prediction.
    """
    system = kernel[reference]
    system[np.diag_indices_from(system)] += noise
    root = lapack.dtrtri(np.linalg.cholesky(system).T, overwrite_c=True)[0]
    del system
    known = links[reference]
    weights = root @ (sparse.csr_array(known.T, dtype=float) @ root).T
    explained = link_weight * (weights * known).sum(axis=0)
    precision = np.einsum("ij,ij->i", root, root)[:, None]
    fitted = np.empty(links.shape)
    fitted[~reference] = (kernel[~reference] @ weights - links[~reference] * explained) / (1 - explained)
    fitted[reference] = known - weights / (precision * (1 - explained) + link_weight * weights**2)
    return fitted
