import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from remir.stats.roc import auc, average_precision, bootstrap_interval, roc_curve
from remir.studies.association import protocols


@given(st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), max_size=40))
def test_measures_equal_scikit_learns_with_ties(pairs):
    labels, scores = map(np.array, zip((True, 0), (False, 1), *pairs, strict=True))
    assert auc(labels, scores) == pytest.approx(metrics.roc_auc_score(labels, scores))
    assert average_precision(labels, scores) == pytest.approx(metrics.average_precision_score(labels, scores))
    np.testing.assert_allclose(
        roc_curve(labels, scores), metrics.roc_curve(labels, scores, drop_intermediate=False)[:2]
    )


def test_the_bootstrap_interval_matches_the_normal_one():
    values = np.random.default_rng(1).normal(size=400)
    half = 1.96 * values.std() / 20
    assert bootstrap_interval(values, seed=1) == pytest.approx((values.mean() - half, values.mean() + half), abs=0.01)


@given(st.integers(0, 1000))
def test_twin_folds_hold_out_each_mirna_once_and_with_its_twin(study, seed):
    network = study.network
    masks = [trial.held_out for trial in protocols.cross_validation(network, np.arange(3), seed, twins_together=True)]
    assert len(set(network.twins)) < network.shape[0]
    assert (np.sum(masks, axis=0) == 1).all()
    assert not any(set(network.twins[mask]) & set(network.twins[~mask]) for mask in masks)


def test_the_time_split_shows_the_model_nothing_later(study):
    (trial,) = protocols.later_papers(study.network, protocols.testable_diseases(study.network, None))
    cut = trial.network.reports[:, 2].max()
    assert cut < study.network.reports[:, 2].max()
    assert trial.network.target_papers[:, 1].max() <= cut + 1 < study.network.target_papers[:, 1].max()
    assert not (trial.candidates & trial.network.links[:, trial.diseases]).any()


def test_unseen_diseases_have_no_links(study):
    trials = protocols.unseen_diseases(study.network, np.arange(10))
    assert sorted(np.concatenate([trial.diseases for trial in trials])) == list(range(10))
    assert not any(trial.network.links[:, trial.diseases].any() for trial in trials)


def test_tied_scores_share_the_top_ten(study):
    truth = (np.arange(40) < 8)[:, None]
    trial = protocols.Trial(study.network, None, np.array([0]), truth, np.ones_like(truth))
    assert protocols.measure([trial], [np.zeros((40, 1))])["top10_precision"][0] == pytest.approx(0.2)
