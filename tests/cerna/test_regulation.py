from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from remir.methods.confounders import remove_confounders
from remir.methods.count_scaling import normalise
from remir.methods.decoys import decoy_p
from remir.methods.regulation import find_regulation, find_shifts, make_pool, regulation_in_each
from remir.methods.triplets import detectable_correlation, supported_triplets, unit_scores
from remir.stats.correlation import correlation_p
from remir.studies.cerna.simulate import simulate_cohort

MRNAS, LNCRNAS, MIRNAS = 900, 300, 40


def unrelated(seed, samples=100):
    rng = np.random.default_rng(seed)
    listed = rng.random((MIRNAS, MRNAS + LNCRNAS)) < 0.06
    return rng, rng.normal(size=(samples, MRNAS + LNCRNAS)), rng.normal(size=(samples, MIRNAS)), listed


def search(genes, mirnas, listed):
    adjusted = remove_confounders(genes, mirnas)
    pools = [make_pool(adjusted.genes[:, s], listed[:, s], genes.mean(0)[s]) for s in (np.s_[:MRNAS], np.s_[MRNAS:])]
    options = {"degrees_of_freedom": adjusted.degrees_of_freedom, "fdr": 0.05}
    found = find_regulation(adjusted.mirnas, *pools, mirnas.mean(0), **options)
    return found, supported_triplets(adjusted.mirnas, *pools, found, **options)


def test_products_are_partial_correlations():
    rng, genes, mirnas, _ = unrelated(0)
    covariates = rng.normal(size=(100, 2))
    adjusted = remove_confounders(genes[:, :5], mirnas, np.column_stack([covariates, covariates.sum(axis=1)]))
    scores = stats.norm.ppf(stats.rankdata([genes[:, 0], mirnas[:, 0]], axis=1) / 101)
    precision = np.linalg.inv(np.cov(np.vstack([scores, covariates.T])))
    assert (adjusted.components, adjusted.degrees_of_freedom) == (0, 96)
    assert adjusted.genes[:, 0] @ adjusted.mirnas[:, 0] == pytest.approx(
        -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    )


def test_a_factor_that_moves_every_gene_a_little_is_a_component():
    rng, genes, mirnas, _ = unrelated(1)
    batch = rng.integers(0, 2, (100, 1))
    adjusted = remove_confounders(genes + batch * rng.normal(0, 0.4, genes.shape[1]), mirnas)
    assert adjusted.components == 1
    assert abs(np.corrcoef(adjusted.basis[:, 1], batch[:, 0])[0, 1]) > 0.95


def test_wrong_shapes_are_refused_by_name():
    _, genes, mirnas, listed = unrelated(0)
    with pytest.raises(ValueError, match="`mirnas`"):
        remove_confounders(genes, mirnas.T)
    with pytest.raises(ValueError, match="`support`"):
        make_pool(genes, listed.T, genes.mean(axis=0))


@given(st.integers(0, 10**6), st.floats(0.5, 3))
@settings(max_examples=20)
def test_decoy_p_keeps_the_order_and_is_never_below_the_t_test(seed, spread):
    rng = np.random.default_rng(seed)
    r, listed = np.sort(np.tanh(rng.normal(0, 0.1 * spread, 2000))), rng.random(2000) < 0.1
    p = decoy_p(r, listed, rng.integers(0, 4, 2000), 100)
    assert (np.diff(p) >= 0).all() and (p >= correlation_p(r[listed], 100)).all() and p.max() <= 1


def test_decoy_p_is_uniform_where_the_t_test_is_not():
    rng = np.random.default_rng(0)
    r, listed = np.tanh(rng.normal(0, 0.2, (200, 3000))), np.arange(3000) < 300
    p = np.array([decoy_p(row, listed, np.zeros(3000, dtype=int), 100) for row in r])
    assert (correlation_p(r, 100) < 0.001).mean() > 0.04
    assert 0.04 < (p < 0.05).mean() < 0.06 and 0.0004 < (p < 0.001).mean() < 0.0015


def test_a_weak_repressor_of_many_targets_is_a_regulator_with_those_targets():
    _, genes, mirnas, listed = unrelated(2)
    repressed = np.flatnonzero(listed[0, :MRNAS])[:25]
    genes[:, repressed] -= 0.35 * mirnas[:, [0]]
    genes[:, listed[1]] += 0.2 * mirnas[:, [1]]
    found, triplets = search(genes, mirnas, listed)
    assert np.flatnonzero(found.shifts.falling(0.05)).tolist() == [0]
    assert np.flatnonzero(found.shifts.rising(0.05)).tolist() == [1]
    called = found.mrnas.gene[found.mrnas.p_adjusted <= 0.2]
    assert np.isin(repressed, called).mean() > 0.8 and np.isin(called, repressed).mean() > 0.7
    assert not len(triplets.p)


def test_targets_that_only_rise_less_than_other_lists_do_not_make_a_regulator():
    rng = np.random.default_rng(5)
    genes, mirnas = rng.normal(size=(200, 2000)), rng.normal(size=(200, MIRNAS))
    listed = np.arange(2000) // 10 == np.arange(MIRNAS)[:, None]
    genes[:, : 10 * MIRNAS] += np.where(listed[0, : 10 * MIRNAS], 0.15, 0.6) * mirnas[:, [0]]
    pool = replace(make_pool(unit_scores(genes), listed, np.ones(2000)), strata=np.zeros(2000, dtype=int))
    shifts = find_shifts(unit_scores(mirnas), pool, np.ones(MIRNAS), 198)
    assert shifts.effect[0] > 0 > shifts.z[0] and shifts.p_adjusted[0] < 0.05
    assert not shifts.falling(0.05)[0]


