"""What the study's steps return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from remir.methods.count_scaling import size_factors
from remir.results import Prepared, Result
from remir.samples.quality import Quality

MRNA, MIRNA, LNCRNA = RNA_TYPES = ("mRNA", "miRNA", "lncRNA")
OBSERVED, PERMUTED, SHUFFLED = "observed", "miRNA samples permuted", "target lists shuffled"
SUPPORTED, NOT_SUPPORTED, NOT_TESTED = "supported", "not supported", "not tested"
GENE_LISTS = ("selected mRNAs", "changed targets of selected miRNAs", "all targets of selected miRNAs")
MIN_NORMALS = 2
MIN_DEATHS = 10

Signatures = dict[str, dict[str, list[int]]]
"""For each signature, its RNAs and the cohort's columns that each is the sum of."""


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

    def why_no_triplets(self, cohort: Cohort) -> str:
        """Empty if triplets can be sought."""
        is_lncrna = cohort.is_type(LNCRNA)[self.pairs["column"]]
        shared = np.isin(self.pairs["row"][is_lncrna], self.pairs["row"][~is_lncrna]).any()
        return self.why_none or ("" if shared else "No measured miRNA has both a lncRNA and an mRNA among its targets.")


@dataclass(frozen=True, kw_only=True)
class Findings(Result):
    components: int = 0
    detectable: float = np.nan
    """The correlation with both targets at which this cohort would have shown a lone sponge."""
    rnas: dict[str, list[int]]
    """The regulators and the RNAs of the leading triplets, as columns of the cohort."""
    target_columns: list[int] = field(default_factory=list)
    """The cohort's column of each gene in the table of targets."""
    triplets: list[list[list[int]]] = field(default_factory=list)
    """The cohort's columns of the lncRNA, miRNA and mRNA of each finding."""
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
    facts: dict[str, float]
    """Numbers that the summary quotes and the verdict rests on."""
    fits: dict[str, pd.DataFrame]
    """By method, each sample's correlation with its reconstruction, in a column for each type of RNA."""
    examples: dict[str, tuple[int, np.ndarray, np.ndarray]]
    """By type of RNA: a random sample, its values and their reconstruction."""
    sparsity: dict[str, float]
    node: str
    libraries: list[str]
    signatures: Signatures
    named_signatures: list[str]
    permuted_p: pd.DataFrame | None
