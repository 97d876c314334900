import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2
from statsmodels.duration.hazard_regression import PHReg

from remir.studies.cerna.controls.network import false_positive_rates, permuted_p
from remir.studies.cerna.findings import survival


def followed(rng, patients=150):
    """Stage alone decides the hazard."""
    stage = rng.integers(1, 5, patients).astype(float)
    death, last_seen = rng.exponential(np.exp(-0.7 * stage)), rng.uniform(0, 0.5, patients)
    return stage, np.minimum(death, last_seen), (death < last_seen).astype(int)


def test_adjustment_removes_an_effect_that_runs_through_stage():
    rng = np.random.default_rng(0)
    stage, time, event = followed(rng)
    x = (stage + rng.normal(size=(300, len(stage))))[..., None]
    known = pd.DataFrame({"stage": stage})
    _, p = survival.adjusted_test(x, known, time, event)
    assert (survival.adjusted_test(x, known[[]], time, event)[1] < 0.05).mean() > 0.9
    assert (p < 0.05).mean() < 0.09
    full, base = (PHReg(time, terms, event).fit().llf for terms in (np.column_stack([x[0], stage]), stage[:, None]))
    assert p[0] == pytest.approx(chi2.sf(2 * (full - base), 1))


def test_out_of_fold_groups_find_a_true_effect_among_noise():
    rng = np.random.default_rng(1)
    stage, time, event = followed(rng)
    x = np.column_stack([stage[:, None] + rng.normal(0, 0.5, (len(stage), 3)), rng.normal(size=(len(stage), 40))])
    groups = survival.out_of_fold_groups(x, x[:, :0], time, event, 0, permutations=99)
    assert groups.p == 0.01
    assert stage[groups.high].mean() > stage[~groups.high].mean() + 1


@pytest.mark.slow
def test_out_of_fold_p_is_valid_when_expression_only_follows_stage():
    rng = np.random.default_rng(2)
    p = []
    for seed in range(100):
        stage, time, event = followed(rng, 80)
        x = stage[:, None] + rng.normal(size=(len(stage), 30))
        p.append(survival.out_of_fold_groups(x, stage[:, None], time, event, seed, permutations=19).p)
    assert np.mean(np.array(p) <= 0.05) <= 0.1


def test_the_published_split_is_too_often_significant(inputs):
    rates = false_positive_rates(permuted_p(inputs.prepare().cohort, 0))["share_below_0.05"]
    assert rates[0] > 0.12
    assert rates[2] < 0.09


def test_covariates_are_used_where_known(inputs):
    inputs.edit("samples", lambda table: table.assign(age=table["age"].where(table.index < 10, "NA")))
    inputs.edit("samples", lambda table: table.assign(stage=table["stage"].where(table.index > 5, "Stage X")))
    known = survival.covariates(inputs.prepare(covariates=[]).cohort)
    assert list(known) == ["stage"] and known["stage"].notna().all() and len(known) == 60


def test_copies_of_one_signal_count_once():
    rng = np.random.default_rng(3)
    first, second = rng.normal(size=(2, 300))
    time, event = rng.exponential(np.exp(-first - 0.6 * second)), np.ones(300, dtype=int)
    x = np.column_stack([first, *rng.normal(first, 0.5, (10, 300)), second, rng.normal(size=300)])
    known = pd.DataFrame(index=range(300))
    p = survival.adjusted_test(x.T[..., None], known, time, event)[1]
    tests = pd.DataFrame({"signature": list("abcdefghijklm"), "p": p, "p_adjusted": p * 13})
    assert survival.independent_signals(x, tests, known, time, event).tolist() == ["a"] * 11 + ["l", ""]
