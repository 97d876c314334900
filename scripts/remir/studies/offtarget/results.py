"""What the steps of the off-target study hand to one another."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from remir.results import NotRun, Plan, Prepared, Result
from remir.stats.contrasts import Contrasts

if TYPE_CHECKING:
    from remir.samples.quality import Quality

COMMON = "common"
ON_TARGET = "on-target"
SEED_MATCHED = "seed-matched"
SPECIFIC = "miRNA-specific"
UNDETERMINED = "undetermined"
KINDS = (COMMON, ON_TARGET, SEED_MATCHED, SPECIFIC, UNDETERMINED)
"""Of a gene's response."""
WORKED, FAILED, UNCLEAR, UNTESTED = "worked", "did not work", "could not be shown", "untested"
"""The verdicts on a strand or a knock-down."""
GUIDE, PASSENGER, INHIBITED, DISCOVERED = "guide", "passenger", "inhibited miRNA", "discovered"
"""The kinds of strand."""
LISTED, NO_SITE = "listed", "no site"
"""Groups of genes, beside those by kind of site."""
UNKNOWN_SOURCE = "unknown"
LIKELY_CONTROL = "probably the control duplex"
LIKELY_PASSENGER = "probably the passenger"
"""These three begin the `source` of a discovered seed that no given strand has."""
LEAST_P = 1e-300
"""Stands for a P-value of zero, which has no logarithm or score."""
NEEDS_TWO = NotRun("it needs two transfection experiments")


def without_source(key: str) -> NotRun:
    return NotRun(f"its source ({key}) was left out or skipped", lacks_reference=True)


class Reagent(NamedTuple):
    """A transfected duplex. All but `name` may be empty, and so may that if an experiment has just one."""

    name: str
    guide: str = ""
    passenger: str = ""
    target: str = ""
    """The gene that an siRNA is meant to silence."""
    is_control: bool = False


@dataclass(frozen=True)
class Layout:
    """The samples as the paper's method takes them: a list for a matrix, or pairs x arms for a tensor."""

    columns: np.ndarray
    """Positions among the experiment's samples. A control may stand in several pairs."""
    treated: np.ndarray
    """Marks the treated entries of the last axis."""
    labels: tuple[list[str], ...]
    """Names along each axis."""


@dataclass(frozen=True)
class Experiment:
    name: str
    values: np.ndarray
    """Features x samples, as deposited."""
    scale: str
    features: pd.DataFrame
    """`feature` as in the file; `gene`, its symbol where known and empty for a probe of no one gene; `human`, the
    name under which experiments are compared, or empty."""
    samples: pd.DataFrame
    """`sample`, `treated`, `mirna` (empty for a control), and the nuisance factors `pair` and `platform`."""
    layout: Layout
    settings: dict[str, str] = field(default_factory=dict)
    """The sheet's settings for this experiment, where given."""
    covariates: np.ndarray | None = None
    """Samples x further terms to allow for, such as batches."""

    @property
    def transfected(self) -> bool:
        return self.settings.get("transfection") != "no"

    @property
    def shape(self) -> str:
        return " x ".join(map(str, (len(self.values), *self.layout.columns.shape)))


@dataclass(frozen=True)
class Response:
    """An experiment's test of each gene under each reagent, whether made here or read from finished tables."""

    genes: pd.DataFrame
    """`gene`, `feature`, `human` and `mean_log2`. Once labelled, also `log2_fold_change`, `p`, `p_adjusted`,
    `response` and `mirna`."""
    mirnas: list[str]
    """The reagents of `contrasts`. A single empty name if the treated samples count as one group."""
    contrasts: Contrasts
    has_p: bool = True
    """False for bare fold changes, whose errors are only their spread."""
    residuals: np.ndarray | None = None
    residual_freedom: int = 0

    @property
    def level(self) -> np.ndarray:
        return self.genes["mean_log2"].fillna(0).to_numpy()

    def column_of(self, reagent: Reagent) -> int:
        """A treated reagent's place among the contrasts."""
        return 0 if self.mirnas == [""] else self.mirnas.index(reagent.name)


@dataclass(frozen=True, kw_only=True)
class SheetPlan(Plan):
    skipped: dict[str, str]
    """By experiment, its series or file that the config skips."""
    failed: dict[str, str]
    """By experiment, what is wrong with its rows."""


@dataclass(frozen=True, kw_only=True)
class Experiments(Prepared):
    experiments: list[Experiment]
    finished: dict[str, Response]
    """Those that came as finished tests."""
    reagents: dict[str, list[Reagent]]
    organisms: dict[str, str]
    quality: "Quality"
    datasets: list[str]

    @property
    def transfections(self) -> list[Experiment]:
        return [one for one in self.experiments if one.transfected]


class Landscape(NamedTuple):
    """The scores of all seeds under one reagent."""

    experiment: str
    mirna: str
    z: np.ndarray
    genes: np.ndarray
    """How many have a 7mer-m8 or 8mer site of each seed."""
    threshold: float


class Curves(NamedTuple):
    """The percentiles of the changes of the genes with each kind of site for one strand, and their numbers."""

    experiment: str
    mirna: str
    strand: str
    percentiles: dict[str, np.ndarray]
    genes: dict[str, int]


class Rivals(NamedTuple):
    """Two siRNAs against one gene: each gene's `first` and `second` change, its sites, and whether `on_target`."""

    target: str
    names: tuple[str, str]
    genes: pd.DataFrame


@dataclass(frozen=True, kw_only=True)
class Findings(Result):
    responses: dict[str, Response]
    """Labelled. `response` is empty for the genes that are not discoveries."""
    without_seeds: dict[str, np.ndarray]
    """By experiment, each gene's mean change less what expression, its UTR and the seeds' sites explain."""
    landscapes: list[Landscape]
    curves: list[Curves]
    rivals: list[Rivals]


class Vectors(NamedTuple):
    """The singular vectors on which one experiment's selection rests. Components count from 0."""

    title: str
    layout: Layout
    arm: tuple[int, np.ndarray]
    pair: tuple[int, np.ndarray] | None
    core: np.ndarray
    """The absolute entries of the leading gene vectors, for that pair and arm vector."""
    used: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Published(Result):
    vectors: list[Vectors]
    outliers: pd.DataFrame
    """The first experiment's rows: two gene vectors, `p` and `selected`."""
    simulation: dict[str, np.ndarray]
    """The mean `pair` and `arm` vector of the inferred recipe, and the histogram of its P-values."""
    overview: pd.DataFrame
    """Figure 2: what was found (rows) in each experiment (columns)."""
    targeting: pd.DataFrame | None
    """Figure 3: each selected gene's number of `experiments` and of `mirnas`."""
