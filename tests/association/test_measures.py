from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn import metrics

from remir.methods.network import Network
from remir.stats.crossed_pairs import share_won, tally
from remir.stats.roc import auc, average_precision, bootstrap_interval, roc_curve
from remir.studies.association.controls import measures, protocols


@given(st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), max_size=40))
def test_measures_equal_scikit_learns_with_ties(pairs):
    labels, scores = map(np.array, zip((True, 0), (False, 1), *pairs, strict=True))
    assert auc(labels, scores) == pytest.approx(metrics.roc_auc_score(labels, scores))
    ours, theirs = scores[labels, None], scores[~labels]
    assert auc(labels, scores) == np.mean((ours > theirs) + (ours == theirs) / 2)
    assert average_precision(labels, scores) == pytest.approx(metrics.average_precision_score(labels, scores))
    np.testing.assert_allclose(
        roc_curve(labels, scores), metrics.roc_curve(labels, scores, drop_intermediate=False)[:2]
    )


@pytest.mark.parametrize(
    ("labels", "scores", "message"),
    [([0, 0], [1, 2], "a positive"), ([1, 1], [1, 2], "a negative"), ([1, 0, 0], [np.nan, 2, 1], "NaN")],
)
def test_an_auc_that_has_no_meaning_is_refused(labels, scores, message):
    with pytest.raises(ValueError, match=message):
        auc(labels, scores)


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
    trial = protocols.Trial(study.network, np.array([0]), truth, np.ones_like(truth))
    assert measures.by_fold([trial], [np.zeros((40, 1))])["top10_precision"][0] == pytest.approx(0.2)


def test_hidden_links_hide_each_pair_once_and_with_its_twin(study):
    network, diseases = study.network, np.arange(7)
    trials = protocols.hidden_links(network, diseases, 1)
    hidden = [network.links & ~trial.network.links for trial in trials]
    assert (np.sum(hidden, axis=0)[:, diseases] == network.links[:, diseases]).all()
    assert not any((trial.candidates & trial.network.links_of_product[:, diseases]).any() for trial in trials)


def test_twins_are_one_candidate_unless_one_is_linked():
    network = replace(Network.of_reports(np.array([[0, 0, 0], [2, 1, 0]]), 3, 2), twins=np.array([0, 0, 1]))
    truth = np.array([[0, 0], [1, 1], [0, 0]], bool)
    trial = protocols.Trial(network, np.arange(2), truth, ~network.links)
    merged, scores = measures.twins_as_one(trial, np.array([[9, 5], [8, 3], [1, 2]]))
    assert merged.candidates.tolist() == [[False, True], [True, False]]
    assert (merged.truth[0, 1], scores[0, 1]) == (True, 5)


def random_trial(seed, shape=(14, 5)):
    random = np.random.default_rng(seed)
    return random.random(shape) < 0.3, random.random(shape) < 0.8, random.integers(4, size=shape)


@given(st.integers(0, 1000))
def test_crossings_equal_a_count_of_every_two_links(seed):
    truth, candidates, scores = random_trial(seed)
    outcomes = []
    for (m1, d1), (m2, d2) in combinations(np.argwhere(truth & candidates), 2):
        if all(candidates[pair] and not truth[pair] for pair in [(m1, d2), (m2, d1)]):
            shared = candidates[:, d1] & candidates[:, d2]
            ranks = np.zeros(scores.shape)
            ranks[shared] = rankdata(scores[shared], axis=0)
            outcomes.append((1 + np.sign(ranks[m1, d1] + ranks[m2, d2] - ranks[m1, d2] - ranks[m2, d1])) / 2)
    won, compared = tally(truth, candidates, scores)
    assert (won.sum(), compared.sum()) == (sum(outcomes), len(outcomes))


@given(st.integers(0, 1000))
def test_popularity_ties_every_crossing_on_any_scale(seed):
    truth, candidates, scores = random_trial(seed, (40, 6))
    of_mirna, of_disease = scores[:, :1] + 1.0, np.arange(1, 7)
    for popularity in (of_mirna * of_disease, of_mirna**of_disease, -of_mirna + of_disease):
        assert share_won(tally(truth, candidates, popularity), seed=1)[0] == 0.5
    assert share_won(tally(truth, candidates, truth), seed=1)[0] == 1


@pytest.mark.parametrize("sign", [1, -1])
def test_the_hidden_link_in_a_count_neither_wins_nor_loses_the_folds(sign):
    truth = np.random.default_rng(1).random((60, 12)) < 0.3
    degrees = truth.sum(axis=1)
    counts = tally(truth, np.ones_like(truth), sign * (degrees[:, None] - truth), degrees)
    assert share_won(counts, seed=1)[0] == 0.5


def test_the_interval_of_crossings_covers_a_guess():
    covered = 0
    for seed in range(40):
        truth, candidates, _ = random_trial(seed, (40, 16))
        guesses = np.random.default_rng(1000 + seed).random(truth.shape)
        low, high = np.quantile(share_won(tally(truth, candidates, guesses), seed=1)[1], [0.025, 0.975])
        covered += low <= 0.5 <= high
    assert covered >= 36
