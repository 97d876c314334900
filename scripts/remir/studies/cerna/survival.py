"""Survival as the paper tests it, under permutation, and adjusted for age and stage."""

from itertools import groupby

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from remir.methods.risk_groups import FOLDS, RiskGroups, assign_folds, risk_groups
from remir.stats.multiple import benjamini_hochberg
from remir.stats.survival import CoxFits, cox, log_rank, martingale_residuals
from remir.studies.cerna.cohort import Cohort

Signatures = dict[str, dict[str, list[int]]]
"""For each signature, its RNAs and the cohort's columns that each is the sum of."""

PERMUTATIONS = 1000
MODELS_PER_BATCH = 1000
COX_COLUMNS = ["signature", "rna", "coefficient", "hazard_ratio", "lower_95", "upper_95", "p", "log_rank_p"]


def outcome(cohort: Cohort) -> tuple[np.ndarray, np.ndarray]:
    return cohort.followed["time"].to_numpy(), cohort.followed["event"].to_numpy().astype(int)


def high_risk(x: np.ndarray, coefficient: np.ndarray) -> np.ndarray:
    """The patients above the median of each model's fitted score."""
    score = (x * coefficient[..., None, :]).sum(axis=-1)
    return score > np.median(score, axis=-1, keepdims=True)


def published_models(cohort: Cohort, signatures: Signatures) -> pd.DataFrame:
    """A Cox model of each signature's RNAs, and a log-rank test of its fitted score, both unadjusted."""
    time, event = outcome(cohort)
    distinct = list({tuple(columns) for rnas in signatures.values() for columns in rnas.values()})
    place = {columns: number for number, columns in enumerate(distinct)}
    expression = cohort.expression([list(columns) for columns in distinct])[cohort.followed.index].T
    rows = []
    for size, same_size in groupby(signatures, key=lambda name: len(signatures[name])):
        names = list(same_size)
        for start in range(0, len(names), MODELS_PER_BATCH):
            batch = names[start : start + MODELS_PER_BATCH]
            x = expression[[[place[tuple(columns)] for columns in signatures[name].values()] for name in batch]].mT
            fits = cox(x, time, event)
            split = np.repeat(log_rank(high_risk(x, fits.coefficient), time, event).p, size)
            numbers = np.column_stack(
                [part.ravel() for part in (fits.coefficient, *fits.hazard_ratio(), fits.p, split)]
            )
            labels = [(name, rna) for name in batch for rna in signatures[name]]
            rows += [(*label, *values) for label, values in zip(labels, numbers.tolist(), strict=True)]
    return pd.DataFrame(rows, columns=COX_COLUMNS)


def permuted_p(cohort: Cohort, seed: int) -> pd.DataFrame:
    """P-values of random sets of one RNA of each type, with expression permuted against the patients."""
    rng = np.random.default_rng(seed)
    time, event = outcome(cohort)
    patients = cohort.followed.index.to_numpy()
    drawn = np.column_stack([rng.integers(block.start, block.stop, PERMUTATIONS) for block in cohort.blocks.values()])
    expression = cohort.expression(drawn.reshape(-1, 1).tolist())[patients].T.reshape(*drawn.shape, -1).mT
    x = np.stack([rng.permutation(model) for model in expression])
    fits = cox(x, time, event)
    return pd.DataFrame(
        {
            "log-rank of the fitted score (published)": log_rank(high_risk(x, fits.coefficient), time, event).p,
            "smallest Wald P of the RNAs (published)": fits.p.min(axis=1),
            "adjusted likelihood ratio (findings)": adjusted_test(x, covariates(cohort), time, event)[1],
        }
    )


def false_positive_rates(null: pd.DataFrame) -> pd.DataFrame:
    rates = {"permutations": null.count(), "share_below_0.05": (null < 0.05).sum() / null.count()}
    return pd.DataFrame(rates).rename_axis("test").reset_index()


def covariates(cohort: Cohort) -> pd.DataFrame:
    """Age and stage, each if it is known for most patients and can be fitted. An unknown value takes the mean."""
    known = cohort.followed[["age", "stage"]]
    filled = known.loc[:, known.notna().mean() >= 0.5].fillna(known.mean())
    usable: list[str] = []
    for name in filled:
        if np.isfinite(cox(filled[[*usable, name]].to_numpy()[None], *outcome(cohort)).log_likelihood[0]):
            usable.append(str(name))
    return filled[usable]


def adjusted_test(
    x: np.ndarray, known: pd.DataFrame, time: np.ndarray, event: np.ndarray
) -> tuple[CoxFits, np.ndarray]:
    """Fits, and the likelihood-ratio P of what each model's terms (models x patients x terms) add to `known`."""
    base = known.to_numpy(dtype=float)[None]
    fits = cox(np.concatenate([x, np.repeat(base, len(x), axis=0)], axis=2), time, event)
    gain = fits.log_likelihood - cox(base, time, event).log_likelihood
    return fits, chdtrc(x.shape[2], np.maximum(2 * gain, 0))


def adjusted_models(cohort: Cohort, models: dict[str, tuple[list[str], np.ndarray]]) -> pd.DataFrame:
    """One family of tests over every kind of model; each kind has names and an array of models x samples x terms."""
    time, event = outcome(cohort)
    known = covariates(cohort)
    tables = []
    for kind, (names, values) in models.items():
        x = values[:, cohort.followed.index]
        fits, p = adjusted_test(x / np.maximum(x.std(axis=1, keepdims=True), 1e-9), known, time, event)
        ratios = (part[:, 0] if x.shape[2] == 1 else np.nan for part in fits.hazard_ratio())
        columns = dict(zip(("hazard_ratio_per_sd", "lower_95", "upper_95"), ratios, strict=True))
        tables.append(pd.DataFrame({"signature": names, "kind": kind} | columns | {"p": p}))
    table = pd.concat(tables, ignore_index=True)
    table["p_adjusted"] = benjamini_hochberg(table["p"])
    return table.assign(adjusted_for=", ".join(known)).sort_values("p", kind="stable")


def out_of_fold_groups(
    x: np.ndarray,
    known: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    seed: int,
    permutations: int = PERMUTATIONS - 1,
) -> RiskGroups:
    rng = np.random.default_rng(seed)
    folds = assign_folds(event, rng)
    training = np.zeros((FOLDS, len(x)))
    for fold, row in enumerate(training):
        others = folds != fold
        row[others] = martingale_residuals(known[others], time[others], event[others])
    residuals = martingale_residuals(known, time, event)
    return risk_groups(x, known, folds, residuals, training, permutations=permutations, rng=rng)
