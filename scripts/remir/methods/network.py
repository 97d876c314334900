"""What is known of a set of miRNAs and diseases: the input of MiRAI and of the link predictor."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

CLUSTER_GAP = 50_000
SOURCES = {
    "mesh": ["similarity"],
    "targets": ["targets", "target_papers"],
    "neighbours": ["neighbours"],
    "families": ["families"],
    "text": ["words"],
    "pubmed": ["reports"],
    "mirbase": ["twins", "seniority"],
}
"""What a network knows besides its links, and the fields that hold it."""
# Cached properties that stay true when a source is left out, unless it is the one named here.
_READS = {
    "links": None,
    "sparse_links": None,
    "nearest_linked": "mesh",
    "same_product": "mirbase",
    "same_family": "families",
    "same_cluster": "neighbours",
    "shared_targets": "targets",
}


@dataclass(frozen=True)
class Network:
    """miRNAs and diseases are numbered from 0. A PubMed id of 0 means that none is known."""

    reports: np.ndarray  # rows of (miRNA, disease, PubMed id)
    similarity: np.ndarray  # diseases x diseases, from 0 to 1
    twins: np.ndarray  # for each miRNA, a label shared by the loci of one mature product
    families: np.ndarray  # for each miRNA, its family's number or -1
    seniority: np.ndarray  # for each miRNA, from 0 (the last to enter miRBase) to 1 (the first)
    neighbours: np.ndarray  # rows of (miRNA, another miRNA, gap in bases), in both orders
    targets: sparse.csr_array  # miRNAs x genes, 0 or 1
    target_papers: np.ndarray  # rows of (miRNA, PubMed id of a paper that validates one of its targets)
    words: sparse.csr_array  # miRNAs x words, counts

    @classmethod
    def of_reports(cls, reports: np.ndarray, mirnas: int, diseases: int) -> "Network":
        """A network with links and nothing else; add the rest with `dataclasses.replace`.

        Parameters
        ----------
        reports
            Whole numbers, in rows of (miRNA, disease, PubMed id or 0).
        mirnas, diseases
            How many there are.

        Examples
        --------
        >>> Network.of_reports(np.array([[1, 0, 0]]), mirnas=2, diseases=1).links.tolist()
        [[False], [True]]
        """
        reports = np.asarray(reports)
        if reports.ndim != 2 or reports.shape[1] != 3 or reports.dtype.kind not in "iu":
            raise ValueError(f"reports must be whole numbers in three columns, not {reports.dtype} {reports.shape}")
        if (reports < 0).any() or (reports[:, :2] >= [mirnas, diseases]).any():
            raise ValueError(f"reports must number its {mirnas} miRNAs and {diseases} diseases from 0")
        return cls(
            reports=reports,
            similarity=np.eye(diseases),
            twins=np.arange(mirnas),
            families=np.full(mirnas, -1),
            seniority=np.full(mirnas, 0.5),
            neighbours=np.empty((0, 3), int),
            targets=sparse.csr_array((mirnas, 0)),
            target_papers=np.empty((0, 2), int),
            words=sparse.csr_array((mirnas, 0)),
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.twins), len(self.similarity)

    @cached_property
    def links(self) -> np.ndarray:
        """miRNAs x diseases, true where there is a report."""
        links = np.zeros(self.shape, bool)
        links[self.reports[:, 0], self.reports[:, 1]] = True
        return links

    @cached_property
    def sparse_links(self) -> sparse.csr_array:
        return incidence(self.reports[:, 0], self.reports[:, 1], self.shape)

    @cached_property
    def loci(self) -> list[np.ndarray]:
        """The miRNAs of each label in `twins`."""
        return np.split(np.argsort(self.twins, kind="stable"), np.bincount(self.twins).cumsum()[:-1])

    @cached_property
    def links_of_product(self) -> np.ndarray:
        """miRNAs x diseases, true where the miRNA or one of its twins has a report."""
        linked = np.zeros((self.twins.max() + 1, self.shape[1]), bool)
        linked[self.twins[self.reports[:, 0]], self.reports[:, 1]] = True
        return linked[self.twins]

    @cached_property
    def nearest_linked(self) -> np.ndarray:
        """miRNAs x diseases: a disease's highest similarity to the miRNA's other diseases, or 0."""
        nearest = np.zeros(self.shape)
        for mirna, similarities in self._similarities_to_links(np.arange(self.shape[0])):
            similarities.max(axis=0, initial=0, out=nearest[mirna])
        return nearest

    def second_nearest_linked(self, mirnas: np.ndarray) -> np.ndarray:
        """What `nearest_linked` falls to for these miRNAs once the nearest disease is unlinked."""
        second = np.zeros((len(mirnas), self.shape[1]))
        for row, (mirna, similarities) in zip(second, self._similarities_to_links(mirnas), strict=True):
            is_nearest = similarities == self.nearest_linked[mirna]
            is_tied = is_nearest.sum(axis=0) > 1
            row[:] = np.where(is_tied, self.nearest_linked[mirna], (similarities * ~is_nearest).max(axis=0, initial=0))
        return second

    def _similarities_to_links(self, mirnas: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """For each miRNA, its diseases x all diseases, with 0 for a disease and itself."""
        others, links = self.similarity.copy(), self.sparse_links
        np.fill_diagonal(others, 0)
        for mirna in mirnas:
            yield mirna, others[links.indices[links.indptr[mirna] : links.indptr[mirna + 1]]]

    @cached_property
    def same_product(self) -> sparse.csr_array:
        return _sharing(self.twins)

    @cached_property
    def same_family(self) -> sparse.csr_array:
        return _sharing(self.families)

    @cached_property
    def same_cluster(self) -> sparse.csr_array:
        close = self.neighbours[self.neighbours[:, 2] <= CLUSTER_GAP]
        return incidence(close[:, 0], close[:, 1], (self.shape[0], self.shape[0]))

    @cached_property
    def shared_targets(self) -> sparse.csr_array:
        """miRNAs x miRNAs, the number of genes that both target."""
        return self.targets @ self.targets.T

    @property
    def papers_per_mirna(self) -> np.ndarray:
        return np.bincount(self.target_papers[:, 0], minlength=self.shape[0])

    def has(self, source: str) -> bool:
        """Whether one of `SOURCES` holds anything."""
        return bool(
            {
                "mesh": np.count_nonzero(self.similarity) > self.shape[1],
                "targets": self.targets.nnz or len(self.target_papers),
                "neighbours": len(self.neighbours),
                "families": (self.families >= 0).any(),
                "text": self.words.nnz,
                "pubmed": self.reports[:, 2].any(),
                "mirbase": self.same_product.nnz or (self.seniority != 0.5).any(),
            }[source]
        )

    def without(self, source: str) -> "Network":
        """The same links with one of `SOURCES` left out."""
        reports = np.column_stack([*self.sparse_links.nonzero(), np.zeros(self.sparse_links.nnz, int)])
        bare = Network.of_reports(reports, *self.shape)
        rest = replace(self, **{field: getattr(bare, field) for field in SOURCES[source]})
        vars(rest).update({name: kept for name, kept in vars(self).items() if _READS.get(name, source) != source})
        return rest


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix with 1 at each (row, column), however often the pair is listed."""
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape).sign()


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / values, with 0 for 0, so that empty rows and columns stay empty."""
    return np.divide(1, values, out=np.zeros(values.shape), where=values > 0)


def rows_of(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _sharing(labels: np.ndarray) -> sparse.csr_array:
    """1 for each two different items with the same label, unless it is negative."""
    labelled = np.flatnonzero(labels >= 0)
    members = incidence(labelled, labels[labelled], (len(labels), labels.max() + 1))
    return members @ members.T - sparse.diags_array((labels >= 0).astype(float))
