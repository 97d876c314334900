"""What modules, regulators and the RNAs of triplets add to the clinical facts in predicting survival."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from remir.methods.risk_groups import FOLDS, RiskGroups, assign_folds, risk_groups
from remir.results import NotRun, Result
from remir.samples.columns import columns_of
from remir.stats.multiple import benjamini_hochberg
from remir.stats.survival import CoxFits, concordance, cox, martingale_residuals
from remir.studies.cerna.results import LEVEL, Cohort, Findings, Inputs, Modules, sheet_columns

TABLES = ("findings/survival", "findings/risk_groups", "findings/risk_test", "findings/risk_model")
PERMUTATIONS = 999
# With fewer, the likelihood ratio test turns liberal.
DEATHS_PER_COVARIATE = 10


def find_survival(prepare: Inputs, findings: Findings, modules: Modules, seed: int) -> Result:
    cohort, rnas = prepare.cohort, _distinct(findings.rnas)
    if why_not := cohort.why_no_survival or ("" if modules.names or rnas else "There is no module or finding to test."):
        return Result(tables={**dict.fromkeys(TABLES, NotRun(why_not))})
    x = np.hstack([modules.activity, cohort.expression(list(rnas.values()))])[cohort.followed.index]
    x = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-9)
    kinds = ["module"] * len(modules.names) + ["RNA"] * len(rnas)
    terms = pd.DataFrame({"signature": [*modules.names, *rnas], "kind": kinds})
    known, (time, event) = covariates(cohort), cohort.outcome

    fits, p = adjusted_test(x.T[..., None], known, time, event)
    adjusted_for = ", ".join(sheet_columns(known.columns))
    tests = terms.assign(**hazard_ratios(fits), p=p, p_adjusted=benjamini_hochberg(p), adjusted_for=adjusted_for)
    tests["signal"] = independent_signals(x, tests, known, time, event)
    tests["name"] = [*modules.table("findings/modules")["name"], *rnas]

    groups = out_of_fold_groups(x, known.to_numpy(dtype=float), time, event, seed)
    patients = cohort.followed[["sample", "time", "event"]].reset_index(drop=True)
    test = {"patients": len(x), "deaths": event.sum(), "concordance": concordance(groups.score, time, event)}
    model = terms.assign(name=tests["name"], weight=groups.weights).query("weight != 0")
    tables = [
        tests.sort_values("p", kind="stable", ignore_index=True),
        patients.assign(score=groups.score, risk=np.where(groups.high, "high", "low")),
        pd.DataFrame([test | {"permutation_p": groups.p}]),
        model.sort_values("weight", key=np.abs, ascending=False, ignore_index=True),
    ]
    return Result(tables=dict(zip(TABLES, tables, strict=True)))


def _distinct(rnas: dict[str, list[int]]) -> dict[str, list[int]]:
    """Two arms that one precursor measures are one test, under the name of the first."""
    first_names: dict[tuple[int, ...], str] = {}
    for name, columns in rnas.items():
        first_names.setdefault(tuple(columns), name)
    return {name: rnas[name] for name in first_names.values()}


def hazard_ratios(fits: CoxFits) -> dict[str, np.ndarray]:
    """Table columns for each model's first term, which has unit variance."""
    ratio, lower, upper = fits.hazard_ratio()
    return {"hazard_ratio_per_sd": ratio[:, 0], "lower_95": lower[:, 0], "upper_95": upper[:, 0]}


def covariates(cohort: Cohort) -> pd.DataFrame:
    """Age and stage if most patients have them, with the mean for the rest; then others while the deaths allow."""
    clinical = cohort.followed[["age", "stage"]]
    clinical = clinical.loc[:, clinical.notna().mean() >= 0.5].fillna(clinical.mean())
    others = cohort.tumour_covariates.loc[cohort.followed.index]
    repeated = [
        term for term in others.columns if any(columns_of(name, sheet_columns([term])) for name in clinical.columns)
    ]
    offered = clinical.join(others.drop(columns=repeated))
    time, event = cohort.outcome
    usable: list[str] = []
    for name in offered.columns:
        if name in clinical or len(usable) < event.sum() // DEATHS_PER_COVARIATE:
            fit = cox(offered[[*usable, name]].to_numpy(dtype=float)[None], time, event)
            if np.isfinite(fit.log_likelihood[0]):
                usable.append(name)
    return offered[usable]


def adjusted_test(
    x: np.ndarray, known: pd.DataFrame, time: np.ndarray, event: np.ndarray
) -> tuple[CoxFits, np.ndarray]:
    """Fits, and the likelihood-ratio P of what each model's terms (models x patients x terms) add to `known`."""
    base = known.to_numpy(dtype=float)[None]
    fits = cox(np.concatenate([x, np.repeat(base, len(x), axis=0)], axis=2), time, event)
    gain = fits.log_likelihood - cox(base, time, event).log_likelihood
    return fits, chdtrc(x.shape[2], np.maximum(2 * gain, 0))


def independent_signals(
    x: np.ndarray, tests: pd.DataFrame, known: pd.DataFrame, time: np.ndarray, event: np.ndarray
) -> np.ndarray:
    """For each column of `x` that passes, the name of the one that leads its signal.

    From the best down, a column leads a signal of its own if it adds to those before it, by Bonferroni's bound over
    the columns that pass. Otherwise it goes with the leader that it follows most closely.
    """
    names, signals = tests["signature"].to_numpy(), np.full(len(tests), "", dtype=object)
    passing = tests[tests["p_adjusted"] <= LEVEL].sort_values("p", kind="stable").index
    leaders: list[int] = []
    for column in passing:
        given = pd.DataFrame(np.column_stack([known, x[:, leaders]]))
        if not leaders or adjusted_test(x[None, :, [column]], given, time, event)[1][0] <= LEVEL / len(passing):
            leaders.append(column)
        signals[column] = names[leaders[np.abs(x[:, column] @ x[:, leaders]).argmax()]]
    return signals


def out_of_fold_groups(
    x: np.ndarray, known: np.ndarray, time: np.ndarray, event: np.ndarray, seed: int, permutations: int = PERMUTATIONS
) -> RiskGroups:
    rng = np.random.default_rng(seed)
    folds = assign_folds(event, rng)
    training = np.zeros((FOLDS, len(x)))
    for fold, row in enumerate(training):
        others = folds != fold
        row[others] = martingale_residuals(known[others], time[others], event[others])
    residuals = martingale_residuals(known, time, event)
    return risk_groups(x, known, folds, residuals, training, permutations=permutations, rng=rng)
