"""A predictor of miRNA-disease links, made of two logistic models.

*Recovery* is the chance that a pair is in the table, judged without looking. *Forecast* is the chance that a pair
which is not in the table will be reported later. A hidden pair can be either, and scores r + (1 - r) f. For a pair
that is seen to be absent r is 0, and the forecast is the whole score.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from remir.methods.link_features import FOR_FORECAST, FOR_RECOVERY, PairFeatures, Pairs, Relatives, informative
from remir.methods.link_logistic import BASE_LOG_ODDS, ShrunkLogistic
from remir.methods.network import Network

# The forecast is held near these weights unless the table contradicts them: a few large screens sway a free fit.
# They are round values chosen on the time order within HMDD 2.0. Other features start from 0.
FORECAST_PRIOR = {
    "miRNA's diseases": 0.25,
    "twins' diseases": 0.35,
    "miRNA's recent studies": 0.15,
    "target papers": 0.3,
    "seniority": 0.9,
    "targets": 0.05,
    "has twins": 0.15,
    "twins": 0.5,
    "cluster": 0.3,
    "cluster size": -0.15,
    "similar profiles": 0.2,
    "MeSH": 0.3,
    "MeSH, if little is known": 0.7,
    "disease's miRNAs": 0.4,
    "disease's recent studies": 0.4,
}
FIRM_PENALTY = 10_000.0
# A random order rewards a miRNA's relatives far more than time does.
UNDATED_PENALTY = 200_000.0
# These rank diseases against each other, which every example informs, so they need little help.
DISEASE_FEATURES = ["disease's miRNAs", "disease's recent studies"]
RECOVERY_PRIOR = {"miRNA's diseases": 1.0, "disease's miRNAs": 1.0}
LOOSE_PENALTY = 10.0
# The forecast learns from the table as it stood after these shares of its reports.
EARLY_SHARES = (0.5, 0.75)
FEWEST_DATED_STUDIES = 20
SMALL_STUDY = 5
NEGATIVES_PER_POSITIVE, FEWEST_NEGATIVES = 5, 20
# A free fit always gains a little likelihood over one held near the prior. Only if it gains this many times what the
# prior itself did, and this much more, is the table taken to be of another kind.
FREE_FIT_FACTOR, FREE_FIT_MARGIN = 1.5, 5.0
# Of the scored pairs' features. It halves the memory, and drops the last digits, in which processors differ.
SCORED_PRECISION = np.float32


@dataclass(frozen=True)
class Fit:
    """A logistic model's weights, and its probability for every scored pair (miRNAs x diseases)."""

    weights: dict[str, float]
    probability: np.ndarray


def forecast(
    network: Network, *, reference: np.ndarray | None = None, scored: Pairs | None = None, seed: int = 0
) -> Fit:
    """Learn which pairs get reported later, and give each pair that chance.

    Parameters
    ----------
    network
        PubMed ids order its reports in time. Without enough of them, a random order stands in.
    reference
        A mask of the miRNAs to learn from; by default all.
    scored
        The block to score, as `np.ix_(mirnas, diseases)`; by default all pairs.
    seed
        Of the sample of unlinked pairs, and of the random order.

    Examples
    --------
    >>> network = Network.of_reports(np.array([[0, 0, 0], [0, 1, 0], [1, 1, 0], [2, 0, 0]]), mirnas=3, diseases=2)
    >>> forecast(network).probability.shape
    (3, 2)
    """
    return Forecast.of(network, reference, scored, seed).fit()


def recovery(
    network: Network, *, reference: np.ndarray | None = None, scored: Pairs | None = None, seed: int = 0
) -> Fit:
    """Learn which pairs are in the table, and give each pair that chance. The parameters are those of `forecast`."""
    return Recovery.of(network, reference, scored, seed).fit()


def either(recovered: np.ndarray, forecasted: np.ndarray) -> np.ndarray:
    """The score of a hidden pair: the chance that it is in the table or will be."""
    return recovered + (1 - recovered) * forecasted


