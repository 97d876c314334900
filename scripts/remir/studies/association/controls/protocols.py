"""Ways of hiding links from a model."""

from dataclasses import dataclass, replace

import numpy as np

from remir.methods.link_predictor import is_dated
from remir.methods.network import Network
from remir.studies.association import results
from remir.studies.association.results import Dataset

FOLDS = 5
PAPER_MIN_MIRNAS = 20
WANTED_TESTED, MOST_TESTED = 10, 200
# Of linked miRNAs, and of unlinked ones.
FEWEST_OF_A_CLASS = 3
FEWEST_GAINED = 5
EARLY_SHARE = 0.7
# A protocol in time also scores little-known diseases, for the crossed pairs, until it has this many pairs.
MOST_SCORED_PAIRS = 250_000
NOTHING_TO_TEST = "no disease has enough links, and enough pairs without one, to be tested (see min_mirnas)"


@dataclass(frozen=True)
class Trial:
    """One fit. `truth` and `candidates` are the scored miRNAs x `diseases`."""

    network: Network
    diseases: np.ndarray
    truth: np.ndarray
    candidates: np.ndarray
    held_out: np.ndarray | None = None
    """The miRNAs whose link to the scored disease a model must not read. If None, all miRNAs are scored."""
    tested: np.ndarray | None = None
    """Those of `diseases` that have enough links for an AUC of their own, if not all."""

    @property
    def mirnas(self) -> np.ndarray:
        return np.arange(self.network.shape[0]) if self.held_out is None else np.flatnonzero(self.held_out)

    @property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The scored block of a matrix of all miRNAs and diseases."""
        return self.mirnas[:, None], self.diseases

    @property
    def reference(self) -> np.ndarray:
        """A mask of the miRNAs to learn from."""
        return np.ones(self.network.shape[0], bool) if self.held_out is None else ~self.held_out


def trials_of(protocol: str, data: Dataset, min_mirnas: int | None, seed: int) -> list[Trial]:
    """No trial if the table is too small for the protocol, or lacks the dates or the later release that it needs."""
    network = data.network
    tested = testable_diseases(network, min_mirnas)
    if not len(tested):
        return []
    match protocol:
        case results.RANDOM_FOLDS | results.TWIN_FOLDS:
            return cross_validation(network, tested, seed, twins_together=protocol == results.TWIN_FOLDS)
        case results.HIDDEN_LINKS:
            return hidden_links(network, tested, seed)
        case results.LATER_RELEASE:
            return [] if data.later is None else later_release(network, tested, data.later)
        case results.LATER_PAPERS:
            return later_papers(network, tested)
        case results.UNSEEN_DISEASES:
            return unseen_diseases(network, tested)
    raise ValueError(f"there is no protocol {protocol!r}")


def testable_diseases(network: Network, min_mirnas: int | None) -> np.ndarray:
    """The columns of the best-known diseases, most links first.

    By default they need 20 miRNAs, as in the paper; a table with few such diseases has its ten best tested.
    """
    counts = network.links.sum(axis=0)
    order = np.argsort(-counts, kind="stable")[:MOST_TESTED]
    least = min_mirnas or np.clip(counts[order[:WANTED_TESTED]].min(), FEWEST_OF_A_CLASS, PAPER_MIN_MIRNAS)
    enough = (counts[order] >= least) & (network.shape[0] - counts[order] >= FEWEST_OF_A_CLASS)
    return order[enough & (network.shape[0] >= 2 * FOLDS)]


def cross_validation(network: Network, diseases: np.ndarray, seed: int, *, twins_together: bool = False) -> list[Trial]:
    """Five folds of miRNAs, the same for all diseases."""
    folds = _folds(network.twins if twins_together else np.arange(network.shape[0]), seed)
    masks = [folds == fold for fold in np.unique(folds)]
    truths = [network.links[mask][:, diseases] for mask in masks]
    trials = [Trial(network, diseases, one, np.ones_like(one), mask) for mask, one in zip(masks, truths, strict=True)]
    return trials if len(trials) > 1 and len(diseases) else []


def hidden_links(network: Network, diseases: np.ndarray, seed: int) -> list[Trial]:
    """Five folds of pairs, with twins together. Each hides one fifth of every tested disease's miRNAs at once."""
    folds = np.full(network.shape, -1, np.int8)
    folds[:, diseases] = (_folds(network.twins, seed)[:, None] + np.arange(len(diseases))) % FOLDS
    return [_without(network, folds == fold, diseases) for fold in range(FOLDS)]


def unseen_diseases(network: Network, diseases: np.ndarray) -> list[Trial]:
    """Remove every link of a fifth of the diseases at a time."""
    groups = [diseases[fold::FOLDS] for fold in range(min(FOLDS, len(diseases)))]
    masks = (np.broadcast_to(np.isin(np.arange(network.shape[1]), unseen), network.shape) for unseen in groups)
    return [_without(network, mask, unseen) for mask, unseen in zip(masks, groups, strict=True)]


def later_release(network: Network, diseases: np.ndarray, later: np.ndarray) -> list[Trial]:
    """Rank the unlinked miRNAs of each disease that gains a link. Those of `diseases` that gain five are tested."""
    candidates = ~network.links & network.links.any(axis=1, keepdims=True)
    gained, counts = (later & candidates).sum(axis=0), network.links.sum(axis=0)
    tested = diseases[gained[diseases] >= FEWEST_GAINED]
    others = np.argsort(-counts, kind="stable")
    others = others[(gained[others] > 0) & (counts[others] > 0) & ~np.isin(others, tested)]
    scored = np.concatenate([tested, others])[: max(len(tested), MOST_SCORED_PAIRS // network.shape[0])]
    return [Trial(network, scored, later[:, scored], candidates[:, scored], tested=tested)] if len(tested) else []


def later_papers(network: Network, diseases: np.ndarray) -> list[Trial]:
    """The same within one table: its last 30% of reports, by PubMed id, stand for the later release."""
    pmids, papers = network.reports[:, 2], network.target_papers
    if not is_dated(pmids):
        return []
    cut = np.quantile(pmids[pmids > 0], EARLY_SHARE)
    early = replace(network, reports=network.reports[pmids <= cut], target_papers=papers[papers[:, 1] <= cut])
    return later_release(early, diseases, network.links)


def _folds(groups: np.ndarray, seed: int) -> np.ndarray:
    return (np.random.default_rng(seed).permutation(groups.max() + 1) % FOLDS)[groups]


def _without(network: Network, hidden: np.ndarray, diseases: np.ndarray) -> Trial:
    rest = replace(network, reports=network.reports[~hidden[network.reports[:, 0], network.reports[:, 1]]])
    # A miRNA with no link left is in the table only because of a hidden one.
    candidates = hidden[:, diseases] & rest.links.any(axis=1, keepdims=True)
    return Trial(rest, diseases, network.links[:, diseases], candidates)
