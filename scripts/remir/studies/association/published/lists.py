"""The paper's lists of doubtful and new links, by its program's rule and by other readings of its text."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from remir.stats.roc import auc, roc_curve
from remir.studies.association.controls.protocols import Trial
from remir.studies.association.published.quoted import BREAST, PAPER_NEW_LINKS, PAPER_TABLE3
from remir.studies.association.results import Dataset

# The authors' program lists pairs only from folds with this AUC, and only from the two ends of the ranking.
TRUSTED_AUC = 0.8
RATE, COMPLEMENT = 0.85, 0.15
PROGRAM, LITERAL = "true positive rate below 0.15", "true positive rate above 0.85"
READINGS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    PROGRAM: lambda pairs: pairs["true_positive_rate"] < COMPLEMENT,
    LITERAL: lambda pairs: pairs["true_positive_rate"] > RATE,
    "true positive rate below 0.85": lambda pairs: pairs["true_positive_rate"] < RATE,
    "true negative rate above 0.85": lambda pairs: pairs["false_positive_rate"] < COMPLEMENT,
    "precision above 0.85": lambda pairs: pairs["precision"] > RATE,
    "cosine above 0.85": lambda pairs: pairs["score"] > RATE,
}
TRUSTED_FOLDS = "folds with an AUC above 0.8"
TRIED = "tried as the lists differ"
LISTED = ["disease", "mirna", "score", "false_positive_rate", "true_positive_rate", "fold", "fold_auc"]


def rated_pairs(data: Dataset, trials: list[Trial], scores: list[np.ndarray]) -> pd.DataFrame:
    """Every scored pair, with the rates of its disease's ROC curve at the pair's own score."""
    parts = []
    for fold, (trial, matrix) in enumerate(zip(trials, scores, strict=True), 1):
        for disease, truth, score in zip(trial.diseases, trial.truth.T, matrix.T, strict=True):
            if truth.any() and not truth.all():
                same = {"disease": disease, "fold": fold, "fold_auc": auc(truth, score)}
                part = {name: np.broadcast_to(value, len(score)) for name, value in same.items()}
                parts.append(part | {"mirna": trial.mirnas, "known": truth, "score": score} | _rates(truth, score))
    table = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]}, copy=False)
    return table.assign(
        mirna=pd.Categorical.from_codes(table["mirna"], data.mirnas),
        disease=pd.Categorical.from_codes(table["disease"], data.diseases),
    )


def _rates(truth: np.ndarray, score: np.ndarray) -> dict[str, np.ndarray]:
    # A curve has a point for each distinct score, after its origin.
    point = 1 + np.unique(-score, return_inverse=True)[1]
    false_rate, true_rate = (rate[point] for rate in roc_curve(truth, score))
    true, false = true_rate * truth.sum(), false_rate * (~truth).sum()
    return {"false_positive_rate": false_rate, "true_positive_rate": true_rate, "precision": true / (true + false)}


def ends_of_rankings(folds: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Known pairs at the bottom of a fold's ranking (doubtful), and unknown pairs at its top (new)."""
    trusted = folds[folds["fold_auc"] > TRUSTED_AUC]
    doubtful, new = (
        trusted.loc[is_listed, LISTED].astype({"disease": str, "mirna": str}).sort_values(["disease", "mirna"])
        for is_listed in (
            trusted["known"] & (trusted["false_positive_rate"] > RATE),
            ~trusted["known"] & READINGS[PROGRAM](trusted),
        )
    )
    return doubtful, new


def readings(folds: pd.DataFrame, all_links: pd.DataFrame, case_study: str, *, is_papers_data: bool) -> pd.DataFrame:
    """The size of the list of new links under each reading, from the folds and from one fit to all links."""
    fits = {
        TRUSTED_FOLDS: folds[folds["fold_auc"] > TRUSTED_AUC],
        "all folds": folds,
        "fitted to all links, tested diseases": all_links[all_links["disease"].isin(folds["disease"].unique())],
        "fitted to all links, all diseases": all_links,
    }
    sources = {(TRUSTED_FOLDS, PROGRAM): "the authors' program", ("all folds", LITERAL): "the paper's words"}
    rows = []
    for fit, pairs in fits.items():
        for reading, rule in READINGS.items():
            new = pairs.loc[~pairs["known"] & rule(pairs), ["disease", "mirna"]]
            row: dict[str, object] = {"fit": fit, "reading": reading, "basis": sources.get((fit, reading), TRIED)}
            row |= {"new_links": len(new), "diseases": new["disease"].nunique()}
            row["of_case_study"] = (new["disease"] == case_study).sum()
            if is_papers_data:
                row["of_table3"] = new.loc[new["disease"] == BREAST, "mirna"].isin(PAPER_TABLE3).sum()
            rows.append(row)
    table = pd.DataFrame(rows)
    if is_papers_data:
        tried = table[table["basis"] == TRIED]
        closest = (tried["new_links"] - PAPER_NEW_LINKS).abs().idxmin()
        table.loc[closest, "basis"] = f"chosen because it comes closest to the paper's {PAPER_NEW_LINKS} links"
    return table
