"""The search behind the findings: its statistics against statsmodels, and its errors and power on planted truth."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.miscmodels.ordinal_model import OrderedModel

from benchmarks.epistasis_error_rates import SCENARIOS, measure
from remir.methods import interaction_scan
from remir.methods.interaction_scan import PairScan
from remir.methods.null_models import fit_null
from remir.methods.stepwise import feature_scores, find_effects
from remir.studies.epistasis.simulate import correlated_scores


def cohort(seed, samples=200, features=20):
    rng = np.random.default_rng(seed)
    return correlated_scores(samples, features, rng), rng.normal(size=samples), rng


def terms(search):
    return {(one.i, one.j) for one in search.discoveries}


@given(seed=st.integers(0, 1000), ordinal=st.booleans())
def test_pair_scores_equal_those_of_separate_regressions(seed, ordinal):
    x, noise, rng = cohort(seed, 50, 6)
    x[:, 3] = x[:, 1]
    known = np.column_stack([rng.normal(size=50), x[:, 4]])
    y = noise + known[:, 0]
    null = fit_null(np.digitize(y, [-1, 1]) if ordinal else y, known, ordinal=ordinal)
    residuals = np.column_stack([null.residual, null.permuted(3, rng)])
    scores = []
    for i, j in combinations(range(6), 2):
        others = np.column_stack([np.ones(50), known, x[:, i], x[:, j]]) * null.root_weight[:, None]
        product = x[:, i] * x[:, j] * null.root_weight
        product -= others @ np.linalg.lstsq(others, product)[0]
        scores.append(np.abs(product @ residuals) / np.linalg.norm(product))
    scan = PairScan(x, null)
    assert scan.top()[0][1] == pytest.approx(np.max(scores, axis=0)[0])
    np.testing.assert_allclose(scan.maxima(residuals), np.max(scores, axis=0), rtol=1e-4)


def test_the_size_of_the_tiles_changes_no_score(monkeypatch):
    x, y, rng = cohort(4, 40, 23)
    null = fit_null(y, np.empty((40, 0)), ordinal=False)
    scan, residuals = PairScan(x, null), null.permuted(7, rng)
    (terms, scores), maxima = zip(*scan.top(253), strict=True), scan.maxima(residuals)
    assert sorted(terms) == list(combinations(range(23), 2))
    for name, size in {"TILE_FIRSTS": 3, "TILE_PAIRS": 15, "PERMUTATIONS_AT_ONCE": 2}.items():
        monkeypatch.setattr(interaction_scan, name, size)
    assert scan.top(253) == [(term, pytest.approx(score)) for term, score in zip(terms, scores, strict=True)]
    np.testing.assert_allclose(scan.maxima(residuals), maxima, rtol=1e-5)


def test_a_numeric_finding_has_the_effect_and_p_of_least_squares():
    x, noise, rng = cohort(1)
    batch = rng.integers(2, size=(200, 1))
    y = 50 + 10 * (x[:, 2] * x[:, 9] + batch[:, 0] + noise)
    (found,) = find_effects(x, y, batch).discoveries
    a, b = feature_scores(x)[:, [2, 9]].T
    expected = sm.OLS(y, sm.add_constant(np.column_stack([a * b, a, b, batch]))).fit()
    assert (found.i, found.j) == (2, 9)
    np.testing.assert_allclose([found.effect, found.p], [expected.params[1], expected.pvalues[1]], rtol=1e-6)


@pytest.mark.parametrize("cuts", [[0.5], [-1, 0, 1.5]])
def test_proportional_odds_agrees_with_statsmodels(cuts):
    x, noise, _ = cohort(2, 400, 3)
    y = np.digitize(x @ [1, -0.5, 0] + 2 * noise, cuts)
    expected = OrderedModel(y, x, distr="logit").fit(method="bfgs", disp=False).params[:3]
    np.testing.assert_allclose(fit_null(y, x, ordinal=True).coefficients, expected, atol=0.005)


def test_without_known_terms_an_ordinal_phenotype_is_plainly_permuted():
    null = fit_null(np.repeat([1, 2, 4], [5, 20, 9]), np.empty((34, 0)), ordinal=True)
    permuted = null.permuted(10, np.random.default_rng(0))
    np.testing.assert_allclose(np.sort(permuted, axis=0).T, np.tile(np.sort(null.residual), (10, 1)), atol=1e-9)
    assert not np.allclose(permuted[:, 0], null.residual)


@pytest.mark.parametrize("cuts", [None, [0], [-1.5, 0, 1.5]])
def test_finds_each_planted_signal_once_with_any_number_of_threads(cuts):
    x, noise, _ = cohort(3, 400)
    y = x[:, 0] - x[:, 7] + x[:, 4] * x[:, 13] + noise
    y = np.digitize(y, cuts) if cuts else y
    search = find_effects(x, y, ordinal=bool(cuts))
    assert {(one.i, one.j): np.sign(one.effect) for one in search.discoveries} == {(0, 0): 1, (7, 7): -1, (4, 13): 1}
    assert search == find_effects(x, y, ordinal=bool(cuts), threads=3)


def test_finds_a_pair_of_genotypes_that_also_have_main_effects():
    rng = np.random.default_rng(4)
    x = rng.binomial(2, 0.4, (600, 30)) - 1.0
    y = x[:, 3] + x[:, 8] + 0.8 * x[:, 3] * x[:, 8] + rng.normal(size=600)
    assert terms(find_effects(x, y)) == {(3, 3), (8, 8), (3, 8)}


def test_a_twin_is_an_alternative_and_not_a_second_row():
    x, noise, _ = cohort(8)
    x[:, 15] = x[:, 2]
    (found,) = find_effects(x, x[:, 2] * x[:, 9] + noise).discoveries
    assert ((found.i, found.j), found.alternatives) == ((2, 9), [(9, 15)])


def test_a_covariate_explains_away_what_it_confounds():
    x, noise, rng = cohort(5)
    batch = rng.integers(2, size=(200, 1))
    x[:, [5]] += 3 * batch
    y = 2 * batch[:, 0] + noise
    assert (5, 5) in terms(find_effects(x, y))
    assert not terms(find_effects(x, y, batch))


def test_a_curve_in_one_feature_is_no_interaction_with_its_neighbour():
    x, noise, rng = cohort(6)
    x[:, 1] = x[:, 0] + 0.4 * rng.normal(size=200)
    assert not terms(find_effects(x, x[:, 0] ** 2 + 0.5 * noise))


def test_a_feature_that_separates_the_groups_is_the_only_finding():
    x, _, _ = cohort(7)
    (found,) = find_effects(x, x[:, 6] > 0, ordinal=True).discoveries
    assert (found.i, found.j) == (6, 6)
    assert 0 < found.effect < 30


@pytest.mark.slow
@pytest.mark.real_data
@pytest.mark.parametrize(("scenario", "runs"), [("Permuted stages", 200), ("Three main effects, numeric", 60)])
def test_error_rate_on_the_real_matrix(colon, scenario, runs):
    rates = measure(colon, SCENARIOS[scenario], runs, permutations=200)
    assert (rates.anything if scenario == "Permuted stages" else rates.any_false_pair) <= 0.08


@pytest.mark.slow
@pytest.mark.real_data
def test_one_row_for_a_planted_pair_on_the_real_matrix(colon):
    rates = measure(colon, SCENARIOS["One pair, numeric"], runs=40, permutations=200)
    # Each bound lies two standard errors from its target (85% and 0.2), for so few runs. The benchmark runs more.
    assert rates.listed >= 0.73
    assert rates.false_pairs <= 0.33
