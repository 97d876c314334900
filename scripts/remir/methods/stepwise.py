"""Main effects and interacting pairs, one for each independent signal, with family-wise error held by permutation.

The best term enters if it beats the best terms of resampled phenotypes. The search then starts again given all that it
has found, so the correlated neighbours of a signal are not reported beside it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from remir.methods.feature_coding import feature_scores
from remir.methods.interaction_scan import MainScan, PairScan, Ranking, Term
from remir.methods.outcomes import Outcome
from remir.methods.sequential import FIRST_LOOK, draw_limits, next_look
from remir.methods.term_models import TermModels

__all__ = ["Discovery", "Search", "Stepwise", "Trial", "feature_scores", "find_effects"]

# Of the error rate; the rest is for the pairs, which are far more and harder to find. A design that compares within
# patients is built to find main effects, and must do so as well as a paired t test.
MAIN_SHARE, MAIN_SHARE_WITHIN_PATIENTS = 0.25, 0.9
MOST_TERMS = 40
LEAST_DEGREES_OF_FREEDOM = 10
MOST_ALTERNATIVES = 10
ALTERNATIVE_P_RATIO = 20  # an alternative has at least a twentieth of the likelihood, roughly
# P-values for noise that grows with some feature: below the first the flips are stricter, which costs little power, and
# below the second the shuffles are too.
POSSIBLE_SPREAD, PLAIN_SPREAD = 0.2, 0.01
POWER = 0.8
RANKS = 100  # of the best terms, observed and drawn, that the first trial of each kind keeps
TIE = 1 - 1e-4  # draws are scored in single precision, and one that comes this close to a score counts against it


@dataclass(frozen=True)
class Discovery:
    """`effect`, its interval and both p-values are given the covariates and all other discoveries."""

    i: int
    j: int
    """Features; i == j for a main effect."""
    effect: float
    p: float
    p_adjusted: float
    alternatives: list[Term]
    """Terms that explain the same signal nearly as well, the best first. Any of them could be the true one."""
    interval: tuple[float, float]
    dominance: tuple[bool, bool]
    """Whether i, and j, enter by their dominance and not by their additive score."""


@dataclass(frozen=True)
class Search:
    discoveries: list[Discovery]
    complete: bool
    """False if the search stopped at MOST_TERMS, or for want of samples, and so may have missed further signals."""


@dataclass(frozen=True)
class Trial:
    """The best term of one kind against chance."""

    given: tuple[Term, ...]
    ranking: Ranking
    drawn: np.ndarray
    """Kinds of draw x draws x ranks: the largest scores of resampled phenotypes."""
    share: float
    """Of the error rate."""
    degrees_of_freedom: int

    def reached(self, score: float) -> int:
        """The draws that reach a score, under the kind of draw that is harder to beat."""
        return int((self.drawn[..., 0] >= score * TIE).sum(axis=1).max())

    def p_adjusted(self, score: float) -> float:
        """Family-wise, over both kinds of term."""
        return min(1.0, (1 + self.reached(score)) / (1 + self.drawn.shape[1]) / self.share)

    def false_discovery_rates(self) -> np.ndarray:
        """For each term of the ranking: how many terms of a draw reach it, over how many real ones do."""
        scores, draws = np.array([score for _, score in self.ranking]), self.drawn.shape[1]
        drawn = np.sort(self.drawn.reshape(len(self.drawn), -1))
        reaching = np.max([len(kind) - kind.searchsorted(scores * TIE) for kind in drawn], axis=0)
        rates = (1 + reaching) / (1 + draws) / np.arange(1, len(scores) + 1)
        return np.minimum.accumulate(np.minimum(rates, 1)[::-1])[::-1]

    def share_needed(self, level: float) -> float:
        """The share of the variance that a term must explain to pass with the chance POWER."""
        # A largest score has about Gumbel's distribution, whose tail the mean and spread of a few draws give.
        maxima = self.drawn[..., 0]
        quantile = np.sqrt(6) / np.pi * (-np.log(-np.log1p(-level * self.share)) - np.euler_gamma)
        threshold = np.max(maxima.mean(axis=1) + quantile * maxima.std(axis=1))
        # A score is a correlation times this root, and Fisher's z of a correlation has a standard error of 1 / root.
        root = np.sqrt(self.degrees_of_freedom)
        fisher_z = np.arctanh(min(threshold / root, 0.999)) + ndtri(POWER) / root
        return float(np.tanh(fisher_z) ** 2)


def find_effects(
    x: ArrayLike,
    y: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    ordinal: bool = False,
    event: ArrayLike | None = None,
    patients: ArrayLike | None = None,
    level: float = 0.05,
    permutations: int = 2000,
    seed: int = 1,
    threads: int = 1,
) -> Search:
    """Searches features, and their pairs, for effects on a phenotype.

    Parameters
    ----------
    x : samples x features, as an array or a DataFrame. NaN is a missing value.
    y : the phenotype of each sample, as a number. Samples are matched by position.
    covariates : samples x covariates, as numbers.
    ordinal : whether y is binary or has ordered levels.
    event : whether each sample's time y ended in an event (1) or was censored (0).
    patients : a label for each sample, if some come from the same patient.
    level : the family-wise error rate.
    permutations : the most that are drawn for one term.
    seed, threads : the result depends on the first, and never on the second.

    Returns
    -------
    The discoveries, with features by position. An effect is per unit of `feature_scores`: in log odds for an `ordinal`
    y, in log hazard for a time, and otherwise, as always within patients, in units of y.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(100, 8))
    >>> y = x[:, 2] * x[:, 5] + rng.normal(size=100)
    >>> [(found.i, found.j) for found in find_effects(x, y).discoveries]
    [(2, 5)]
    """
    features = np.asarray(x, dtype=float)
    if features.ndim != 2 or not features.size or np.isinf(features).any() or np.isnan(features).all(axis=0).any():
        raise ValueError(f"x must be samples x features, each with finite values, not of shape {features.shape}")
    samples = len(features)
    known = np.empty((samples, 0)) if covariates is None else np.c_[np.asarray(covariates, dtype=float)]
    phenotype, ended = np.asarray(y, dtype=float), None if event is None else np.asarray(event, dtype=float)
    labels = None if patients is None else np.asarray(patients)
    for name, values in {"y": phenotype, "event": ended, "patients": labels}.items():
        if values is not None and values.shape != (samples,):
            raise ValueError(f"{name} must have one value for each of the {samples} rows of x, not {values.shape}")
    if known.ndim != 2 or len(known) != samples or not np.isfinite(known).all():
        raise ValueError(f"covariates must have {samples} rows of finite numbers; their shape is {known.shape}")
    if not np.isfinite(phenotype).all() or np.ptp(phenotype) == 0:
        raise ValueError("y must vary, and hold no missing value")
    if ended is not None and (ordinal or not np.isin(ended, (0, 1)).all() or not ended.any()):
        raise ValueError("event must hold 0 and 1, with at least one event, and cannot go with ordinal")
    if not 0 < level < 1 or permutations < 1:
        raise ValueError(f"level must lie between 0 and 1 and permutations be positive, not {level}, {permutations}")
    models = TermModels(features, Outcome(phenotype, ordinal, ended), known, labels)
    return Stepwise(models, level, permutations, seed, threads).run()


class Stepwise:
    """One search. Its terms name columns of `models.scores`; those marked `unpaired` get a main effect only."""

    def __init__(
        self,
        models: TermModels,
        level: float,
        permutations: int,
        seed: int,
        threads: int = 1,
        unpaired: np.ndarray | None = None,
    ) -> None:
        self.models, self.level = models, level
        self._permutations, self._threads, self._rng = permutations, threads, np.random.default_rng(seed)
        feature = models.coding.feature
        self._paired = np.arange(len(feature)) if unpaired is None else np.flatnonzero(~unpaired[feature])
        self._main_share = MAIN_SHARE_WITHIN_PATIENTS if models.outcome.is_mostly_within else MAIN_SHARE
        self._rankings: dict[tuple, Ranking] = {}
        self.found: dict[Term, Trial] = {}
        """After `run`, the discoveries in their order, each with the trial that it passed."""
        self.first: dict[str, Trial] = {}
        """The first trial of `main_effects`, and of `pairs` if there was one."""

    def run(self) -> Search:
        with threadpool_limits(1):
            while (room := self._has_room()) and (self._step(pairs=False) or self._step(pairs=True)):
                pass
            self._drop_stand_ins()
            described = sorted(((self._describe(term), term) for term in self.found), key=lambda one: one[0].p)
        self.found = {term: self.found[term] for _, term in described}
        return Search([discovery for discovery, _ in described], complete=room)

    def _has_room(self) -> bool:
        if len(self.found) + len(self.models.curved) >= MOST_TERMS:
            return False
        # However small the cohort, its main effects are tried once.
        return not self.first or self.models.null(self.found, pairs=False).degrees_of_freedom > LEAST_DEGREES_OF_FREEDOM

    def _step(self, *, pairs: bool) -> bool:
        """Tries the best term of one kind, and says whether the model grew."""
        given = tuple(self.found)
        scan = self._scan(given, pairs)
        ranking = self._rankings[self._key(given, pairs)] = scan.top(RANKS)
        if not ranking or (pairs and scan.null.degrees_of_freedom <= LEAST_DEGREES_OF_FREEDOM):
            return False
        kind = "pairs" if pairs else "main_effects"
        trial = self._try(scan, given, ranking, ranks=1 if kind in self.first else len(ranking))
        term, score = ranking[0]
        passed = trial.p_adjusted(score) <= self.level
        if passed and pairs and self.models.absorb_curve(term, given):
            return True
        self.first.setdefault(kind, trial)
        if passed:
            self.found[term] = trial
        return passed

    def _try(self, scan: MainScan | PairScan, given: tuple[Term, ...], ranking: Ranking, ranks: int) -> Trial:
        """Draws until the best term has plainly passed or failed, keeping the `ranks` largest scores of each draw."""
        (term, score), null = ranking[0], scan.null
        share = self._main_share if term[0] == term[1] else 1 - self._main_share
        level = share * self.level
        fitted_first, inflation = self._allow_for_spread(scan, term)
        least, most = draw_limits(self._permutations, level, work=scan.terms * len(null.residual))
        batches, drawn = [], 0
        wanted = min(max(FIRST_LOOK, least // 10), most)
        while wanted > drawn:
            draws = null.draws(wanted - drawn, self._rng, fitted_first)
            draws[0] *= inflation
            batches.append(scan.largest(np.hstack(list(draws)), ranks).reshape(len(draws), wanted - drawn, -1))
            trial = Trial(given, ranking, np.concatenate(batches, axis=1), share, null.degrees_of_freedom)
            drawn, wanted = wanted, next_look(wanted, trial.reached(score), level, least, most)
        return trial

    def _allow_for_spread(self, scan: MainScan | PairScan, term: Term) -> tuple[np.ndarray, float]:
        """The direction that is fitted before signs are flipped, and the factor on the shuffles."""
        candidate = scan.direction(term)
        spread_p = scan.null.unequal_spread_p(self.models.scores, candidate) if term[0] != term[1] else 1.0
        # The best of so many pairs may be the noisiest, so fitting it first would hide just that noise.
        fitted_first = np.zeros_like(candidate) if spread_p < POSSIBLE_SPREAD else candidate
        # Shuffles spread the noise evenly, which this term's samples do not.
        inflation = max(1.0, scan.null.inflation(candidate)) if spread_p < PLAIN_SPREAD else 1.0
        return fitted_first, inflation

    def _drop_stand_ins(self) -> None:
        """An early term may have stood in for two signals that were found after it."""
        while self.found:
            adjusted = {term: self._p_adjusted(term) for term in self.found}
            weakest = max(adjusted, key=adjusted.__getitem__)
            if adjusted[weakest] <= self.level:
                return
            del self.found[weakest]

    def _p_adjusted(self, term: Term) -> float:
        p = np.nan_to_num(self.models.estimate(term, self.found).p, nan=1.0)
        return max(float(p), self.found[term].p_adjusted(self.models.score(term, self.found)))

    def _describe(self, term: Term) -> Discovery:
        effect, lower, upper, p = map(float, self.models.estimate(term, self.found))
        first, second = self.models.coding.is_dominance[list(self.models.oriented(term))].tolist()
        return Discovery(
            *self._features(term),
            effect=effect,
            p=p,
            p_adjusted=self._p_adjusted(term),
            alternatives=self._alternatives(term),
            interval=(lower, upper),
            dominance=(first, second),
        )

    def _alternatives(self, term: Term) -> list[Term]:
        others, pairs = tuple(other for other in self.found if other != term), term[0] != term[1]
        ranking = self._rankings.get(self._key(others, pairs)) or self._scan(others, pairs).top(MOST_ALTERNATIVES + 1)
        p_value = self.models.null(others, pairs=pairs).p_value
        limit = ALTERNATIVE_P_RATIO * p_value(dict(ranking).get(term, ranking[-1][1]))
        close = dict.fromkeys(self._features(other) for other, score in ranking if p_value(score) <= limit)
        return [other for other in close if other != self._features(term)][:MOST_ALTERNATIVES]

    def _features(self, term: Term) -> Term:
        i, j = self.models.coding.feature[list(self.models.oriented(term))].tolist()
        return i, j

    def _scan(self, given: tuple[Term, ...], pairs: bool) -> MainScan | PairScan:
        coding, null = self.models.coding, self.models.null(given, pairs=pairs)
        if pairs:
            return PairScan(coding, null, self._paired, self._threads)
        return MainScan(coding.scores, null, coding.informed)

    def _key(self, given: tuple[Term, ...], pairs: bool) -> tuple:
        """All that a ranking depends on, so that the search for alternatives can reuse a step's."""
        return pairs, frozenset(given), frozenset(self.models.curved if pairs else ())