def is_dated(pmids: np.ndarray) -> bool:
    """Whether reports with these PubMed ids can be ordered in time."""
    return len(np.unique(pmids[pmids > 0])) >= FEWEST_DATED_STUDIES and bool(np.mean(pmids > 0) >= 0.5)


@dataclass(frozen=True)
class Forecast:
    """All that `forecast` fits to, from which a source can be taken without describing the pairs again."""

    earlier: list[PairFeatures]
    """The examples, as they stood at each earlier time."""
    labels: np.ndarray
    weights: np.ndarray
    scored: PairFeatures
    dated: bool
    seed: int

    @classmethod
    def of(cls, network: Network, reference: np.ndarray | None, scored: Pairs | None, seed: int) -> "Forecast":
        reference, scored = _checked(network, reference, scored)
        random, relatives = np.random.default_rng(seed), Relatives(network, reference)
        dated = is_dated(network.reports[reference[network.reports[:, 0]], 2])
        earlier, labels, weights = [], np.empty(0, bool), np.empty(0)
        for early, later in _histories(network, reference, dated, random):
            # A random order moves twin loci together, so it cannot show what a linked twin foretells.
            settled = early.links if dated else early.links_of_product
            chosen = _sample(later, informative(early, reference) & ~settled, random)
            earlier.append(PairFeatures(early, relatives, chosen.pairs))
            labels, weights = np.append(labels, chosen.labels), np.append(weights, chosen.weights)
        return cls(earlier, labels, weights, PairFeatures(network, relatives, scored), dated, seed)

    def without(self, source: str) -> "Forecast":
        network, reference = self.scored.network.without(source), self.scored.relatives.reference
        # These decide the order in time, and so which pairs are examples.
        if source == "pubmed" or (source == "mirbase" and not self.dated):
            return Forecast.of(network, reference, self.scored.at, self.seed)
        relatives = Relatives(network, reference)
        earlier = [pairs.without(source, relatives) for pairs in self.earlier]
        return replace(self, earlier=earlier, scored=self.scored.without(source, relatives))

    def fit(self) -> Fit:
        features = self.scored.values(FOR_FORECAST, SCORED_PRECISION)
        prior = np.array([FORECAST_PRIOR.get(name, 0.0) for name in features])
        if not self.labels.any():
            return _apply(prior, BASE_LOG_ODDS, features)
        examples = np.hstack([list(pairs.values(FOR_FORECAST, np.float64).values()) for pairs in self.earlier])
        regression = ShrunkLogistic(examples, self.labels, self.weights)
        of_disease = np.isin(list(features), DISEASE_FEATURES)
        penalties = np.where(of_disease, LOOSE_PENALTY, FIRM_PENALTY if self.dated else UNDATED_PENALTY)
        null = regression.fit(prior * of_disease, penalties)
        held = regression.fit(prior, penalties)
        free = regression.fit(prior, LOOSE_PENALTY)
        gain_of_prior = max(held.log_likelihood - null.log_likelihood, 0)
        gain_of_freedom = free.log_likelihood - held.log_likelihood
        model = free if gain_of_freedom > FREE_FIT_FACTOR * gain_of_prior + FREE_FIT_MARGIN else held
        return _apply(model.slopes, model.intercept, features)


