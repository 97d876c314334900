"""What the study's steps return."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from remir.results import Prepared, Result
from remir.samples.quality import Quality

PERMUTATION, FOLD_SEED, OUTER_FOLD = range(3)  # the kinds of replicate in the controls
KINDS = {"main_effects": "Main effects", "pairs": "Pairs"}
FDR = 0.05  # at which the summary counts, and the volcano plot colours, the features that pass alone

Targets = dict[str, set[str]]
"""The target genes of each feature."""


@dataclass(frozen=True)
class Phenotype:
    name: str
    values: np.ndarray
    """NaN where unknown."""
    labels: dict[float, str] = field(default_factory=dict)
    """The name of each ordered level; empty for numbers and times."""
    is_stage: bool = False
    event: np.ndarray | None = None
    """For a time, whether it ended in an event."""


@dataclass(frozen=True)
class Cohort:
    features: list[str]
    x: np.ndarray
    """Samples x features, before normal scores. NaN is a missing call."""
    phenotype: Phenotype
    patients: np.ndarray
    covariates: np.ndarray
    adjusted_for: list[str]
    """The columns of the sheet behind `covariates`."""


@dataclass(frozen=True, kw_only=True)
class Preparation(Prepared):
    cohort: Cohort
    samples: list[str]
    common: np.ndarray
    """Marks the features that pass the paper's filter. The others are tested for main effects only."""
    has_own_folds: bool
    quality: Quality
    asked: dict[str, Any]
    """The keys that a second cohort inherits."""
    numbers_are_genes: bool
    accession: str


@dataclass(frozen=True, kw_only=True)
class PaperInput(Result):
    features: list[str]
    """Those that pass the paper's filter."""
    x: np.ndarray
    """Samples x features, before normal scores. A missing call is its marker's mean."""
    phenotype: Phenotype
    independent: np.ndarray
    """Marks one sample of each patient."""
    folds: np.ndarray | None
    """The user's own."""


@dataclass(frozen=True)
class Panel:
    """The picture of one term: points with lines, group means, or survival curves."""

    title: str
    is_finding: bool
    x: np.ndarray
    y: np.ndarray
    x_label: str
    y_label: str
    groups: dict[str, np.ndarray]
    """Masks by label: the levels of a pair's second feature, or the patients of each survival curve."""
    legend: str = ""
    lines: list[tuple[float, float]] = field(default_factory=list)
    """The intercept and slope for each group. Without them, x has levels, whose means are drawn."""
    x_levels: dict[float, str] = field(default_factory=dict)
    y_levels: dict[float, str] = field(default_factory=dict)
    is_survival: bool = False
    """If so, x is the time and y the event."""


@dataclass(frozen=True, kw_only=True)
class Findings(Result):
    terms: list[tuple[int, int, bool, bool]]
    """For each row: its two features, and whether each enters by its dominance."""
    panels: list[Panel]
    model: str
    unit: str
    level: float
    main_share: float
    permutations: int
    needed: dict[str, float]
    """By kind, the share of the variance at which a term would be found four times in five."""


@dataclass(frozen=True, kw_only=True)
class Validation(Result):
    samples: int
    accession: str


@dataclass(frozen=True, kw_only=True)
class Tuning(Result):
    """The grid points that one part visited, as rows of `eben_steps.Visit`: all of step 1, and its share of step 3."""

    main: np.ndarray
    pair: np.ndarray


@dataclass(frozen=True)
class Response:
    values: np.ndarray
    unit: float
    """Of the phenotype, for one unit of `values`."""
    name: str


@dataclass(frozen=True, kw_only=True)
class Published(Result):
    points: list[tuple[float, int]]
    """The mixing value and the place among the penalties that steps 1, 3 and 4 chose."""
    claimed_error: float
    """Step 4's own cross-validated mean squared error, in squared units of the phenotype; NaN if it had no terms."""
    response: Response


@dataclass(frozen=True, kw_only=True)
class Annotation(Result):
    shared: dict[tuple[str, str], set[str]]
    """The targets that each reported pair shares, the strongest pair first."""
    disease_genes: set[str]
    reported_by_chance: float
    """The share of all features that are reported for the disease."""
    sharing_by_chance: float
    """The share of random pairs of features with more than one common target."""


@dataclass(frozen=True, kw_only=True)
class Replicates(Result):
    done: dict[tuple[int, int], dict]
    """By kind and number: the terms that were reported, or the errors on a held-out fold."""
    alphas: int


@dataclass(frozen=True, kw_only=True)
class Controls(Result):
    """Each dictionary is by the keys of KINDS."""

    observed: dict[str, int]
    permutation_p: dict[str, float]
    agreement: dict[str, float]
    """The mean Jaccard index between the terms of two fold seeds; NaN if none reports any."""
    fold_seeds: int
    alphas: int
    nested_error: float
    baseline_error: float
