"""What the study's steps return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from remir.methods.count_scaling import size_factors
from remir.report.summary import count
from remir.results import NotRun, Prepared, Result
from remir.samples.quality import Quality

MRNA, MIRNA, LNCRNA = RNA_TYPES = ("mRNA", "miRNA", "lncRNA")
OBSERVED, PERMUTED, SHUFFLED = "observed", "miRNA samples permuted", "target lists shuffled"
SUPPORTED, NOT_SUPPORTED, NOT_TESTED = "supported", "not supported", "not tested"
REORDERED, RESTARTED, NO_WAVELET = "shuffled gene order", "another seed", "no wavelet step"
GENE_LISTS = ("selected mRNAs", "changed targets of selected miRNAs", "all targets of selected miRNAs")
LEVEL = 0.05  # of the tests that have no key of their own
MIN_NORMALS = 2
MIN_DEATHS = 10

Triplet = list[list[int]]
"""The cohort's columns that measure a lncRNA, a miRNA and an mRNA."""
Signatures = dict[str, dict[str, list[int]]]
"""For each signature, its RNAs and the cohort's columns that each is the sum of."""


def sheet_columns(terms: Iterable[str]) -> list[str]:
    """The sheet's columns behind numeric covariates, where a label's term is named as in `batch: b`."""
    return list(dict.fromkeys(term.partition(": ")[0] for term in terms))


@dataclass(frozen=True)
class Cohort:
    """Samples are sorted by name, and features by type and id, so the order within users' files changes nothing."""

    values: np.ndarray  # samples x features: counts, or other abundances that are not logged
    offsets: dict[str, float]  # by type of RNA: what is added before a logarithm is taken
    has_counts: bool
    features: pd.DataFrame  # feature, name, type
    samples: pd.DataFrame  # as in `Design`; `independent` marks one tumour of each patient
    tumour_covariates: pd.DataFrame  # numeric, for the independent tumours
    group_covariates: pd.DataFrame  # numeric, for all samples, and of full rank beside the group

    @cached_property
    def blocks(self) -> dict[str, slice]:
        """The columns of each type of RNA that the cohort has."""
        columns = {name: np.flatnonzero(self.is_type(name)) for name in RNA_TYPES}
        return {name: slice(found[0], found[-1] + 1) for name, found in columns.items() if len(found)}

    @cached_property
    def size_factors(self) -> dict[str, np.ndarray]:
        return {name: size_factors(self.values[:, block]) for name, block in self.blocks.items()}

    @cached_property
    def names(self) -> np.ndarray:
        return self.features["name"].to_numpy()

    @cached_property
    def types(self) -> np.ndarray:
        return self.features["type"].to_numpy(dtype=str)

    @property
    def tumour(self) -> np.ndarray:
        return (self.samples["group"] == "tumour").to_numpy()

    @property
    def independent(self) -> np.ndarray:
        return self.samples["independent"].to_numpy()

    @property
    def why_no_comparison(self) -> str:
        """Empty if tumours can be compared with normal samples."""
        enough = (~self.tumour).sum() >= MIN_NORMALS
        return "" if enough else f"Differential expression needs at least {MIN_NORMALS} normal samples."

    @property
    def followed(self) -> pd.DataFrame:
        """The rows of `samples` for survival: one tumour of each patient with a known outcome and some follow-up."""
        return self.samples[self.independent & (self.samples["time"] > 0) & self.samples["event"].notna()]

    @property
    def outcome(self) -> tuple[np.ndarray, np.ndarray]:
        return self.followed["time"].to_numpy(), self.followed["event"].to_numpy().astype(int)

    @property
    def why_no_survival(self) -> str:
        """Empty if survival can be analysed."""
        if self.followed.empty:
            return "Survival needs the columns time and event in the sample sheet."
        if self.followed["time"].nunique() == 1:
            return "Survival cannot be tested, since every patient has the same time."
        deaths = int(self.followed["event"].sum())
        return "" if deaths >= MIN_DEATHS else f"Survival needs at least {MIN_DEATHS} deaths, and there are {deaths}."

    @property
    def description(self) -> str:
        sizes = ", ".join(count(int(self.is_type(name).sum()), name) for name in self.blocks)
        tumours = int(self.tumour.sum())
        return f"{count(tumours, 'tumour')} and {count(len(self.samples) - tumours, 'normal sample')}: {sizes}."

    def is_type(self, name: str) -> np.ndarray:
        return self.types == name

    def logs(self, samples: np.ndarray | slice = slice(None)) -> np.ndarray:
        """log2 of all features, with each type of RNA scaled alone."""
        x = self.values[samples].astype(float, order="F")
        for name, block in self.blocks.items():
            x[:, block] /= self.size_factors[name][samples, None]
            x[:, block] += self.offsets[name]
        return np.log2(x, out=x)

    def expression(self, rnas: Sequence[Sequence[int]]) -> np.ndarray:
        """`logs` as samples x RNAs. An RNA is the sum of columns, as a mature miRNA is of its precursors."""
        scaled = np.empty((len(rnas), len(self.values)))
        for row, columns in zip(scaled, rnas, strict=True):
            kind = self.types[columns[0]]
            row[:] = self.values[:, columns].sum(axis=1) / self.size_factors[kind] + self.offsets[kind]
        return np.log2(scaled).T


