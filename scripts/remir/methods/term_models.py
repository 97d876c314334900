"""The models that a set of found terms implies, for a cohort's features, phenotype and covariates."""

from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from remir.methods.columns import term_columns, unit_columns
from remir.methods.feature_coding import GENOTYPE_VALUES, code_features, distinct_values, scores_with_gaps, standardised
from remir.methods.interaction_scan import MainScan, Term
from remir.methods.null_models import Null
from remir.methods.outcomes import Estimates, MixedOutcome, Outcome, arrange

MOST_CALLING_NOISE = 0.1  # the share of a marker's variance that lies within patients
MOST_COMPONENTS, PER_COMPONENT = 5, 10  # each takes so many features, and as many degrees of freedom
LINKED = 0.3  # a correlation of markers that linkage gives, and a population's structure rarely does


class TermModels:
    """Rows are samples, or the means of patients whose phenotype does not vary.

    A curved main effect looks like an interaction with any correlated feature. So pairs are also tested given the
    square, cube and untransformed value of each main effect found, and the square of each continuous covariate.
    Where values are missing, pairs are tested given each row's share of them too.
    """

    def __init__(
        self, x: np.ndarray, outcome: Outcome, covariates: np.ndarray, patients: np.ndarray | None = None
    ) -> None:
        self.outcome: Outcome | MixedOutcome = outcome
        self.samples_used = len(x)
        if patients is not None and len(np.unique(patients)) < len(patients):
            self.outcome, averaging = arrange(outcome, patients, scores_with_gaps(x))
            self.samples_used = averaging.nnz
            x, covariates = _averaged(x, averaging), averaging @ covariates
        self.x = x
        self.coding = code_features(x)
        self.scores = self.coding.scores
        self.covariates = standardised(covariates)
        continuous = self.covariates[:, distinct_values(self.covariates) > 2]
        self._for_pairs = standardised(np.column_stack([continuous**2, np.isnan(x).mean(axis=1)]))
        self._for_pairs = self._for_pairs[:, self._for_pairs.any(axis=0)]
        self.curved: set[int] = set()
        """Columns whose curve explained away a pair."""

    def columns(self, terms: Iterable[Term]) -> np.ndarray:
        i, j = np.array(list(terms), dtype=int).reshape(-1, 2).T
        return term_columns(self.scores, i, j)

    def oriented(self, term: Term) -> Term:
        """The term's columns in the order of their features."""
        i, j = sorted(term, key=self.coding.feature.__getitem__)
        return i, j

    def known(self, found: Collection[Term], *, pairs: bool, parents: Iterable[int] = ()) -> np.ndarray:
        """The columns given which further main effects, or further `pairs`, are tested."""
        columns = [self.columns(found), self.covariates]
        if pairs:
            mains = {i for i, j in found if i == j}
            columns.append(
                self.scores[:, sorted({*parents, *self.curved, *(k for term in found for k in term)} - mains)]
            )
            columns += [self._curves(self.curved | mains)[0], self._for_pairs]
        return np.column_stack(columns)

    def known_beside(self, term: Term, found: Collection[Term]) -> np.ndarray:
        """The columns given which this one term is tested, whether or not it is among those found."""
        return self.known([other for other in found if other != term], pairs=term[0] != term[1], parents=term)

    def null(self, found: Collection[Term], *, pairs: bool) -> Null:
        return self.outcome.null(self.known(found, pairs=pairs))

    def score(self, term: Term, found: Collection[Term]) -> float:
        """A term's absolute score given the other terms found."""
        informed = None if self.coding.informed is None else term_columns(self.coding.informed, *np.array([term]).T)
        return MainScan(self.columns([term]), self.outcome.null(self.known_beside(term, found)), informed).top(1)[0][1]

    def estimate(self, term: Term, found: Collection[Term], *extra: np.ndarray) -> Estimates:
        """A term's effect given the other terms found, and any `extra` columns."""
        known = np.column_stack([self.known_beside(term, found), *extra])
        return Estimates(*np.ravel(self.outcome.estimates(self.columns([term]), known)))

    def absorb_curve(self, pair: Term, found: Collection[Term]) -> bool:
        """If a curve in one feature fits at least as well as the pair, adjusts for that feature's curves instead."""
        null = self.outcome.null(self.known_beside(pair, found))
        curves, sources = self._curves(range(self.scores.shape[1]))
        (best, _), score = MainScan(curves, null).top(1)[0]
        is_curve = score >= (1 - 1e-9) * MainScan(self.columns([pair]), null).top(1)[0][1] > 0
        if is_curve:
            self.curved.add(int(sources[best]))
        return is_curve

    def leading_components(self, term: Term) -> np.ndarray:
        """Those of the other features; for a pair, with their squares. There are none if the cohort is too small.

        Markers that are linked to the term's own are left out too, since a chromosome is no batch.
        """
        features, own = self.scores[:, : self.x.shape[1]], self.coding.feature[list(term)]
        markers = own[distinct_values(self.x[:, own]) <= GENOTYPE_VALUES]
        others = (np.abs(unit_columns(features).T @ unit_columns(features[:, markers])) < LINKED).all(axis=1)
        others[own] = False
        components = features[:, others] @ self._loadings[others]
        return standardised(components if term[0] == term[1] else np.hstack([components, components**2]))

    @cached_property
    def _loadings(self) -> np.ndarray:
        null = self.null([], pairs=False)
        units = null.direction(self.scores[:, : self.x.shape[1]])
        count = min(MOST_COMPONENTS, min(units.shape[1], null.degrees_of_freedom) // PER_COMPONENT)
        if not count:
            return np.empty((units.shape[1], 0))
        is_wide, size = units.shape[1] > len(units), min(units.shape)
        vectors = eigh(units @ units.T if is_wide else units.T @ units, subset_by_index=[size - count, size - 1])[1]
        return units.T @ vectors if is_wide else vectors

    def _curves(self, columns: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
        """Three for each column, and the column that each comes from."""
        chosen = np.array(sorted(columns), dtype=int)
        scores, raw = self.scores[:, chosen], standardised(self.x[:, self.coding.feature[chosen]])
        raw = np.where(np.isnan(raw), self.scores[:, self.coding.feature[chosen]], raw)
        return standardised(np.hstack([scores**2, scores**3, raw])), np.tile(chosen, 3)


def _averaged(x: np.ndarray, averaging: sparse.csr_array) -> np.ndarray:
    """The features for each row of `averaging`, as the mean of those samples that have a value."""
    if averaging.nnz == averaging.shape[0]:
        return x[averaging.indices]
    # A mean of scores, since one of abundances would follow a patient's highest sample.
    distinct = distinct_values(x)
    x = np.where(distinct > GENOTYPE_VALUES, scores_with_gaps(x), x)
    means = _row_means(x, averaging)
    # Where a patient's calls nearly always agree, those that do not are errors. Their mean would be a fourth genotype.
    markers = np.flatnonzero(distinct == GENOTYPE_VALUES)
    calls = standardised(x[:, markers])
    within = np.nan_to_num(_row_means(calls**2, averaging) - _row_means(calls, averaging) ** 2)
    is_error = (within > 1e-6) & (within.mean(axis=0) < MOST_CALLING_NOISE)
    means[:, markers] = np.where(is_error, np.nan, means[:, markers])
    return means


def _row_means(x: np.ndarray, averaging: sparse.csr_array) -> np.ndarray:
    called = averaging @ ~np.isnan(x)
    # Rounding lets the mean of three equal calls equal a single one.
    return (averaging @ np.nan_to_num(x) / np.where(called > 0, called, np.nan)).round(10)
