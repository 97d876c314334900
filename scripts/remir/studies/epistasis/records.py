"""What the study's rules pass to each other through the analysis's `work/` folder."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from remir.errors import InputError

PERMUTATION, FOLD_SEED, OUTER_FOLD = range(3)  # the kinds of replicate in the controls
MOST_PAIR_VALUES = 5_000_000_000  # samples x pairs, past which the four steps and their controls take days

Targets = dict[str, set[str]]
"""The target genes of each feature."""


@dataclass(frozen=True)
class Cohort:
    samples: list[str]
    features: list[str]
    x: np.ndarray
    """Samples x features, before normal scores."""
    phenotype: str
    y: np.ndarray
    labels: dict[float, str]
    """The name of each ordered level of y; empty if y is numeric."""
    is_stage: bool
    independent: np.ndarray
    """Marks one sample of each patient."""
    folds: np.ndarray | None
    """The user's own."""
    preparation: list[str]
    """Sentences on what was dropped or rescaled."""

    def require_feasible_for_eben(self) -> None:
        samples, features = self.x.shape
        if samples * math.comb(features, 2) > MOST_PAIR_VALUES:
            raise InputError(
                f"The published epistasis method takes at most {math.isqrt(2 * MOST_PAIR_VALUES // samples):,} "
                f"features with {samples:,} samples, and there are {features:,}. Filter the features, or ask for the "
                "analysis's findings.tsv alone as the target, which does not need that method."
            )


@dataclass(frozen=True)
class Response:
    values: np.ndarray
    unit: float
    """Of the phenotype, for one unit of `values`."""
    name: str


@dataclass(frozen=True)
class Published:
    effects: pd.DataFrame
    """Table 1."""
    points: list[tuple[float, int]]
    """The mixing value and the place among the penalties that steps 1, 3 and 4 chose."""
    claimed_error: float
    """Step 4's own cross-validated mean squared error, in squared units of the phenotype; NaN if it had no terms."""
    response: Response
    own_folds: bool


@dataclass(frozen=True)
class References:
    """A part is None if its sources, or the name of the disease, were not given."""

    disease: list[str]
    reports: pd.DataFrame | None
    targets: Targets | None
    validated_targets: Targets | None
    disease_genes: set[str] | None
    gene_sets: dict[str, dict[str, list[str]]]


@dataclass(frozen=True)
class Annotation:
    """Each table is None if it could not be made, and `not_run` then says why."""

    reported: pd.DataFrame | None
    disease_targets: pd.DataFrame | None
    shared: pd.DataFrame | None
    enrichment: pd.DataFrame | None
    not_run: dict[str, str]
    reported_by_chance: float
    """The share of all features that are reported for the disease."""
    sharing_by_chance: float
    """The share of random pairs of features with more than one common target."""


@dataclass(frozen=True)
class Controls:
    """Each dictionary is keyed by `main_effects` and `pairs`."""

    permuted_median: dict[str, float]
    permutation_p: dict[str, float]
    agreement: dict[str, float]
    """The mean Jaccard index between the terms of two fold seeds; NaN if none reports any."""
    nested_error: float
    baseline_error: float


@dataclass(frozen=True)
class Findings:
    table: pd.DataFrame
    covariates: list[str]
    notes: list[str]
    level: float
    permutations: int
