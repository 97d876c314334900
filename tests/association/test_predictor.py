from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit
from sklearn.linear_model import LinearRegression, Ridge

from remir.methods import link_kernels, link_logistic, mixed_matrix
from remir.methods.link_features import PairFeatures, Relatives
from remir.methods.link_kernels import profile_regression
from remir.methods.link_predictor import forecast, recovery
from remir.methods.network import SOURCES, Network
from remir.methods.specificity import specificity
from remir.stats.roc import auc
from remir.studies.association.controls import ablation, measures, models, protocols
from remir.studies.association.results import PREDICTOR, RANDOM_FOLDS, RECIPE


def undated(links):
    pairs = np.argwhere(links)
    return Network.of_reports(np.column_stack([pairs, np.zeros(len(pairs), int)]), *links.shape)


def all_scores(trial):
    scores = models.ours([trial], RANDOM_FOLDS, 1) | models.theirs([trial], 30)
    return {model: matrices[0] for model, matrices in scores.items()}


def scores_with(trial, reports):
    return all_scores(replace(trial, network=replace(trial.network, reports=reports)))


@settings(max_examples=4)
@given(st.integers(0, 1000), st.booleans())
def test_changing_hidden_links_and_their_pubmed_ids_cannot_change_their_scores(study, seed, dated):
    network = study.network if dated else study.network.without("pubmed")
    random, reports = np.random.default_rng(seed), network.reports
    disease = random.choice(protocols.testable_diseases(network, 10))
    trial = protocols.cross_validation(network, np.array([disease]), seed)[0]
    visible = reports[~(trial.held_out[reports[:, 0]] & (reports[:, 1] == disease))]
    # The invented reports cite known studies, a study before all others, one after them, and none.
    mirnas = random.choice(np.flatnonzero(trial.held_out), 60)
    pmids = np.concatenate([random.choice(reports[:, 2], 45), np.repeat([1, 10**9, 0], 5)])
    invented = np.column_stack([mirnas, np.full(60, disease), pmids])

    original = scores_with(trial, reports)
    assert len(original) == 6
    for changed in (visible, np.unique(np.vstack([visible, invented]), axis=0)):
        for model, scores in scores_with(trial, changed).items():
            np.testing.assert_allclose(scores, original[model], atol=1e-7, err_msg=model)


def test_changing_visible_links_does_change_the_scores(study):
    reports, tested = study.network.reports, protocols.testable_diseases(study.network, 10)
    trial = protocols.cross_validation(study.network, tested[:1], 1)[0]
    original = scores_with(trial, reports)
    changed = scores_with(trial, reports[~(trial.held_out[reports[:, 0]] & (reports[:, 1] == tested[1]))])
    assert all(np.abs(changed[model] - original[model]).max() > 1e-3 for model in original)


@pytest.mark.parametrize("diseases", [6, 19, 20, 30])
def test_profile_regression_equals_a_ridge_refitted_without_the_pair(diseases):
    links = np.random.default_rng(1).random((25, diseases)) < 0.3
    reference = np.arange(25) < 20
    fitted = profile_regression(undated(links), reference)
    for mirna, disease in [(0, 0), (7, 3), (19, 5), (22, 1), (24, 4)]:
        x = np.column_stack([np.delete(links, disease, axis=1), np.full(25, np.sqrt(10))])
        train = reference & (np.arange(25) != mirna)
        model = Ridge(alpha=5, fit_intercept=False).fit(x[train], links[train, disease].astype(float))
        assert fitted[mirna, disease] == pytest.approx(model.predict(x[[mirna]])[0], abs=1e-10)


def test_the_predictor_beats_the_count_on_planted_modules(study):
    trials = protocols.cross_validation(study.network, protocols.testable_diseases(study.network, 10), 1)
    ours = measures.by_fold(trials, models.ours(trials, RANDOM_FOLDS, 1)[PREDICTOR])
    baseline = measures.by_fold(trials, map(models.count_scores, trials))
    assert ours["auc"].mean() > baseline["auc"].mean() + 0.05


@pytest.mark.parametrize("seed", range(3))
def test_the_forecast_learns_a_table_in_which_popularity_means_nothing(seed):
    random = np.random.default_rng(seed)
    full = random.random((120, 40)) < np.where(np.arange(120)[:, None] % 4 == np.arange(40) % 4, 0.5, 0.02)
    seen = full & (random.random(full.shape) > 0.2)
    assert auc(full[~seen], forecast(undated(seen)).probability[~seen]) > 0.8


