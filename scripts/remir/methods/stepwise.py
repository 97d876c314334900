"""Main effects and interacting pairs, one for each independent signal, with family-wise error held by permutation.

The best term enters if it beats the best terms of permuted phenotypes. The search then starts again given all that it
has found, so the correlated neighbours of a signal are not reported beside it.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from remir.methods.columns import normal_scores, term_columns
from remir.methods.interaction_scan import MainScan, PairScan, Term
from remir.methods.null_models import Null, fit_null

MAIN_SHARE = 0.25  # of the error rate; the rest is for the pairs, which are far more and harder to find
MOST_TERMS = 40
LEAST_FREEDOM = 10
FIRST_PERMUTATIONS = 200  # usually enough to show that the best term is nothing
GENOTYPE_VALUES = 3
MOST_ALTERNATIVES = 10
ALTERNATIVE_P_RATIO = 20  # an alternative has at least a twentieth of the likelihood, roughly


@dataclass(frozen=True)
class Discovery:
    """`effect` and both p-values are given the covariates and all other discoveries; i == j for a main effect."""

    i: int
    j: int
    effect: float
    p: float
    p_adjusted: float
    alternatives: list[Term]
    """Terms that explain the same signal nearly as well, the best first. Any of them could be the true one."""


@dataclass(frozen=True)
class Search:
    discoveries: list[Discovery]
    complete: bool
    """False if the search stopped at MOST_TERMS, or for want of samples, and so may have missed further signals."""


def find_effects(
    x: np.ndarray,
    y: np.ndarray,
    covariates: np.ndarray | None = None,
    *,
    ordinal: bool = False,
    level: float = 0.05,
    permutations: int = 2000,
    seed: int = 1,
    threads: int = 1,
) -> Search:
    """Searches the columns of x (samples x features), and their pairs, for effects on y. Samples must be independent.

    An effect is in units of y, or in log odds if y is `ordinal` (binary included), per unit of `feature_scores`.
    """
    terms = _Terms(x, y, np.empty((len(y), 0)) if covariates is None else covariates, ordinal)
    rng = np.random.default_rng(seed)
    chance: dict[Term, np.ndarray] = {}  # for each term found, the best scores of the permutations that it beat

    def scan_given(found: Iterable[Term], pairs: bool) -> MainScan | PairScan:
        null = terms.fit(found, pairs=pairs)
        return PairScan(terms.scores, null, threads) if pairs else MainScan(terms.scores, null)

    def alternatives(term: Term, p: float) -> list[Term]:
        scan = scan_given([other for other in chance if other != term], pairs=term[0] != term[1])
        close = [
            other
            for other, score in scan.top(MOST_ALTERNATIVES + 1)
            if scan.null.p_value(score) <= ALTERNATIVE_P_RATIO * p
        ]
        return [other for other in close if other != term][:MOST_ALTERNATIVES]

    def step(pairs: bool) -> bool:
        scan = scan_given(chance, pairs)
        term, score = scan.top()[0]
        maxima = np.empty(0)
        for count in filter(None, np.diff([0, min(FIRST_PERMUTATIONS, permutations), permutations])):
            maxima = np.r_[maxima, scan.maxima(scan.null.permuted(count, rng))]
            if _adjusted(term, score, maxima, permutations) > level:
                return False
        if not (pairs and terms.absorb_curve(term, chance)):
            chance[term] = maxima
        return True

    def has_room() -> bool:
        size = len(chance) + len(terms.curved)
        return size < MOST_TERMS and terms.fit(chance, pairs=True).freedom > LEAST_FREEDOM

    while (room := has_room()) and (step(pairs=False) or step(pairs=True)):
        pass

    # An early term may have stood in for two signals that were found after it.
    while True:
        tests = {term: terms.test(term, [other for other in chance if other != term]) for term in chance}
        adjusted = {
            term: max(p, _adjusted(term, score, chance[term], permutations)) for term, (score, p) in tests.items()
        }
        weakest = max(chance, key=adjusted.__getitem__, default=None)
        if weakest is None or adjusted[weakest] <= level:
            break
        del chance[weakest]
    effects = terms.effects(list(chance))
    found = [
        Discovery(*term, effects[term], tests[term][1], adjusted[term], alternatives(term, tests[term][1]))
        for term in chance
    ]
    return Search(sorted(found, key=lambda one: one.p), complete=room)


def feature_scores(x: np.ndarray) -> np.ndarray:
    """Centred normal scores. A column of up to three values, such as a genotype, is only standardised."""
    scores = normal_scores(x)
    few = _distinct(x) <= GENOTYPE_VALUES
    scores[:, few] = _standardised(x[:, few])
    return scores - scores.mean(axis=0)


def _adjusted(term: Term, score: float, maxima: np.ndarray, permutations: int) -> float:
    # Permutations are scored in single precision, and a tie counts against the term.
    beaten = int(np.count_nonzero(maxima >= score * (1 - 1e-4)))
    return min(1.0, (1 + beaten) / (1 + permutations) / (MAIN_SHARE if term[0] == term[1] else 1 - MAIN_SHARE))


def _distinct(columns: np.ndarray) -> np.ndarray:
    return 1 + np.count_nonzero(np.diff(np.sort(columns, axis=0), axis=0), axis=0)


def _standardised(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), np.inf)


class _Terms:
    """The models that a set of found terms implies.

    A curved main effect looks like an interaction with any correlated feature. So pairs are also tested given the
    square, cube and untransformed value of each main effect found, and the square of each continuous covariate.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray, covariates: np.ndarray, ordinal: bool) -> None:
        self.scores, self._x, self._y, self._ordinal = feature_scores(x), x, y, ordinal
        self._covariates = _standardised(covariates)
        self.curved: set[int] = set()

    def fit(self, found: Iterable[Term], *, pairs: bool, parents: Iterable[int] = ()) -> Null:
        """The model against which further main effects, or further `pairs`, are tested."""
        found = list(found)
        known = [self._columns(found), self._covariates]
        if pairs:
            continuous = self._covariates[:, _distinct(self._covariates) > 2]
            known.append(self.scores[:, sorted({*parents, *self.curved, *(k for term in found for k in term)})])
            known += [self._curves(self.curved | {i for i, j in found if i == j}), _standardised(continuous**2)]
        return fit_null(self._y, np.column_stack(known), ordinal=self._ordinal)

    def test(self, term: Term, others: Iterable[Term]) -> tuple[float, float]:
        """A term's absolute score and p-value."""
        null = self.fit(others, pairs=term[0] != term[1], parents=term)
        score = MainScan(self._columns([term]), null).top()[0][1]
        return score, null.p_value(score)

    def absorb_curve(self, pair: Term, found: Iterable[Term]) -> bool:
        """If a curve in one feature fits at least as well as the pair, adjusts for that feature's curves instead."""
        null, features = self.fit(found, pairs=True, parents=pair), self._x.shape[1]
        (best, _), score = MainScan(self._curves(range(features)), null).top()[0]
        is_curve = score >= (1 - 1e-9) * MainScan(self._columns([pair]), null).top()[0][1] > 0
        if is_curve:
            self.curved.add(best % features)
        return is_curve

    def effects(self, found: list[Term]) -> dict[Term, float]:
        """Coefficients from one model of all terms, the main effects of their features, and the covariates."""
        parents = sorted({(k, k) for term in found for k in term} - set(found))
        known = np.column_stack([self._columns(found + parents), self._covariates])
        return dict(zip(found, fit_null(self._y, known, ordinal=self._ordinal).coefficients.tolist(), strict=False))

    def _curves(self, features: Iterable[int]) -> np.ndarray:
        chosen = sorted(features)
        return _standardised(
            np.column_stack([self.scores[:, chosen] ** 2, self.scores[:, chosen] ** 3, self._x[:, chosen]])
        )

    def _columns(self, terms: list[Term]) -> np.ndarray:
        i, j = np.array(terms, dtype=int).reshape(-1, 2).T
        return term_columns(self.scores, i, j)
