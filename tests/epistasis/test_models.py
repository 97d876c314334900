"""The parts of the search: its models and scan against outside references, and its stopping rule."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

from remir.methods import interaction_scan, likelihoods
from remir.methods.feature_coding import code_features, feature_scores
from remir.methods.interaction_scan import PairScan
from remir.methods.outcomes import Outcome, arrange
from remir.methods.sequential import FIRST_LOOK, draw_limits, next_look
from remir.studies.epistasis.simulate import correlated_scores


def outcome_of(design, y, scores, rng):
    samples = len(y)
    if design == "mixed":
        patients = np.r_[np.arange(samples // 2) // 3, samples + np.arange(samples - samples // 2)]
        return arrange(Outcome(y), patients, scores)[0]
    return {
        "numeric": Outcome(y),
        "ordinal": Outcome(np.digitize(y, [-1, 1]), ordinal=True),
        "survival": Outcome(np.exp(y).round(1), event=rng.integers(2, size=samples)),
        "within": Outcome(y, patients=np.arange(samples) % 17),
    }[design]


@given(seed=st.integers(0, 1000), design=st.sampled_from(["numeric", "ordinal", "survival", "within", "mixed"]))
def test_pair_scores_equal_those_of_separate_regressions(seed, design):
    rng = np.random.default_rng(seed)
    x = correlated_scores(60, 6, rng)
    x[:, 3] = x[:, 1]
    coding = code_features(x)
    known = np.column_stack([rng.normal(size=60), coding.scores[:, 4]])
    null = outcome_of(design, rng.normal(size=60) + known[:, 0], coding.scores, rng).null(known)
    residuals = np.column_stack([null.residual, *null.draws(2, rng, np.zeros(60))])
    scores = []
    for i, j in combinations(range(6), 2):
        others = np.column_stack([null.basis, null.root @ coding.scores[:, [i, j]]])
        product = null.root @ (coding.scores[:, i] * coding.scores[:, j])
        product -= others @ np.linalg.lstsq(others, product, rcond=1e-9)[0]
        scores.append(np.abs(product @ residuals) / np.linalg.norm(product))
    scan, expected = PairScan(coding, null, np.arange(6)), -np.sort(-np.array(scores).T)
    np.testing.assert_allclose([score for _, score in scan.top(4)], expected[0, :4], rtol=1e-6)
    np.testing.assert_allclose(scan.largest(residuals, 3), expected[:, :3], rtol=1e-3)


def test_tiles_threads_and_memory_change_no_score(monkeypatch):
    rng = np.random.default_rng(4)
    x = np.where(rng.random((80, 12)) < 0.05, np.nan, rng.binomial(2, 0.5, (80, 12)))
    coding, null = code_features(x), Outcome(rng.normal(size=80)).null(np.empty((80, 0)))
    scan, residuals = PairScan(coding, null, np.arange(24)), null.shuffled(7, rng)
    ranking, largest = scan.top(300), scan.largest(np.column_stack([null.residual, residuals]), 5)
    assert len(ranking) == scan.terms == 4 * 66
    np.testing.assert_allclose(largest[0], [score for _, score in ranking[:5]], rtol=1e-4)
    for name, size in {"TILE_FIRSTS": 3, "TILE_SECONDS": 5, "DRAWS_AT_ONCE": 2, "MOST_KEPT_PAIRS": 60}.items():
        monkeypatch.setattr(interaction_scan, name, size)
    scan = PairScan(coding, null, np.arange(24), threads=3)
    assert scan.top(300) == [(term, pytest.approx(score)) for term, score in ranking]
    np.testing.assert_allclose(scan.largest(residuals, 5), largest[1:], rtol=1e-4)


@pytest.fixture
def cohort(monkeypatch):
    monkeypatch.setattr(likelihoods, "RIDGE", 1e-9)
    rng = np.random.default_rng(2)
    x = correlated_scores(200, 3, rng)
    return x, x @ [0.5, -0.5, 0] + rng.normal(size=200), rng


def assert_agrees(estimates, whole, without, tolerance):
    p = stats.chi2.sf(2 * (whole.llf - without.llf), 1)
    np.testing.assert_allclose(np.ravel(estimates), [whole.params[0], *whole.conf_int()[0], p], rtol=tolerance)


@pytest.mark.parametrize("cuts", [[0.5], [-1, 0, 1.5]])
def test_proportional_odds_agrees_with_statsmodels(cohort, cuts):
    x, y, _ = cohort
    levels = np.digitize(y, cuts)
    fits = [OrderedModel(levels, some, distr="logit").fit(method="newton", disp=False) for some in (x, x[:, 1:])]
    assert_agrees(Outcome(levels, ordinal=True).estimates(x[:, :1], x[:, 1:]), *fits, 1e-3)


def test_cox_agrees_with_statsmodels_on_tied_times(cohort):
    x, y, rng = cohort
    time, event = np.ceil(3 * np.exp(-y)), rng.random(200) < 0.7
    fits = [sm.PHReg(time, some, event, ties="efron").fit() for some in (x, x[:, 1:])]
    outcome = Outcome(time, event=event)
    assert_agrees(outcome.estimates(x[:, :1], x[:, 1:]), *fits, 1e-4)
    score = fits[0].model.score(np.r_[0, fits[1].params])[0]
    assert outcome.null(x[:, 1:]).unexplained @ x[:, 0] == pytest.approx(score)


def test_a_model_that_does_not_converge_says_so(cohort, monkeypatch):
    x, y, _ = cohort
    monkeypatch.setattr(likelihoods, "MOST_ITERATIONS", 2)
    with pytest.warns(RuntimeWarning, match="did not converge"):
        Outcome(y > 0, ordinal=True).null(x)


def test_least_squares_gets_the_sandwich_error_only_where_the_noise_grows_with_the_feature(cohort):
    x, y, rng = cohort
    for phenotype, kind in [(y, "nonrobust"), (x[:, 0] ** 2 * rng.normal(size=200), "HC3")]:
        fit = sm.OLS(phenotype, sm.add_constant(x, prepend=False)).fit(cov_type=kind, use_t=True)
        estimates = np.ravel(Outcome(phenotype).estimates(x[:, :1], x[:, 1:]))
        expected = [fit.params[0], *fit.conf_int()[0], fit.pvalues[0]]
        np.testing.assert_allclose(estimates, expected, rtol=0.1 if kind == "HC3" else 1e-8)


def test_within_pairs_the_test_is_the_paired_t_test(cohort):
    x, _, _ = cohort
    outcome = Outcome(np.tile([0.0, 1.0], 100), ordinal=True, patients=np.arange(200) // 2)
    np.testing.assert_allclose(outcome.estimates(x, x[:, :0]).p, stats.ttest_rel(x[::2], x[1::2]).pvalue)


def test_without_known_terms_an_ordinal_phenotype_is_plainly_permuted():
    null = Outcome(np.repeat([1, 2, 4], [5, 20, 9]), ordinal=True).null(np.empty((34, 0)))
    shuffled = null.shuffled(10, np.random.default_rng(0))
    np.testing.assert_allclose(np.sort(shuffled, axis=0).T, np.tile(np.sort(null.residual), (10, 1)), atol=1e-6)
    assert not np.allclose(shuffled[:, 0], null.residual)


def test_no_shuffle_moves_a_residual_to_another_patient(cohort):
    x, y, rng = cohort
    patients = rng.permutation(np.arange(200) // 4)
    null = Outcome(y, patients=patients).null(x[:, :0])
    shuffled = null.shuffled(1, rng)[:, 0]
    np.testing.assert_allclose(*(values[np.lexsort((values, patients))] for values in (shuffled, null.residual)))
    assert not np.allclose(shuffled, null.residual)


def test_a_missing_call_follows_a_linked_marker_and_else_the_mean():
    x = np.random.default_rng(0).binomial(2, 0.5, (200, 3)).astype(float)
    x[:, 1] = x[:, 0]
    row = np.argmax(x[:, 0] == 2)
    x[row, 1:] = np.nan
    first, twin, alone = feature_scores(x)[row]
    assert (twin, alone) == pytest.approx((first, 0), abs=0.02)


def passing_and_spent(level, most):
    """Under the null: the chance that a term passes, and the mean number of draws."""
    # The exact P-value is uniform, so the count of draws that reach the score is beta-binomial.
    drawn, states, passing, spent = 0, {0: 1.0}, 0.0, 0.0
    wanted = FIRST_LOOK
    while states:
        chances, more = defaultdict(float), np.arange(wanted - drawn + 1)
        for reached, chance in states.items():
            for added, step in enumerate(stats.betabinom.pmf(more, more[-1], 1 + reached, 1 + drawn - reached)):
                chances[reached + added] += chance * step
        drawn, wanted, states = wanted, min(2 * wanted, most), {}
        for reached, chance in chances.items():
            if next_look(drawn, reached, level, 0, most) > drawn:
                states[reached] = chance
            else:
                passing += chance * (1 + reached <= level * (1 + drawn))
                spent += chance * drawn
    return passing, spent


@pytest.mark.parametrize(("level", "most"), [(0.0375, 2000), (0.0125, 1000), (0.005, 400)])
def test_stopping_early_holds_the_level_and_saves_most_draws(level, most):
    passing, spent = passing_and_spent(level, most)
    assert 0.95 * level < passing <= 1.01 * level
    assert spent < most / 10


@pytest.mark.parametrize(("columns", "draws"), [(376, 2000), (10_000, 320), (20_000, 80), (40_000, 27)])
def test_the_largest_scans_draw_less_at_the_same_level(columns, draws):
    _, most = draw_limits(2000, 0.0375, work=233 * columns * (columns - 1) / 2)
    assert most == draws
    assert 0.95 * 0.0375 < passing_and_spent(0.0375, most)[0] <= 1.01 * 0.0375
