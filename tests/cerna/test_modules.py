import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA, FastICA

from remir.methods import sparse_ica
from remir.methods.count_scaling import normalise
from remir.methods.ica import contrast, repeated_ica, whiten
from remir.methods.joint_nmf import floors, joint_nmf
from remir.methods.stable_modules import best_jaccard, stable_modules
from remir.studies.cerna.controls.decomposition import recover_planted
from remir.studies.cerna.simulate import simulate_cohort


def mixture(seed, sources=4, samples=15, features=3000):
    rng = np.random.default_rng(seed)
    truth = rng.laplace(size=(sources, features))
    return rng.normal(size=(samples, sources)) @ truth + rng.normal(0, 0.01, (samples, features)), truth


def best_correlations(truth, found):
    return np.abs(np.corrcoef(truth, found)[: len(truth), len(truth) :]).max(axis=1)


@given(st.integers(0, 10**6))
@settings(max_examples=10)
def test_ica_finds_the_sources_at_the_contrast_of_scikit_learn(seed):
    x, truth = mixture(seed)
    signals = whiten(x, 4).signals
    ours = repeated_ica(signals, runs=1, seed=seed).unmixing[0] @ signals
    assert best_correlations(truth, ours).min() > 0.99
    assert contrast(ours) == pytest.approx(contrast(FastICA(4, random_state=0).fit_transform(x.T).T), rel=0.01)


def test_threads_do_not_change_the_runs():
    signals = whiten(mixture(0)[0], 4).signals
    one, three = (repeated_ica(signals, runs=5, seed=1, threads=threads).unmixing for threads in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_the_order_of_sums_does_not_change_the_runs():
    """Processors differ in that order."""
    signals = whiten(mixture(0)[0], 4).signals
    forwards, backwards = (repeated_ica(one, runs=5, seed=1).unmixing for one in (signals, signals[:, ::-1]))
    np.testing.assert_allclose(forwards, backwards, rtol=0, atol=1e-11)


@pytest.mark.parametrize("shape", [(12, 200), (200, 12)])
def test_whitening_is_pca(shape):
    x = np.random.default_rng(0).gamma(2, size=shape)
    ours, theirs = whiten(x, 0.6), PCA(0.6, svd_solver="full").fit(x.T)
    rebuilt = theirs.inverse_transform(theirs.transform(x.T)).T
    np.testing.assert_allclose(ours.axes @ ours.signals + x.mean(axis=1, keepdims=True), rebuilt, atol=1e-8)


@pytest.mark.parametrize("similarity", ["euclidean", "correlation", "absolute_correlation"])
def test_sparse_ica_gives_one_cluster_for_each_source(similarity):
    x, truth = mixture(1)
    options = sparse_ica.Settings(components=4, runs=8, similarity=similarity)
    found = sparse_ica.cluster(sparse_ica.decompose(x, options, seed=0), options, seed=0)
    assert found.sizes.tolist() == [8] * 4
    assert best_correlations(truth, found.sources).min() > 0.95
    assert (np.diff(found.basis.var(axis=0)) < 0).all()


def test_the_wavelet_step_separates_sources_that_are_sparse_only_in_its_details():
    rng = np.random.default_rng(0)
    steps = np.cumsum(rng.normal(size=(3, 4096)) * (rng.random((3, 4096)) < 0.02), axis=1)
    x = rng.normal(size=(10, 3)) @ steps
    fit = sparse_ica.decompose(x, sparse_ica.Settings(components=3, runs=2, wavelet="haar"), seed=0)
    assert fit.node == "d"
    plain = sparse_ica.decompose(x, sparse_ica.Settings(components=3, runs=2, wavelet="none"), seed=0)
    assert best_correlations(steps, fit.sources(0)).min() > 0.9 > best_correlations(steps, plain.sources(0)).min()
    np.testing.assert_allclose(fit.basis[0] @ fit.sources(0), x - x.mean(axis=1, keepdims=True), atol=1e-6)


def test_clustering_that_does_not_settle_is_an_error(monkeypatch):
    real = sparse_ica.affinity_propagation
    monkeypatch.setattr(sparse_ica, "affinity_propagation", lambda s, **options: real(s, **options | {"max_iter": 2}))
    options = sparse_ica.Settings(components=4, runs=3)
    with pytest.raises(sparse_ica.ClusteringError):
        sparse_ica.cluster(sparse_ica.decompose(mixture(0)[0], options, seed=0), options, seed=0)


def test_the_co_module_is_what_the_two_leading_clusters_share():
    sources = np.zeros((3, 100))
    sources[0, [1, 2, 3]], sources[1, [2, 3, 4]], sources[2, [3, 9]] = 5, -5, 5
    assert np.flatnonzero(sparse_ica.co_module(sparse_ica.members(sources, 0.05))).tolist() == [2, 3]


def test_joint_nmf_rebuilds_data_with_negative_values():
    rng = np.random.default_rng(0)
    x = rng.random((20, 2)) @ rng.random((2, 50)) - 0.3
    w, h = joint_nmf(x, 3, seed=0)
    assert np.abs(w @ h + floors(x) - x).mean() < 0.01


def test_planted_modules_are_recovered():
    medians = recover_planted(100, 3).groupby("method")["jaccard"].median()
    assert medians["stable modules"] >= 0.9


@given(st.integers(0, 10**6))
@settings(max_examples=5)
def test_stable_modules_are_exactly_the_same_in_any_order(seed):
    x = normalise(simulate_cohort(seed, tumours=40, normals=5).counts)
    rng = np.random.default_rng(seed)
    rows, columns = rng.permutation(x.shape[0]), rng.permutation(x.shape[1])
    first, second = (stable_modules(one, runs=4, seed=1) for one in (x, x[rows][:, columns]))
    assert len(first.stability) >= 4 and (np.diff(first.stability) <= 0).all()
    np.testing.assert_array_equal(first.z[:, columns], second.z)
    np.testing.assert_array_equal(first.activity[rows], second.activity)


def test_noise_has_no_modules():
    rng = np.random.default_rng(0)
    noise = (rng.normal(size=(60, 800)) * rng.lognormal(0, 0.5, 800) for _ in range(20))
    assert sum(len(stable_modules(x, runs=4, seed=1).stability) > 0 for x in noise) <= 2


def test_best_jaccard():
    wanted, found = np.array([[1, 1, 0, 0], [0, 0, 0, 0]], bool), np.array([[0, 1, 1, 0], [1, 1, 1, 0]], bool)
    np.testing.assert_allclose(best_jaccard(wanted, found), [2 / 3, 0])
    assert best_jaccard(wanted, found[:0]).tolist() == [0, 0]
