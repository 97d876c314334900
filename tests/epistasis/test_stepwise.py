"""The search behind the findings: its errors and its power on planted truth."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks.epistasis_error_rates import SCENARIOS, measure, paired_t_power, paper_matrix
from remir.methods.stepwise import feature_scores, find_effects
from remir.studies.epistasis.simulate import correlated_scores


def cohort(seed, samples=200, features=20):
    rng = np.random.default_rng(seed)
    return correlated_scores(samples, features, rng), rng.normal(size=samples), rng


def terms(search):
    return {(one.i, one.j) for one in search.discoveries}


def test_a_numeric_finding_has_the_effect_and_p_of_least_squares():
    x, noise, rng = cohort(1)
    batch = rng.integers(2, size=(200, 1))
    y = 50 + 10 * (x[:, 2] * x[:, 9] + batch[:, 0] + noise)
    (found,) = find_effects(x, y, batch).discoveries
    a, b = feature_scores(x)[:, [2, 9]].T
    expected = sm.OLS(y, sm.add_constant(np.column_stack([a * b, a, b, batch]))).fit()
    assert (found.i, found.j) == (2, 9)
    np.testing.assert_allclose(
        [found.effect, *found.interval, found.p],
        [expected.params[1], *expected.conf_int()[1], expected.pvalues[1]],
        rtol=1e-6,
    )


@pytest.mark.parametrize("cuts", [None, [0], [-1.5, 0, 1.5]])
def test_finds_each_planted_signal_once_with_any_number_of_threads(cuts):
    x, noise, _ = cohort(3, 400)
    y = x[:, 0] - x[:, 7] + x[:, 4] * x[:, 13] + noise
    y = np.digitize(y, cuts) if cuts else y
    search = find_effects(x, y, ordinal=bool(cuts), permutations=300)
    assert {(one.i, one.j): np.sign(one.effect) for one in search.discoveries} == {(0, 0): 1, (7, 7): -1, (4, 13): 1}
    assert search == find_effects(x, y, ordinal=bool(cuts), permutations=300, threads=3)


def test_finds_a_pair_of_genotypes_that_also_have_main_effects():
    rng = np.random.default_rng(4)
    x = rng.binomial(2, 0.4, (600, 30)) - 1.0
    y = x[:, 3] + x[:, 8] + 0.8 * x[:, 3] * x[:, 8] + rng.normal(size=600)
    assert terms(find_effects(x, y, permutations=200)) == {(3, 3), (8, 8), (3, 8)}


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


def test_one_feature_or_a_perfect_fit_leaves_no_pair_to_try():
    x, noise, _ = cohort(1, 40, 5)
    assert terms(find_effects(x[:, :1], x[:, 0] + 0.5 * noise)) == terms(find_effects(x, 2 * x[:, 0])) == {(0, 0)}


def test_takes_data_frames():
    x, noise, rng = cohort(1)
    y, age = x[:, 2] * x[:, 9] + noise, rng.normal(size=200)
    assert find_effects(pd.DataFrame(x).add_prefix("m"), pd.Series(y), pd.Series(age)) == find_effects(x, y, age)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"x": np.ones(200)}, "x must"),
        ({"y": np.ones(200)}, "y must vary"),
        ({"y": np.arange(20)}, "y must have one value"),
        ({"covariates": np.ones((2, 200))}, "covariates"),
        ({"event": np.arange(200)}, "event"),
        ({"patients": [1, 2]}, "patients"),
        ({"level": 5}, "level"),
    ],
)
def test_refuses_a_wrong_argument_by_name(change, name):
    x, y, _ = cohort(1)
    with pytest.raises(ValueError, match=name):
        find_effects(**{"x": x, "y": y} | change)


def test_censored_times_show_their_hazards_and_not_their_censoring():
    x, _, rng = cohort(9, 400)
    death, lost = rng.exponential(np.exp([-0.6 * x[:, 3] + 0.6 * x[:, 6] * x[:, 12], -1.2 * x[:, 17]]))
    time = np.minimum(death, lost)
    found = find_effects(x, time, event=death < lost).discoveries
    effects = {(one.i, one.j): one.effect for one in found}
    assert [effects[3, 3], effects[6, 12]] == pytest.approx([0.6, -0.6], abs=0.2)
    assert (17, 17) not in effects
    assert (17, 17) in terms(find_effects(x, np.log(time)))


@pytest.mark.parametrize("unmatched", [0, 20])
def test_a_shift_that_differences_between_patients_hide_is_found_within_them(unmatched):
    x, _, rng = cohort(10, 60 + unmatched)
    patients, y = np.r_[np.arange(60) // 2, 30 + np.arange(unmatched)], np.arange(len(x)) % 2
    x += 4 * rng.normal(size=(50, 20))[patients]
    x[:, 5] += 1.5 * y
    assert terms(find_effects(x, y, ordinal=True, patients=patients)) == {(5, 5)}
    assert not terms(find_effects(x, y, ordinal=True))


def test_repeats_are_not_independent_but_all_count():
    x, y, rng = cohort(11, 60)
    patients = np.repeat(np.arange(60), 6)
    repeats = x[patients] + 0.2 * rng.normal(size=(360, 20))
    assert terms(find_effects(repeats[:, :8], y[patients], permutations=200))
    assert not terms(find_effects(repeats, y[patients], patients=patients))
    noisy, y = x[patients] + 2.5 * rng.normal(size=(360, 20)), x[:, 4] + 0.2 * y
    assert terms(find_effects(noisy, y[patients], patients=patients)) == {(4, 4)}
    assert not terms(find_effects(noisy[::6], y))


def test_genotypes_are_compared_between_patients_although_the_phenotype_varies_within_them():
    rng = np.random.default_rng(14)
    patients = np.arange(300) // 3
    x = rng.binomial(2, 0.4, (100, 10)).astype(float)[patients]
    y = x[:, 6] + rng.normal(size=100)[patients] + rng.normal(size=300)
    x[rng.random(x.shape) < 0.02] = np.nan
    assert terms(find_effects(x, y, patients=patients, permutations=300)) == {(6, 6)}


def test_rare_mutations_are_compared_within_patients_although_most_cells_are_the_same():
    rng = np.random.default_rng(15)
    y, patients = np.arange(80) % 2, np.arange(80) // 2
    x = (rng.random((80, 30)) < 0.07).astype(float)
    x[:, 4] = rng.random(80) < np.where(y, 0.8, 0.05)
    assert terms(find_effects(x, y, ordinal=True, patients=patients, permutations=300)) == {(4, 4)}


def test_the_unit_of_the_features_does_not_matter_in_a_paired_design():
    x, _, _ = cohort(17, 60)
    y, options = np.arange(60) % 2, {"ordinal": True, "patients": np.arange(60) // 2, "permutations": 300}
    x[:, 5] += 2 * y
    assert terms(find_effects(1e-12 * x, y, **options)) == terms(find_effects(x, y, **options)) == {(5, 5)}


def test_finds_dominance_alone_and_in_a_pair_despite_missing_calls():
    rng = np.random.default_rng(12)
    x = rng.binomial(2, 0.5, (500, 15)).astype(float)
    y = (x[:, 2] == 1) + 1.5 * ((x[:, 9] == 1) - 0.5) * (x[:, 4] - 1) + rng.normal(size=500)
    x[rng.random(x.shape) < 0.03] = np.nan
    found = {(one.i, one.j, *one.dominance): one.effect > 0 for one in find_effects(x, y).discoveries}
    assert found == {(2, 2, True, True): True, (4, 9, False, True): True}


def test_a_large_effect_of_a_few_carriers_is_found():
    rng = np.random.default_rng(13)
    x = rng.binomial(1, 0.3, (300, 20))
    x[:, 7] = np.arange(300) < 5
    assert terms(find_effects(x, 6 * x[:, 7] + rng.normal(size=300))) == {(7, 7)}


@pytest.fixture(scope="module")
def matrix(data):
    return paper_matrix(data)


@pytest.mark.slow
@pytest.mark.real_data
@pytest.mark.parametrize("scenario", [name for name in SCENARIOS if not name.startswith(("One", "Three"))])
def test_error_rate_under_each_null(matrix, scenario):
    # Fewer features and runs than the benchmark's, so the bound is two standard errors above 5%.
    few = type(matrix)(matrix.x[:, :40], matrix.stages, matrix.scores[:, :40])
    assert measure(few, SCENARIOS[scenario], runs=70, permutations=200).anything <= 0.103


@pytest.mark.slow
@pytest.mark.real_data
def test_one_row_for_a_planted_pair_on_the_real_matrix(matrix):
    rates = measure(matrix, SCENARIOS["One pair, numeric"], runs=25, permutations=200)
    # Each bound lies two standard errors from its target (89% and 0.2), for so few runs. The benchmark runs more.
    assert rates.listed >= 0.76
    assert rates.false_pairs <= 0.38


@pytest.mark.slow
@pytest.mark.real_data
def test_the_power_of_a_paired_t_test(matrix):
    assert measure(matrix, SCENARIOS["One main effect, paired"], runs=40).listed >= paired_t_power(matrix, 40) - 0.05


def test_one_wrong_call_does_not_cost_a_marker_its_dominance():
    rng = np.random.default_rng(0)
    calls, patients = rng.binomial(2, 0.5, (80, 6)).astype(float), np.repeat(np.arange(80), 2)
    x, y = calls[patients], (2 * (calls[:, 0] == 1) + rng.normal(size=80))[patients]
    x[1, 0] = abs(x[1, 0] - 1)
    [found] = find_effects(x, y, patients=patients, permutations=200).discoveries
    assert (found.i, found.j, any(found.dominance)) == (0, 0, True)


@pytest.mark.parametrize("lone_samples", [0, 1])
def test_inherited_genotypes_cannot_explain_what_differs_only_within_patients(lone_samples):
    rng = np.random.default_rng(0)
    patients = np.r_[np.repeat(np.arange(30), 3), [30] * lone_samples].astype(int)
    doses = np.r_[rng.permuted(np.tile([0, 0.1, 2.5], (30, 1)), axis=1).ravel(), [0] * lone_samples]
    with pytest.raises(ValueError, match="hardly differs between patients"):
        find_effects(rng.binomial(2, 0.5, (31, 6))[patients], doses, patients=patients)
