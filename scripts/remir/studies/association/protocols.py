"""Ways of hiding links from a model, and the measures of how well it finds them again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from remir.methods.link_predictor import is_dated
from remir.methods.network import Network
from remir.stats.roc import auc, average_precision

FOLDS = 5
PAPER_MIN_MIRNAS = 20
MOST_TESTED = 200
FEWEST_GAINED = 5
EARLY_SHARE = 0.7
TOP = 10

RANDOM_FOLDS = "paper's folds"
TWIN_FOLDS = "twin loci together"
LATER_RELEASE = "later release"
LATER_PAPERS = "later papers"
UNSEEN_DISEASES = "unseen diseases"
NOTHING_TO_TEST = "no disease has enough miRNAs with and without a link to be cross-validated (see min_mirnas)"


@dataclass(frozen=True)
class Trial:
    """One fit. `truth` and `candidates` are the scored miRNAs x `diseases`."""

    network: Network
    held_out: np.ndarray | None
    """The miRNAs whose link to the scored disease a model must not read. If None, all miRNAs are scored."""
    diseases: np.ndarray
    truth: np.ndarray
    candidates: np.ndarray


def testable_diseases(network: Network, min_mirnas: int | None) -> np.ndarray:
    """The columns of the best-known diseases, most links first.

    By default they need 20 miRNAs, as in the paper; a table with few such diseases has its ten best tested.
    """
    counts = network.links.sum(axis=0)
    order = np.argsort(-counts, kind="stable")[:MOST_TESTED]
    least = min_mirnas or np.clip(counts[order[:10]].min(), 3, PAPER_MIN_MIRNAS)
    enough = (counts[order] >= least) & (counts[order] <= network.shape[0] - 3)
    return order[enough & (network.shape[0] >= 2 * FOLDS)]


def cross_validation(network: Network, diseases: np.ndarray, seed: int, *, twins_together: bool = False) -> list[Trial]:
    """Five folds of miRNAs, the same for all diseases."""
    groups = network.twins if twins_together else np.arange(network.shape[0])
    folds = (np.random.default_rng(seed).permutation(groups.max() + 1) % FOLDS)[groups]
    masks = [folds == fold for fold in np.unique(folds)]
    truths = [network.links[mask][:, diseases] for mask in masks]
    trials = [Trial(network, mask, diseases, one, np.ones_like(one)) for mask, one in zip(masks, truths, strict=True)]
    return trials if len(trials) > 1 and len(diseases) else []


def later_release(network: Network, diseases: np.ndarray, later: np.ndarray) -> list[Trial]:
    """Rank the unlinked miRNAs of each disease that gains at least five."""
    candidates = ~network.links & network.links.any(axis=1, keepdims=True)
    gained = diseases[(later & candidates).sum(axis=0)[diseases] >= FEWEST_GAINED]
    return [Trial(network, None, gained, later[:, gained], candidates[:, gained])] if len(gained) else []


def later_papers(network: Network, diseases: np.ndarray) -> list[Trial]:
    """The same within one table: its last 30% of reports, by PubMed id, stand for the later release."""
    pmids, papers = network.reports[:, 2], network.target_papers
    if not is_dated(pmids):
        return []
    cut = np.quantile(pmids[pmids > 0], EARLY_SHARE)
    early = replace(network, reports=network.reports[pmids <= cut], target_papers=papers[papers[:, 1] <= cut])
    return later_release(early, diseases, network.links)


def unseen_diseases(network: Network, diseases: np.ndarray) -> list[Trial]:
    """Remove every link of a fifth of the diseases at a time."""
    trials = []
    for unseen in (diseases[fold::FOLDS] for fold in range(min(FOLDS, len(diseases)))):
        rest = replace(network, reports=network.reports[~np.isin(network.reports[:, 1], unseen)])
        # A miRNA with no link left is in the table only because of a hidden one.
        candidates = np.repeat(rest.links.any(axis=1, keepdims=True), len(unseen), axis=1)
        trials.append(Trial(rest, None, unseen, network.links[:, unseen], candidates))
    return trials


def measure(trials: list[Trial], scores: Iterable[np.ndarray]) -> pd.DataFrame:
    """A row for each `fold` and `disease` (a column of the network) that has both positives and negatives."""
    rows = []
    for fold, (trial, matrix) in enumerate(zip(trials, scores, strict=True)):
        for disease, truth, score, kept in zip(
            trial.diseases, trial.truth.T, matrix.T, trial.candidates.T, strict=True
        ):
            truth, score = truth[kept], score[kept]
            if truth.any() and not truth.all():
                measures = auc(truth, score), average_precision(truth, score), _top_precision(truth, score)
                rows.append((fold, disease, truth.sum(), *measures))
    table = pd.DataFrame(rows, columns=["fold", "disease", "positives", "auc", "average_precision", "top10_precision"])
    return table.astype(float).astype({"fold": int, "disease": int, "positives": int})


def by_disease(measured: pd.DataFrame) -> pd.DataFrame:
    """Means over the folds, indexed by the disease's column."""
    groups = measured.drop(columns="fold").groupby("disease")
    return groups.mean().assign(positives=groups["positives"].sum())


def _top_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """Ties for the last places share them."""
    places = min(TOP, len(scores))
    last = np.partition(scores, -places)[-places]
    above = scores > last
    return (truth[above].sum() + (places - above.sum()) * truth[scores == last].mean()) / places
