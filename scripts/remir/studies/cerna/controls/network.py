"""The published test of survival under permutation, and the published network under our own tests."""

import numpy as np
import pandas as pd

from remir.stats.multiple import benjamini_hochberg
from remir.stats.survival import cox, high_risk, log_rank
from remir.studies.cerna.findings.hypotheses import judge_triplets, why_untested
from remir.studies.cerna.findings.search import adjust_tumours
from remir.studies.cerna.findings.survival import adjusted_test, covariates
from remir.studies.cerna.results import Cohort, Signatures

PERMUTATIONS = 1000
MOST_TRIPLETS = 1000


def permuted_p(cohort: Cohort, seed: int) -> pd.DataFrame:
    """P-values of random sets of one RNA of each type, with expression permuted against the patients."""
    rng = np.random.default_rng(seed)
    time, event = cohort.outcome
    patients = cohort.followed.index.to_numpy()
    drawn = np.column_stack([rng.integers(block.start, block.stop, PERMUTATIONS) for block in cohort.blocks.values()])
    x = np.stack([rng.permutation(cohort.expression(columns[:, None].tolist())[patients]) for columns in drawn])
    fits, clinical = cox(x, time, event), covariates(cohort).filter(["age", "stage"])
    return pd.DataFrame(
        {
            "log-rank of the fitted score (published)": log_rank(high_risk(x, fits.coefficient), time, event).p,
            "smallest Wald P of the RNAs (published)": fits.p.min(axis=1),
            "adjusted likelihood ratio (findings)": adjusted_test(x, clinical, time, event)[1],
        }
    )


def false_positive_rates(null: pd.DataFrame) -> pd.DataFrame:
    rates = {"permutations": null.count(), "share_below_0.05": (null < 0.05).sum() / null.count()}
    return pd.DataFrame(rates).rename_axis("test").reset_index()


def judge_network(cohort: Cohort, signatures: Signatures, seed: int) -> pd.DataFrame:
    """The network's triplets, at most `MOST_TRIPLETS` at random, under our own tests of pattern and survival."""
    names = [name for name, rnas in signatures.items() if len(rnas) == 3]
    names = [names[row] for row in sorted(np.random.default_rng(seed).permutation(len(names))[:MOST_TRIPLETS])]
    names = [name for name in names if not why_untested(cohort, signatures[name], [*signatures[name].values()])]
    if not names:
        return pd.DataFrame(columns=["signature", "effect", "p", "p_adjusted", "unmet"])
    triplets = [list(signatures[name].values()) for name in names]
    table = judge_triplets(adjust_tumours(cohort), triplets, seed).tests[["effect", "p", "unmet"]]
    table.insert(0, "signature", names)
    table.insert(3, "p_adjusted", benjamini_hochberg(table["p"]))
    if not cohort.why_no_survival:
        x = np.stack([cohort.expression(rnas)[cohort.followed.index] for rnas in triplets])
        p = adjusted_test(x, covariates(cohort), *cohort.outcome)[1]
        table = table.assign(survival_p=p, survival_p_adjusted=benjamini_hochberg(p))
    return table.sort_values("p", kind="stable")