@dataclass(frozen=True)
class Recovery:
    """All that `recovery` fits to, likewise."""

    pairs: PairFeatures
    """The examples, and after them the scored pairs: one pass over the kernels serves both."""
    labels: np.ndarray
    weights: np.ndarray
    shape: tuple[int, ...]
    """Of the scored pairs."""

    @classmethod
    def of(cls, network: Network, reference: np.ndarray | None, scored: Pairs | None, seed: int) -> "Recovery":
        reference, scored = _checked(network, reference, scored)
        chosen = _sample(network.links, informative(network, reference), np.random.default_rng(seed))
        rows, columns = np.broadcast_arrays(*scored)
        both = np.append(chosen.pairs[0], rows), np.append(chosen.pairs[1], columns)
        return cls(
            PairFeatures(network, Relatives(network, reference), both), chosen.labels, chosen.weights, rows.shape
        )

    def without(self, source: str) -> "Recovery":
        relatives = Relatives(self.pairs.network.without(source), self.pairs.relatives.reference)
        return replace(self, pairs=self.pairs.without(source, relatives))

    def fit(self) -> Fit:
        both, count = self.pairs.values(FOR_RECOVERY, SCORED_PRECISION), len(self.labels)
        features = {name: values[count:].reshape(self.shape) for name, values in both.items()}
        prior = np.array([RECOVERY_PRIOR.get(name, 0.0) for name in features])
        if not self.labels.any():
            return _apply(prior, BASE_LOG_ODDS, features)
        examples = np.array([values[:count] for values in both.values()])
        model = ShrunkLogistic(examples, self.labels, self.weights).fit(prior, LOOSE_PENALTY)
        return _apply(model.slopes, model.intercept, features)


def _histories(
    network: Network, reference: np.ndarray, dated: bool, random: np.random.Generator
) -> Iterator[tuple[Network, np.ndarray]]:
    """The network as it stood at earlier times, each with the weight (0 to 1) of what was reported afterwards."""
    reports = network.reports[reference[network.reports[:, 0]]]
    if not len(reports):
        return
    mirna, disease, pmid = reports.T
    if dated:
        time = pmid
        _, study, size = np.unique(pmid, return_inverse=True, return_counts=True)
        # One screen that lists a hundred miRNAs is not a hundred pieces of evidence.
        weight = np.minimum(1, SMALL_STUDY / size[study])
    else:
        # Twin loci are reported together.
        pair = np.unique(network.twins[mirna] * network.shape[1] + disease, return_inverse=True)[1]
        time = 1 + random.permutation(pair.max() + 1)[pair]
        weight = np.ones(len(time))
    for cut in np.quantile(time[time > 0], EARLY_SHARES):
        late = time > cut
        later = np.zeros(network.shape, np.float32)
        np.maximum.at(later, (mirna[late], disease[late]), weight[late])
        papers = network.target_papers[network.target_papers[:, 1] <= (cut if dated else np.inf)]
        yield replace(network, reports=reports[~late], target_papers=papers), later


def _checked(network: Network, reference: np.ndarray | None, scored: Pairs | None) -> tuple[np.ndarray, Pairs]:
    mirnas, diseases = network.shape
    reference = np.ones(mirnas, bool) if reference is None else np.asarray(reference)
    if reference.shape != (mirnas,) or reference.dtype != bool or not reference.any():
        raise ValueError(f"reference must be a mask of the {mirnas} miRNAs, with at least one true")
    return reference, scored or (np.arange(mirnas)[:, None], np.arange(diseases))


class _Chosen(NamedTuple):
    pairs: Pairs
    labels: np.ndarray
    weights: np.ndarray


def _sample(outcome: np.ndarray, eligible: np.ndarray, random: np.random.Generator) -> _Chosen:
    """All positives, and enough negatives of each disease, weighted to stand for the rest."""
    positive = (outcome > 0) & eligible
    wanted = NEGATIVES_PER_POSITIVE * positive.sum(axis=0) + FEWEST_NEGATIVES
    chance = np.minimum(1, wanted / np.maximum(eligible.sum(axis=0), 1))
    rows, columns = np.nonzero(positive | (eligible & (random.random(outcome.shape, np.float32) < chance)))
    labels = positive[rows, columns]
    return _Chosen((rows, columns), labels, np.where(labels, outcome[rows, columns], 1 / chance[columns]))


def _apply(slopes: np.ndarray, intercept: float, features: dict[str, np.ndarray]) -> Fit:
    weights = dict(zip(features, slopes.tolist(), strict=True))
    log_odds = sum(weights[name] * values for name, values in features.items())
    return Fit(weights, expit(np.add(log_odds, intercept, dtype=float)))
