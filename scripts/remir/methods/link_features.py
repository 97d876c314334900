"""Features of miRNA-disease pairs that never read the pair's own link.

The value for (m, d) depends on m's reports about other diseases and on the reports of the other reference miRNAs.
So a known link, a hidden link and an unknown pair are all described in the same way. The tables at the end list them.
"""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from remir.methods.link_kernels import profile_regression, side_regression
from remir.methods.mixed_matrix import CROWDED
from remir.methods.network import SOURCES, Network, incidence, reciprocal, rows_of

Pairs = tuple[np.ndarray, np.ndarray]
"""Rows and columns that broadcast together: a list of pairs, or a block from `np.ix_`."""

# Like the priors of the predictor, these are round values chosen within HMDD 2.0.
# The newest report counts e to this power times as much as the oldest.
RECENCY = 3
# Recent studies count this many times before their logarithm is taken, as most have weights far below 1.
ATTENTION_SCALE = 3
# Added to both sides of a ratio, so that a miRNA with little evidence stays near what chance gives.
MESH_PSEUDOCOUNT, TARGET_PSEUDOCOUNT = 0.3, 0.1


class Feature(NamedTuple):
    values: Callable[["PairFeatures"], np.ndarray]
    sources: Collection[str] = ()
    """Those of `SOURCES` that it reads besides the links."""


class Relatives:
    """Each miRNA's ties to the reference miRNAs other than itself. They are the same at every time of a history."""

    def __init__(self, network: Network, reference: np.ndarray) -> None:
        self.network, self.reference = network, reference

    @cached_property
    def twins(self) -> sparse.csr_array:
        return self._means(self.network.same_product)

    @cached_property
    def family(self) -> sparse.csr_array:
        return self._means(self.network.same_family)

    @cached_property
    def cluster(self) -> sparse.csr_array:
        return self._means(self.network.same_cluster)

    @cached_property
    def kin(self) -> sparse.csr_array:
        """Members of the family or the cluster that are not twins."""
        related = (self.network.same_family + self.network.same_cluster).sign()
        return self._among(related - related * self.network.same_product)

    @cached_property
    def by_targets(self) -> sparse.csr_array:
        """The squared cosine of two miRNAs' sets of targets."""
        per_target = reciprocal(self.network.shared_targets.diagonal())
        ties = self._among(self.network.shared_targets)
        ties.data **= 2
        ties.data *= per_target[rows_of(ties)] * per_target[ties.indices]
        return ties

    def _among(self, relation: sparse.csr_array) -> sparse.csr_array:
        others = relation.tocsr(copy=True)
        others.data *= self.reference[others.indices] & (others.indices != rows_of(others))
        others.eliminate_zeros()
        return others

    def _means(self, relation: sparse.csr_array) -> sparse.csr_array:
        """Weights that average over a miRNA's relatives."""
        others = self._among(relation)
        others.data /= np.diff(others.indptr)[rows_of(others)]
        return others