@dataclass(frozen=True, kw_only=True)
class Inputs(Prepared):
    cohort: Cohort
    quality: Quality


@dataclass(frozen=True, kw_only=True)
class Targets(Result):
    """The mature miRNAs that were measured and have listed targets."""

    mirnas: list[str]
    columns: list[list[int]]  # of the cohort: the precursors of each
    seeds: list[str]
    pairs: pd.DataFrame  # `row` of `mirnas`, `column` of the cohort, and a bit of `listed_by` for each database
    databases: list[str]
    why_none: str = ""
    unmatched: list[str] = field(default_factory=list)
    """Warnings that the tables and the matrices have few names in common."""

    def support(self, cohort: Cohort) -> csr_array:
        """miRNAs x features: how many databases list each pair."""
        databases = np.bitwise_count(self.pairs["listed_by"].to_numpy())
        places = self.pairs["row"].to_numpy(), self.pairs["column"].to_numpy()
        return csr_array((databases, places), shape=(len(self.mirnas), len(cohort.features)))

    def why_no_triplets(self, cohort: Cohort) -> NotRun | None:
        is_lncrna = cohort.is_type(LNCRNA)[self.pairs["column"]]
        if np.isin(self.pairs["row"][is_lncrna], self.pairs["row"][~is_lncrna]).any():
            return None
        reason = self.why_none or "No measured miRNA has both a lncRNA and an mRNA among its targets."
        return NotRun(reason, lacks_reference=True)


@dataclass(frozen=True, kw_only=True)
class Findings(Result):
    components: int = 0
    detectable: float = np.nan
    """The correlation with both targets at which this cohort would have shown a lone sponge."""
    rnas: dict[str, list[int]]
    """The regulators and the RNAs of the leading triplets, as columns of the cohort."""
    target_columns: list[int] = field(default_factory=list)
    """The cohort's column of each gene in the table of targets."""
    triplets: list[Triplet] = field(default_factory=list)
    """For each row of the findings."""
    best_triplet: pd.DataFrame | None = None
    """Adjusted scores in each tumour of the first finding or, without one, the first candidate."""
    best_regulator: dict[str, np.ndarray] | None = None
    """The leading miRNA's correlations with its targets, and with other listed mRNAs."""


@dataclass(frozen=True, kw_only=True)
class Modules(Result):
    names: list[str]
    activity: np.ndarray  # samples x modules
    loadings: np.ndarray  # modules x features
    members: np.ndarray  # modules x features, boolean


@dataclass(frozen=True, kw_only=True)
class Hypotheses(Result):
    scores: list[np.ndarray]
    """For each tested row of the table, in its order: the adjusted scores of its three RNAs in each tumour."""


@dataclass(frozen=True, kw_only=True)
class Published(Result):
    """The paper's sparse ICA."""

    facts: dict[str, float]
    """Numbers that the summary quotes."""
    axes: np.ndarray  # samples x principal components
    signals: np.ndarray  # principal components x features
    members: np.ndarray  # clusters x features, boolean
    in_co_module: np.ndarray  # features
    fits: dict[str, pd.DataFrame]
    """By method, each sample's correlation with its reconstruction, in a column for each type of RNA."""
    examples: dict[str, tuple[int, np.ndarray, np.ndarray]]
    """By type of RNA: a random sample, its values and their reconstruction."""
    sparsity: dict[str, float]
    """Of each node of the wavelet packet tree, by its path."""
    node: str


@dataclass(frozen=True, kw_only=True)
class Variants(Result):
    facts: dict[str, float]
    """How well the co-module returns, for the verdict."""


@dataclass(frozen=True, kw_only=True)
class Network(Result):
    """What the paper derives from its co-module."""

    facts: dict[str, float]
    """The best adjusted P-values of its enrichment and its triplets, for the verdict."""
    libraries: list[str]
    signatures: Signatures
    named_signatures: list[str]
    """Those of `signatures` that the config gave."""
    permuted_p: pd.DataFrame | None
