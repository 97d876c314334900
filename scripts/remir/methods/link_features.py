"""Features of every miRNA-disease pair that never read the pair's own link.

The value for (m, d) depends on m's reports about other diseases and on the reports of the other reference miRNAs.
So a known link, a hidden link and an unknown pair are all described in the same way.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from remir.methods.link_kernels import profile_regression, side_regression
from remir.methods.network import Network, incidence, reciprocal

Features = Iterator[tuple[str, np.ndarray]]


class PairFeatures:
    """Each feature is miRNAs x diseases, or one column where it is the same for all diseases."""

    def __init__(self, network: Network, reference: np.ndarray) -> None:
        self.network = network
        self.reference = reference
        self.links = network.links.astype(float)
        self.other_diseases = _rest_of_row(self.links)
        self.other_mirnas = self._rest_of_column(self.links)

    def for_forecast(self) -> Features:
        """Signs that a pair will be studied: attention to the miRNA and the disease, and their affinity."""
        network = self.network
        yield from self._for_both()
        recent = self._recent_attention()
        yield "miRNA's recent studies", np.log1p(3 * _rest_of_row(recent))
        yield "disease's recent studies", np.log1p(3 * self._rest_of_column(recent))
        yield (
            "twins' diseases",
            np.log1p(np.maximum(self._mean_over(network.same_product, self.other_diseases), self.other_diseases)),
        )
        yield "MeSH, if little is known", self._mesh_affinity / np.sqrt(1 + self.other_mirnas)
        yield "twins", self._mean_over(network.same_product, self.links)
        yield "has twins", np.sign(network.same_product.sum(axis=1))[:, None]
        yield "targets", np.log1p(network.targets.sum(axis=1))[:, None]
        yield "cluster size", np.log1p(network.same_cluster.sum(axis=1))[:, None]

    def for_recovery(self) -> Features:
        """Signs that a pair has been reported already, such as the links of the miRNA's relatives."""
        network = self.network
        # First, while no other feature takes up memory.
        fitted = side_regression(network, self.reference)
        yield "kernel regression", fitted
        yield "kernel regression, relative", np.arcsinh(fitted / self._base_rate)
        yield from self._for_both()
        yield "both degrees", np.log1p(self.other_diseases) * np.log1p(self.other_mirnas)
        yield "shared studies", self._shared_studies()
        kin = (network.same_family + network.same_cluster).sign()
        for name, relation in {"twins": network.same_product, "kin": kin - kin * network.same_product}.items():
            linked, unlinked = self._votes(relation)
            yield f"linked {name}", linked
            yield f"unlinked {name}", unlinked

    def _for_both(self) -> Features:
        network = self.network
        yield "miRNA's diseases", np.log1p(self.other_diseases)
        yield "disease's miRNAs", np.log1p(self.other_mirnas)
        yield "target papers", np.log1p(network.papers_per_mirna)[:, None]
        yield "seniority", network.seniority[:, None]
        yield "MeSH", self._mesh_affinity
        yield "similar profiles", np.arcsinh(profile_regression(network, self.reference) / self._base_rate)
        yield "family", self._mean_over(network.same_family, self.links)
        yield "cluster", self._mean_over(network.same_cluster, self.links)
        yield "shared targets", self._target_affinity()

    @property
    def _base_rate(self) -> np.ndarray:
        return (self.other_mirnas + 1) / self.reference.sum()

    @cached_property
    def _mesh_affinity(self) -> np.ndarray:
        """Links to diseases near this one, relative to what the miRNA's number of links would give by chance."""
        closeness = np.square(self.network.similarity)
        closeness *= closeness
        np.fill_diagonal(closeness, 0)
        popularity = self.links[self.reference].sum(axis=0)
        expected = self.other_diseases * (popularity @ closeness / max(popularity.sum(), 1))
        return np.log((sparse.csr_array(self.links) @ closeness + 0.3) / (expected + 0.3))

    def _target_affinity(self) -> np.ndarray:
        """The disease's rate among miRNAs with the same targets, relative to its rate among all."""
        shared = self.network.shared_targets
        inverse = sparse.diags_array(reciprocal(shared.diagonal()))
        weights = self._to_others(inverse @ shared.power(2) @ inverse)
        rate = (weights @ self.links + 0.1 * self._base_rate) / (weights.sum(axis=1)[:, None] + 0.1)
        return np.log(rate / self._base_rate)

    def _recent_attention(self) -> np.ndarray:
        """Each pair's reports, weighted up by recency and down by the number of miRNAs in the study."""
        mirna, disease, pmid = self.network.reports.T
        studies, study = np.unique(pmid, return_inverse=True)
        listed = incidence(mirna, study, (self.network.shape[0], len(studies)))
        size = np.where(pmid > 0, (self.reference @ listed)[study] + ~self.reference[mirna], 1)
        dated = np.unique(pmid[self.reference[mirna] & (pmid > 0)])
        lateness = np.where(pmid > 0, np.searchsorted(dated, pmid) / max(len(dated), 1), 0.5)
        weights = np.exp(3 * (lateness - 1)) / np.sqrt(size)
        return sparse.coo_array((weights, (mirna, disease)), shape=self.network.shape).toarray()

    def _shared_studies(self) -> np.ndarray:
        """How far the studies that name the miRNA for other diseases name their other miRNAs for this one."""
        mirna, disease, pmid = self.network.reports[self.network.reports[:, 2] > 0].T
        mirnas, diseases = self.network.shape
        study = np.unique(pmid, return_inverse=True)[1]
        studies = study.max(initial=0) + 1
        mentions, mention = np.unique(mirna * studies + study, return_inverse=True)
        who, where = np.divmod(mentions, studies)
        own = incidence(mention, disease, (len(mentions), diseases))
        inside = self.reference[who]
        pooled = incidence(where[inside], np.flatnonzero(inside), (studies, len(mentions)))
        others = pooled @ own
        others = others[where] - own * inside[:, None]
        # A mention for this disease alone is the pair's own link.
        others = others - others * (own * (own.sum(axis=1) == 1)[:, None])
        share = others * reciprocal(pooled.sum(axis=1)[where] - inside)[:, None]
        return np.sqrt((incidence(who, np.arange(len(who)), (mirnas, len(who))) @ share).toarray())

    def _votes(self, relation: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Relatives with and without the link, each weighted by its agreement on the other diseases."""
        linked, unlinked = np.zeros((2, *self.network.shape))
        relation = self._to_others(relation)
        for mirna in np.flatnonzero(np.diff(relation.indptr)):
            relatives = relation.indices[relation.indptr[mirna] : relation.indptr[mirna + 1]]
            theirs = self.links[relatives]
            both = _rest_of_row(theirs * self.links[mirna])
            agreement = (both / (self.other_diseases[mirna] + self.other_diseases[relatives] - both + 1)) ** 2
            linked[mirna] = (agreement * theirs).sum(axis=0)
            unlinked[mirna] = (agreement * (1 - theirs)).sum(axis=0)
        return np.sqrt(linked), np.sqrt(unlinked)

    def _to_others(self, relation: sparse.csr_array) -> sparse.csr_array:
        """Keep only the ties to reference miRNAs other than oneself."""
        others = sparse.csr_array((relation - sparse.diags_array(relation.diagonal())) * self.reference)
        others.eliminate_zeros()
        return others

    def _mean_over(self, relation: sparse.csr_array, values: np.ndarray) -> np.ndarray:
        others = self._to_others(relation)
        return others @ values / np.maximum(others.sum(axis=1), 1)[:, None]

    def _rest_of_column(self, values: np.ndarray) -> np.ndarray:
        counted = values * self.reference[:, None]
        return counted.sum(axis=0) - counted


def _rest_of_row(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=1, keepdims=True) - values