def test_nothing_is_found_in_random_links():
    network = undated(np.random.default_rng(1).random((200, 30)) < 0.15)
    trials = protocols.cross_validation(network, np.arange(30), 1)
    measured = measures.by_fold(trials, models.ours(trials, RANDOM_FOLDS, 1)[PREDICTOR])
    assert measured["auc"].mean() == pytest.approx(0.5, abs=0.04)


@given(arrays(bool, st.tuples(st.integers(2, 9), st.integers(2, 5))))
def test_any_tiny_table_gets_probabilities(links):
    for part in (forecast, recovery):
        probability = part(undated(links)).probability
        assert probability.shape == links.shape
        assert ((probability >= 0) & (probability <= 1)).all()


@pytest.mark.parametrize("model", [RECIPE, PREDICTOR])
@pytest.mark.parametrize("dated", [True, False])
def test_each_source_reaches_its_models_and_the_ablation_equals_a_fit_from_nothing(study, model, dated):
    network = study.network if dated else study.network.without("pubmed")
    trial = protocols.cross_validation(network, np.arange(5), 1)[0]
    sources = [source for source in ablation.SOURCES_OF[model] if dated or source == "mirbase"]
    full, *ablated = ablation.scores_without(trial, model, sources, 30, 1)
    for source, scores in zip(sources, ablated, strict=True):
        # A copy of a network has none of its cached products.
        anew = replace(trial, network=replace(network.without(source)))
        fitted = models.theirs([anew], 30, [RECIPE]) if model == RECIPE else models.ours([anew], RANDOM_FOLDS, 1)
        np.testing.assert_allclose(scores, fitted[model][0], atol=1e-8, err_msg=source)
        assert np.abs(scores - full).max() > 1e-4


@pytest.mark.parametrize("source", SOURCES)
def test_leaving_out_a_source_leaves_the_links_and_the_other_sources(study, source):
    rest = replace(study.network.without(source))
    assert [one for one in SOURCES if not rest.has(one)] == [source]
    assert (rest.links == study.network.links).all()


def test_votes_equal_the_agreement_counted_without_the_pairs_own_disease(study):
    network, links = study.network, study.network.links
    at = np.ix_(range(12), range(network.shape[1]))
    relatives = Relatives(network, np.arange(network.shape[0]) != 2)
    expected = np.zeros((2, 12, network.shape[1]))
    for mirna, relative in np.argwhere(relatives.kin[:12].toarray()):
        for disease in range(network.shape[1]):
            mine, theirs = np.delete(links[[mirna, relative]], disease, axis=1)
            agreement = ((mine & theirs).sum() / ((mine | theirs).sum() + 1)) ** 2
            expected[0 if links[relative, disease] else 1, mirna, disease] += agreement
    np.testing.assert_allclose(PairFeatures(network, relatives, at).kin_votes, np.sqrt(expected), atol=1e-12)


@pytest.mark.parametrize("part", [forecast, recovery])
def test_a_block_and_the_path_of_large_tables_give_the_same_probabilities(study, part, monkeypatch):
    whole, block = part(study.network).probability, np.ix_([3, 1, 40], [7, 2])
    np.testing.assert_allclose(part(study.network, scored=block).probability, whole[block], rtol=1e-12)
    monkeypatch.setattr(link_kernels, "SINGLE_PRECISION_FROM", 0)
    monkeypatch.setattr(link_kernels, "ROWS_AT_ONCE", 7)
    monkeypatch.setattr(mixed_matrix, "CROWDED", 1 / 4)
    np.testing.assert_allclose(part(study.network).probability, whole, atol=1e-4)


def test_a_fit_that_does_not_converge_says_so(study, monkeypatch):
    monkeypatch.setattr(link_logistic, "MOST_NEWTON_STEPS", 1)
    with pytest.warns(RuntimeWarning, match="did not converge"):
        recovery(study.network)


def test_a_wrong_reference_is_refused_by_name(study):
    with pytest.raises(ValueError, match="reference must be a mask"):
        forecast(study.network, reference=np.arange(3))


@given(st.integers(0, 1000))
def test_specificity_is_the_residual_of_a_two_way_regression(seed):
    random = np.random.default_rng(seed)
    log_odds, candidates = random.normal(size=(12, 7)), random.random((12, 7)) < 0.8
    rows, columns = np.nonzero(candidates)
    levels = np.hstack([np.eye(12)[rows], np.eye(7)[columns]])
    expected = log_odds[candidates] - LinearRegression().fit(levels, log_odds[candidates]).predict(levels)
    np.testing.assert_allclose(specificity(expit(log_odds), candidates)[candidates], expected / np.log(2), atol=1e-6)
