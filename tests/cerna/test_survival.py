import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from remir.stats.survival import concordance, cox, kaplan_meier, log_rank, martingale_residuals


def patients(seed, count=60):
    rng = np.random.default_rng(seed)
    x = rng.normal(50, [1, 10, 0.1], (count, 3))
    return x, np.ceil(rng.exponential(6 / np.exp(0.7 * (x[:, 0] - 50)))), (rng.random(count) < 0.7).astype(int)


@given(st.integers(0, 10**6))
def test_cox_agrees_with_statsmodels_under_ties(seed):
    x, time, event = patients(seed)
    theirs, ours = PHReg(time, x - 50, event, ties="efron").fit(), cox(x[None], time, event)
    np.testing.assert_allclose(ours.coefficient[0], theirs.params, atol=1e-6)
    np.testing.assert_allclose(ours.p[0], theirs.pvalues, atol=1e-6)
    assert ours.log_likelihood[0] == pytest.approx(theirs.llf)


@given(st.integers(0, 10**6))
def test_curves_and_log_rank_agree_with_statsmodels(seed):
    x, time, event = patients(seed)
    marked = x[:, 0] > 50
    assert log_rank(marked, time, event).p == pytest.approx(survdiff(time, event, marked)[1], abs=1e-9)
    theirs, (times, surviving) = SurvfuncRight(time, event), kaplan_meier(time, event)
    np.testing.assert_allclose(surviving[np.isin(times, theirs.surv_times)], theirs.surv_prob, atol=1e-12)


def test_a_model_without_an_estimate_is_nan_and_spares_the_others():
    x, time, event = patients(1)
    time = time + np.arange(len(time)) / 1000
    columns = [x[:, 0], np.full(len(x), 0.1), x[:, 1], -time]
    fits = cox(np.stack([np.column_stack([column, x[:, 1]]) for column in columns]), time, event)
    assert np.isnan(fits.coefficient).all(axis=1).tolist() == [False, True, True, True]
    np.testing.assert_allclose(fits.coefficient[0], cox(x[None, :, :2], time, event).coefficient[0])


@pytest.mark.parametrize("terms", [0, 2])
def test_residuals_solve_the_score_equations(terms):
    x, time, event = patients(2)
    residuals = martingale_residuals(x[:, :terms], time, event)
    assert residuals.std() > 0.3
    np.testing.assert_allclose([residuals.sum(), *(residuals @ x[:, :terms])], 0, atol=1e-5)


@pytest.mark.real_data
def test_against_r(data):
    table, models, splits = (
        pd.read_csv(data / f"cerna/reference/{name}.tsv", sep="\t") for name in ("survival_input", "coxph", "survdiff")
    )
    time, event = table["time"].to_numpy(), table["event"].to_numpy()
    models["model"] = models["model"].mask(models["model"] == "univariate", models["term"])
    for name, terms in models.groupby("model"):
        x = table[terms["term"]].to_numpy()
        fit = cox(x[None], time, event)
        ours = np.vstack([fit.coefficient, fit.standard_error, *fit.hazard_ratio(), fit.p]).T
        np.testing.assert_allclose(ours, terms[["coef", "se", "hr", "lower95", "upper95", "wald_p"]], rtol=0, atol=1e-6)
        score = x @ fit.coefficient[0]
        assert fit.log_likelihood[0] == pytest.approx(terms["loglik"].iloc[0], abs=1e-6)
        assert concordance(score, time, event) == pytest.approx(terms["concordance"].iloc[0], abs=1e-6)
        value = score if len(terms) > 1 else x[:, 0]
        test = log_rank(value > np.median(value), time, event)
        theirs = splits.set_index("split").loc[name, ["observed_high", "expected_high", "chisq", "p"]]
        np.testing.assert_allclose([test.observed, test.expected, test.chi_square, test.p], theirs, rtol=0, atol=1e-6)