class PairFeatures:
    """The features of some pairs. A fit reads few of all pairs, so the others are not worked out."""

    def __init__(self, network: Network, relatives: Relatives, at: Pairs) -> None:
        self.network, self.relatives, self.at = network, relatives, at
        self.rows, self.columns = at
        self._reference = relatives.reference
        self._values: dict[str, np.ndarray] = {}

    def values(self, features: dict[str, Feature], precision: type[np.floating]) -> dict[str, np.ndarray]:
        for name, feature in features.items():
            if name not in self._values:
                self._values[name] = feature.values(self).astype(precision, copy=False)
        return {name: self._values[name] for name in features}

    def without(self, source: str, relatives: Relatives) -> "PairFeatures":
        """The same pairs, with `relatives` that lack the source too. Features that do not read it are kept."""
        rest = PairFeatures(self.network.without(source), relatives, self.at)
        features = FOR_FORECAST | FOR_RECOVERY
        rest._values = {name: kept for name, kept in self._values.items() if source not in features[name].sources}
        return rest

    @cached_property
    def other_diseases(self) -> np.ndarray:
        return self._links_of_mirna[self.rows] - self._is_linked

    @cached_property
    def other_mirnas(self) -> np.ndarray:
        return self._links_of_disease[self.columns] - (self._is_linked & self._reference[self.rows])

    @property
    def base_rate(self) -> np.ndarray:
        return (self.other_mirnas + 1) / self._reference.sum()

    @cached_property
    def kernel_regression(self) -> np.ndarray:
        return side_regression(self.network, self._reference)[self.at]

    @cached_property
    def mesh_affinity(self) -> np.ndarray:
        """Links to diseases near this one, relative to what the miRNA's number of links would give by chance."""
        # The fourth power leaves little weight to distant relatives.
        closeness = np.square(self.network.similarity)
        closeness *= closeness
        np.fill_diagonal(closeness, 0)
        observed = (self.network.sparse_links @ closeness)[self.at]
        per_link = self._links_of_disease @ closeness / max(self._links_of_disease.sum(), 1)
        expected = self.other_diseases * per_link[self.columns]
        return np.log((observed + MESH_PSEUDOCOUNT) / (expected + MESH_PSEUDOCOUNT))

    @cached_property
    def linked_twins(self) -> np.ndarray:
        return self.linked_weight(self.relatives.twins)

    @cached_property
    def twin_votes(self) -> tuple[np.ndarray, np.ndarray]:
        return self._votes(self.relatives.twins)

    @cached_property
    def kin_votes(self) -> tuple[np.ndarray, np.ndarray]:
        return self._votes(self.relatives.kin)

    def count(self, relation: sparse.csr_array) -> np.ndarray:
        """The entries in the miRNA's row."""
        return relation.sum(axis=1)[self.rows]

    def linked_weight(self, weights: sparse.csr_array) -> np.ndarray:
        """The summed weights of the miRNAs that are linked to the disease."""
        if weights.nnz > CROWDED * weights.shape[0] ** 2:
            return (weights.toarray() @ self.network.sparse_links)[self.at]
        return (weights @ self.network.sparse_links).toarray()[self.at]

    def similar_profiles(self) -> np.ndarray:
        return np.arcsinh(profile_regression(self.network, self._reference)[self.at] / self.base_rate)

    def target_affinity(self) -> np.ndarray:
        """The disease's rate among miRNAs with the same targets, relative to its rate among all."""
        weights, base_rate = self.relatives.by_targets, self.base_rate
        linked = self.linked_weight(weights) + TARGET_PSEUDOCOUNT * base_rate
        return np.log(linked / (weights.sum(axis=1)[self.rows] + TARGET_PSEUDOCOUNT) / base_rate)

    def twins_diseases(self) -> np.ndarray:
        """The other diseases of the miRNA, or of its twins if they have more."""
        of_twins = (self.relatives.twins @ self._links_of_mirna)[self.rows] - self.linked_twins
        return np.log1p(np.maximum(of_twins, self.other_diseases))

    def attention_to_mirna(self) -> np.ndarray:
        attention, own = self._attention
        return np.log1p(ATTENTION_SCALE * (attention.sum(axis=1)[self.rows] - own))

    def attention_to_disease(self) -> np.ndarray:
        attention, own = self._attention
        others = (self._reference @ attention)[self.columns] - self._reference[self.rows] * own
        return np.log1p(ATTENTION_SCALE * others)

    def shared_studies(self) -> np.ndarray:
        """How far the studies that name the miRNA for other diseases name their other miRNAs for this one."""
        mirna, disease, pmid = self.network.reports[self.network.reports[:, 2] > 0].T
        mirnas, diseases = self.network.shape
        study = np.unique(pmid, return_inverse=True)[1]
        studies = study.max(initial=0) + 1
        # A mention is one miRNA in one study, for any number of diseases.
        mentions, mention = np.unique(mirna * studies + study, return_inverse=True)
        who, where = np.divmod(mentions, studies)
        own = incidence(mention, disease, (len(mentions), diseases))
        inside = self._reference[who]
        pooled = incidence(where[inside], np.flatnonzero(inside), (studies, len(mentions)))
        others = (pooled @ own)[where] - own * inside[:, None]
        # A mention for this disease alone is the pair's own link.
        others = others - others * (own * (own.sum(axis=1) == 1)[:, None])
        share = others * reciprocal(pooled.sum(axis=1)[where] - inside)[:, None]
        return np.sqrt((incidence(who, np.arange(len(who)), (mirnas, len(who))) @ share).toarray()[self.at])

    @cached_property
    def _is_linked(self) -> np.ndarray:
        return self.network.links[self.at]

    @cached_property
    def _links_of_mirna(self) -> np.ndarray:
        return np.diff(self.network.sparse_links.indptr).astype(np.int32)

    @cached_property
    def _links_of_disease(self) -> np.ndarray:
        return (self._reference @ self.network.sparse_links).astype(np.int32)

    @cached_property
    def _attention(self) -> tuple[sparse.csr_array, np.ndarray]:
        """Reports, weighted up by recency and down by the miRNAs in their study: of all pairs, and of these."""
        mirna, disease, pmid = self.network.reports.T
        studies, study = np.unique(pmid, return_inverse=True)
        listed = incidence(mirna, study, (self.network.shape[0], len(studies)))
        size = np.where(pmid > 0, (self._reference @ listed)[study] + ~self._reference[mirna], 1)
        is_dated = (self._reference @ listed > 0) & (studies > 0)
        earlier = (is_dated.cumsum() - is_dated)[study]
        lateness = np.where(pmid > 0, earlier / max(is_dated.sum(), 1), 0.5)
        weights = np.exp(RECENCY * (lateness - 1)) / np.sqrt(size)
        attention = sparse.csr_array((weights, (mirna, disease)), shape=self.network.shape)
        return attention, attention.toarray()[self.at]

    def _votes(self, ties: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Relatives with and without the link, each weighted by its agreement with the miRNA on the other diseases.

        Agreement is the square of (diseases of both) / (diseases of either + 1). Leaving the pair's own disease out of
        those counts has only three outcomes, as neither, one or both of the two miRNAs have it.
        """
        links, mirna, relative = self.network.sparse_links, rows_of(ties), ties.indices
        shared = (links[mirna] * links[relative]).sum(axis=1)
        either = self._links_of_mirna[mirna] + self._links_of_mirna[relative] - shared
        if_neither, if_one, if_both = (
            sparse.csr_array((agreement**2, relative, ties.indptr), shape=ties.shape)
            for agreement in (shared / (either + 1), shared * reciprocal(either), (shared - 1) * reciprocal(either))
        )
        lacks = (~self.network.links).astype(float)
        linked = np.where(self._is_linked, self.linked_weight(if_both), self.linked_weight(if_one))
        unlinked = np.where(self._is_linked, (if_one @ lacks)[self.at], (if_neither @ lacks)[self.at])
        return np.sqrt(linked), np.sqrt(unlinked)


def informative(network: Network, reference: np.ndarray) -> np.ndarray:
    """Pairs to learn from. A name is in the table only for its links, so a pair with no other must be positive."""
    links = network.sparse_links
    has_others = (links.sum(axis=1)[:, None] > network.links) & (reference @ links > network.links)
    return reference[:, None] & has_others


_FOR_BOTH = {
    "miRNA's diseases": Feature(lambda pairs: np.log1p(pairs.other_diseases)),
    "disease's miRNAs": Feature(lambda pairs: np.log1p(pairs.other_mirnas)),
    "target papers": Feature(lambda pairs: np.log1p(pairs.network.papers_per_mirna)[pairs.rows], ["targets"]),
    "seniority": Feature(lambda pairs: pairs.network.seniority[pairs.rows], ["mirbase"]),
    "MeSH": Feature(lambda pairs: pairs.mesh_affinity, ["mesh"]),
    "similar profiles": Feature(PairFeatures.similar_profiles),
    "family": Feature(lambda pairs: pairs.linked_weight(pairs.relatives.family), ["families"]),
    "cluster": Feature(lambda pairs: pairs.linked_weight(pairs.relatives.cluster), ["neighbours"]),
    "shared targets": Feature(PairFeatures.target_affinity, ["targets"]),
}
FOR_FORECAST = {
    **_FOR_BOTH,
    "miRNA's recent studies": Feature(PairFeatures.attention_to_mirna, ["pubmed"]),
    "disease's recent studies": Feature(PairFeatures.attention_to_disease, ["pubmed"]),
    "twins' diseases": Feature(PairFeatures.twins_diseases, ["mirbase"]),
    "MeSH, if little is known": Feature(lambda pairs: pairs.mesh_affinity / np.sqrt(1 + pairs.other_mirnas), ["mesh"]),
    "twins": Feature(lambda pairs: pairs.linked_twins, ["mirbase"]),
    "has twins": Feature(lambda pairs: pairs.count(pairs.relatives.network.same_product) > 0, ["mirbase"]),
    "targets": Feature(lambda pairs: np.log1p(pairs.count(pairs.network.targets)), ["targets"]),
    "cluster size": Feature(lambda pairs: np.log1p(pairs.count(pairs.relatives.network.same_cluster)), ["neighbours"]),
}
"""Signs that a pair will be studied: attention to the miRNA and the disease, and their affinity."""

_OF_KERNEL = set(SOURCES) - {"mesh", "text"}
_OF_KIN = ["families", "neighbours", "mirbase"]
FOR_RECOVERY = {
    "kernel regression": Feature(lambda pairs: pairs.kernel_regression, _OF_KERNEL),
    "kernel regression, relative": Feature(
        lambda pairs: np.arcsinh(pairs.kernel_regression / pairs.base_rate), _OF_KERNEL
    ),
    **_FOR_BOTH,
    "both degrees": Feature(lambda pairs: np.log1p(pairs.other_diseases) * np.log1p(pairs.other_mirnas)),
    "shared studies": Feature(PairFeatures.shared_studies, ["pubmed"]),
    "linked twins": Feature(lambda pairs: pairs.twin_votes[0], ["mirbase"]),
    "unlinked twins": Feature(lambda pairs: pairs.twin_votes[1], ["mirbase"]),
    "linked kin": Feature(lambda pairs: pairs.kin_votes[0], _OF_KIN),
    "unlinked kin": Feature(lambda pairs: pairs.kin_votes[1], _OF_KIN),
}
"""Signs that a pair has been reported already, such as the links of the miRNA's relatives."""