def test_a_stack_of_mirnas_gives_what_each_gives_alone():
    rng, genes, mirnas, listed = unrelated(6)
    genes[:, np.flatnonzero(listed[3])[[0, -1]]] -= mirnas[:, [3]]
    adjusted = remove_confounders(genes, mirnas)
    pools = [make_pool(adjusted.genes[:, s], listed[:, s], genes.mean(0)[s]) for s in (np.s_[:MRNAS], np.s_[MRNAS:])]
    versions = np.stack([rng.permutation(adjusted.mirnas), adjusted.mirnas])
    together = list(regulation_in_each(versions, pools, np.ones(MIRNAS), 98, 0.05))
    alone = find_regulation(adjusted.mirnas, *pools, np.ones(MIRNAS), degrees_of_freedom=98)
    assert [np.flatnonzero(one.chosen).tolist() for one in (*together, alone)] == [[], [3], [3]]
    np.testing.assert_allclose(together[1].mrnas.p_adjusted, alone.mrnas.p_adjusted, rtol=1e-4)


def test_a_lone_sponge_is_found_in_few_samples_and_more_surely_the_stronger_it_is():
    _, genes, mirnas, listed = unrelated(3, samples=36)
    pair = [np.flatnonzero(listed[5, :MRNAS])[0], MRNAS + np.flatnonzero(listed[5, MRNAS:])[0]]
    p = []
    for r in (0.85, 0.9, 0.95, 0.99):
        planted = genes.copy()
        planted[:, pair] = -r * mirnas[:, [5]] + np.sqrt(1 - r**2) * genes[:, pair]
        triplets = search(planted, mirnas, listed)[1]
        assert [triplets.mirna[0], triplets.mrna[0], triplets.lncrna[0] + MRNAS] == [5, *pair]
        p.append(triplets.p[0])
    assert (np.diff(p) < 0).all()


def test_a_sponge_of_the_detectable_strength_is_usually_found():
    rng, genes, mirnas, listed = unrelated(7, samples=150)
    pools = [make_pool(genes[:, s], listed[:, s], genes.mean(0)[s]) for s in (np.s_[:MRNAS], np.s_[MRNAS:])]
    r = detectable_correlation(*pools, np.zeros(MIRNAS, dtype=bool), 148, 0.05)
    found = 0
    for mirna in range(MIRNAS):
        pair = [np.flatnonzero(listed[mirna, :MRNAS])[0], MRNAS + np.flatnonzero(listed[mirna, MRNAS:])[0]]
        planted = genes.copy()
        planted[:, pair] = r * mirnas[:, [mirna]] + np.sqrt(1 - r**2) * rng.normal(size=(150, 2))
        found += mirna in search(planted, mirnas, listed)[1].mirna
    assert 0.7 <= found / MIRNAS <= 0.95


@pytest.mark.parametrize(("share", "strength"), [(0, 0), (1, 0.6), (0.1, 2), (0.015, 3)])
def test_a_hidden_batch_seldom_gives_anything(share, strength):
    reported = 0
    for seed in range(20):
        rng, genes, mirnas, listed = unrelated(seed, samples=60)
        batch = rng.integers(0, 2, (60, 1))
        for x, touched in ((genes, share), (mirnas, min(4 * share, 1))):
            x += batch * rng.normal(0, strength, x.shape[1]) * (rng.random(x.shape[1]) < touched)
        reported += search(genes, mirnas, listed)[0].chosen.any()
    assert reported <= 2


def test_a_lncrna_in_a_clump_of_unlisted_mrnas_is_no_target():
    _, genes, mirnas, listed = unrelated(4)
    lncrna, clump = MRNAS + np.flatnonzero(listed[0, MRNAS:])[0], np.flatnonzero(~listed[0, :MRNAS])[:6]
    genes[:, lncrna] -= mirnas[:, 0]
    assert search(genes, mirnas, listed)[0].chosen[0]
    genes[:, clump] -= mirnas[:, [0]]
    assert not search(genes, mirnas, listed)[0].chosen[0]


def test_planted_triplets_are_found_with_few_others():
    true = false = 0
    for seed in range(20):
        cohort = simulate_cohort(seed, mrnas=MRNAS, lncrnas=LNCRNAS)
        kinds = [cohort.kind == kind for kind in ("mrna", "mirna", "lncrna")]
        mrnas, mirnas, lncrnas = (normalise(cohort.counts[:, kind])[cohort.tumour] for kind in kinds)
        found = search(np.hstack([mrnas, lncrnas]), mirnas, cohort.targets[:, ~kinds[1]])[1]
        repressed = cohort.repressed[:, ~kinds[1]]
        planted = repressed[found.mirna, found.mrna] & repressed[found.mirna, MRNAS + found.lncrna]
        true, false = true + planted.sum(), false + (~planted).sum()
    assert true >= 0.9 * 20 * 24 and false <= 0.05 * (true + false), (true, false)
