import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from remir.methods.count_scaling import normalise
from remir.methods.stable_modules import stable_modules
from remir.methods.triplets import evidence, find_triplets, hold_fixed, sensitivity, unit_scores
from remir.studies.cerna.cohort_simulation import simulate_cohort


def search_inputs(seed, **sizes):
    cohort = simulate_cohort(seed, **sizes)
    lncrna, mirna, mrna = (cohort.kind == kind for kind in ("lncrna", "mirna", "mrna"))
    scores = [unit_scores(normalise(cohort.counts[:, kind])[cohort.tumour]) for kind in (lncrna, mirna, mrna)]
    return scores, [cohort.targets[:, kind] for kind in (lncrna, mrna)], cohort


def test_unit_scores_share_tied_ranks():
    x = np.random.default_rng(0).poisson(2, (30, 4))
    expected = stats.norm.ppf(stats.rankdata(x, axis=0) / 31)
    np.testing.assert_allclose(unit_scores(x).T @ unit_scores(x), np.corrcoef(expected.T))


@given(st.integers(0, 10**6))
def test_evidence_is_positive_exactly_for_the_whole_pattern(seed):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(200, 8, 3)) + rng.normal(size=(200, 8, 1)) * [-1, 1, 1]).mT
    r = np.array([np.corrcoef(one) for one in x])
    a, b, c = r[:, 0, 1], r[:, 0, 2], r[:, 1, 2]
    precision = np.linalg.inv(r)
    drop = c + precision[:, 1, 2] / np.sqrt(precision[:, 1, 1] * precision[:, 2, 2])
    np.testing.assert_allclose(sensitivity(a, b, c), drop, atol=1e-9)
    np.testing.assert_array_equal(evidence(a, b, c) > 0, (a < 0) & (b < 0) & (c > 0) & (drop > 0))


@pytest.mark.parametrize(("a", "b"), [(-0.2, -0.6), (-0.5, -0.7), (-0.1, -0.5)])
def test_p_is_uniform_where_the_drop_is_exactly_zero(a, b):
    c, samples = a * b / (1 - np.sqrt((1 - a**2) * (1 - b**2))), 150
    scatter = stats.wishart(samples - 1, [[1, a, b], [a, 1, c], [b, c, 1]]).rvs(20_000, random_state=0)
    spread = np.sqrt(np.diagonal(scatter, axis1=1, axis2=2))
    r = scatter / spread[:, None] / spread[..., None]
    p = stats.t.sf(evidence(r[:, 0, 1], r[:, 0, 2], r[:, 1, 2]) * np.sqrt(samples - 3), samples - 3)
    assert 0.04 < (p < 0.05).mean() < 0.06
    assert (p < 0.001).mean() < 0.002


@given(st.integers(0, 10**6))
@settings(max_examples=5)
def test_the_search_equals_testing_every_candidate(seed):
    (lncrnas, mirnas, mrnas), targets, _ = search_inputs(seed)
    m, i, j = np.nonzero(targets[0][:, :, None] & targets[1][:, None, :])
    t = evidence((mirnas.T @ lncrnas)[m, i], (mirnas.T @ mrnas)[m, j], (lncrnas.T @ mrnas)[i, j]) * np.sqrt(117)
    adjusted = stats.false_discovery_control(stats.t.sf(t, 117))
    expected = {(i[k], m[k], j[k]): adjusted[k] for k in np.flatnonzero(adjusted <= 0.05)}
    found = find_triplets(lncrnas, mirnas, mrnas, *targets)
    assert found.tested == len(m) and len(expected) > 5
    ours = {(found.lncrna[k], found.mirna[k], found.mrna[k]): q for k, q in enumerate(found.p_adjusted)}
    assert ours == pytest.approx(expected)


def test_planted_triplets_are_found_with_few_others():
    """Three members of one module show the pattern in truth, so they are no errors of the test."""
    true = false = 0
    for seed in range(20):
        scores, targets, cohort = search_inputs(seed)
        found = find_triplets(*scores, *targets)
        lncrna, mirna, mrna = (np.flatnonzero(cohort.kind == k)[getattr(found, k)] for k in ("lncrna", "mirna", "mrna"))
        planted = cohort.repressed[found.mirna, lncrna] & cohort.repressed[found.mirna, mrna]
        together = cohort.modules[:, [lncrna, mirna, mrna]].all(axis=1).any(axis=0)
        true, false = true + planted.sum(), false + (~planted & ~together).sum()
    assert true >= 0.7 * 20 * 24
    assert false <= 0.05 * (true + false)


def test_permuted_mirnas_seldom_give_any_triplet():
    (lncrnas, mirnas, mrnas), targets, _ = search_inputs(0)
    rng = np.random.default_rng(0)
    assert sum(len(find_triplets(lncrnas, rng.permutation(mirnas), mrnas, *targets).p) > 0 for _ in range(100)) <= 10


def test_holding_modules_fixed_leaves_the_planted_triplets_alone():
    true = false = 0
    for seed in range(20):
        scores, targets, cohort = search_inputs(seed)
        modules = stable_modules(normalise(cohort.counts), runs=3, seed=1).activity[cohort.tumour]
        found = find_triplets(*(hold_fixed(x, modules) for x in scores), *targets, covariates=modules.shape[1])
        lncrnas, mrnas = (cohort.repressed[:, cohort.kind == kind] for kind in ("lncrna", "mrna"))
        planted = lncrnas[found.mirna, found.lncrna] & mrnas[found.mirna, found.mrna]
        true, false = true + planted.sum(), false + (~planted).sum()
    assert true >= 0.7 * 20 * 24
    assert false <= 0.05 * (true + false)
