"""How well a model's scores find the hidden links."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from remir.stats.crossed_pairs import Tally, tally
from remir.stats.roc import auc, average_precision
from remir.studies.association.controls.protocols import Trial
from remir.studies.association.results import AS_FINDINGS, IN_TIME, Measured, Measures

TOP = 10
# Crossings grow with the square of the hidden links. Past this many, a fixed sample of the miRNAs stands for all.
MOST_CROSSED_LINKS = 8000


def record(measures: Measures, protocol: str, trials: list[Trial], scores: dict[str, list[np.ndarray]]) -> None:
    """Add models by their scores in each trial. A protocol in time is also measured on the findings' candidates."""
    for model, matrices in scores.items():
        views = {protocol: (trials, matrices)}
        if protocol in IN_TIME and trials[0].network.same_product.nnz:
            trial, matrix = twins_as_one(trials[0], matrices[0])
            views[protocol + AS_FINDINGS] = [trial], [matrix]
        for name, view in views.items():
            if len(diseases := by_disease(by_fold(*view))):
                measures.setdefault(name, {})[model] = Measured(diseases, _crossings(*view))


def twins_as_one(trial: Trial, scores: np.ndarray) -> tuple[Trial, np.ndarray]:
    """A row for each mature product, which is a candidate only if none of its loci is linked."""
    network = trial.network
    order = np.concatenate(network.loci)
    starts = np.flatnonzero(np.diff(network.twins[order], prepend=-1))
    truth, is_open, best = (
        np.maximum.reduceat(matrix[order], starts)
        for matrix in (trial.truth, trial.candidates, np.where(trial.candidates, scores, -np.inf))
    )
    is_linked = network.links_of_product[order[starts]][:, trial.diseases]
    return replace(trial, truth=truth, candidates=is_open & ~is_linked), best


def by_fold(trials: list[Trial], scores: Iterable[np.ndarray]) -> pd.DataFrame:
    """A row for each `fold` and tested `disease` (a column of the network) that has both positives and negatives."""
    rows = []
    for fold, (trial, matrix) in enumerate(zip(trials, scores, strict=True)):
        for place in np.flatnonzero(np.isin(trial.diseases, trial.diseases if trial.tested is None else trial.tested)):
            kept = trial.candidates[:, place]
            truth, score = trial.truth[kept, place], matrix[kept, place]
            if truth.any() and not truth.all():
                measures = auc(truth, score), average_precision(truth, score), _top_precision(truth, score)
                rows.append((fold, trial.diseases[place], truth.sum(), *measures))
    table = pd.DataFrame(rows, columns=["fold", "disease", "positives", "auc", "average_precision", "top10_precision"])
    return table.astype(float).astype({"fold": int, "disease": int, "positives": int})


def mean_auc(folds: list[Trial], scores: Iterable[np.ndarray]) -> float:
    """The mean of `by_disease`'s AUC alone, for folds in which every pair is a candidate."""
    aucs = [
        (disease, auc(truth, score))
        for fold, matrix in zip(folds, scores, strict=True)
        for disease, truth, score in zip(fold.diseases, fold.truth.T, matrix.T, strict=True)
        if truth.any() and not truth.all()
    ]
    return pd.DataFrame(aucs, columns=["disease", "auc"]).groupby("disease")["auc"].mean().mean()


def by_disease(folds: pd.DataFrame) -> pd.DataFrame:
    """Means over the folds, indexed by the disease's column."""
    groups = folds.drop(columns="fold").groupby("disease")
    return groups.mean().assign(positives=groups["positives"].sum())


def _top_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """Ties for the last places share them."""
    places = min(TOP, len(scores))
    last = np.partition(scores, -places)[-places]
    above = scores > last
    return (truth[above].sum() + (places - above.sum()) * truth[scores == last].mean()) / places


def _crossings(trials: list[Trial], scores: list[np.ndarray]) -> Tally:
    diseases = np.unique(np.concatenate([trial.diseases for trial in trials]))
    total = np.zeros((2, len(diseases), len(diseases)), np.float32)
    for trial, matrix in zip(trials, scores, strict=True):
        # Each trial gets an equal part of the crossings.
        links = (trial.truth & trial.candidates).sum() * len(trials) ** 0.5
        rows = np.random.default_rng(0).permutation(len(matrix))
        rows = rows[: int(np.ceil(len(rows) * MOST_CROSSED_LINKS / max(links, 1)))]
        degrees = None if trial.held_out is None else trial.network.links[trial.held_out][rows].sum(axis=1)
        places = np.searchsorted(diseases, trial.diseases)
        total[:, places[:, None], places] += tally(trial.truth[rows], trial.candidates[rows], matrix[rows], degrees)
    return Tally(*total)
