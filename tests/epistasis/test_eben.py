"""EBEN against the R package's outputs, and against a plain transcription of its rules on other kinds of data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from remir.methods import eben, eben_steps
from remir.methods.columns import normal_scores
from tests.epistasis.plain_eben import PlainFit

CASES = [f"main{k:02}" for k in range(1, 13)] + [f"pair{k:02}" for k in range(1, 11)]


def make(kind, samples, features, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(samples, features))
    if kind == "genotypes":
        x = rng.binomial(2, rng.uniform(0.1, 0.5, features), x.shape) - 1.0
    elif kind == "uncentred":
        x = rng.lognormal(size=x.shape) * 10.0 ** rng.uniform(-6, 6, features)
    elif kind == "ties":
        x = normal_scores(np.maximum(x, -0.3).round(1))
    elif kind == "duplicates":
        x[:, 3], x[:, 5] = x[:, 1], -x[:, 2]
    elif kind == "constant":
        x[:, 0], x[:, 3] = 0, 2
    scaled = x / np.maximum(np.abs(x).mean(axis=0), 1e-30)
    return x, 3 + 0.3 * scaled[:, 1] + 0.3 * scaled[:, 2] * scaled[:, 4] + 0.5 * rng.normal(size=samples)


def assert_same_as_plain(x, y, alpha, lam, pairs):
    fit, plain = eben.fit(x, y, alpha=alpha, lam=lam, pairs=pairs), PlainFit(x, y, alpha, lam, pairs)
    expected = plain.effects()
    assert list(zip(fit.i, fit.j, strict=True)) == list(expected)
    np.testing.assert_allclose(np.c_[fit.beta, fit.variance], list(expected.values()), rtol=1e-6, atol=1e-30)
    assert fit.intercept == pytest.approx(plain.b, rel=1e-6)
    return fit


@given(
    kind=st.sampled_from(["normal", "genotypes", "uncentred", "ties"]),
    samples=st.integers(40, 120),
    features=st.integers(6, 16),
    alpha=st.sampled_from([1, 0.75, 0.4, 0.05]),
    lam=st.floats(0.3, 60),
    pairs=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_follows_the_plain_rules(kind, samples, features, alpha, lam, pairs, seed):
    assert_same_as_plain(*make(kind, samples, features, seed), alpha, lam, pairs)


@pytest.mark.parametrize("kind", ["duplicates", "constant"])
@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_duplicate_and_constant_columns(kind, pairs, seed):
    assert_same_as_plain(*make(kind, 80, 10, seed), 0.5, 3, pairs)


@pytest.mark.parametrize(("pairs", "lam"), [(False, 0.1), (True, 3)])
def test_a_thousand_genotyped_samples(pairs, lam):
    fit = assert_same_as_plain(*make("genotypes", 1000, 30, 1), 0.8, lam, pairs)
    assert (1, 1) in zip(fit.i, fit.j, strict=True)


def test_a_model_that_outgrows_its_room(monkeypatch):
    monkeypatch.setattr(eben, "FIRST_SLOTS", 2)
    monkeypatch.setattr(eben, "FIRST_SLOTS_PER_SAMPLE", 0)
    fit = assert_same_as_plain(*make("normal", 60, 25, 2), 0.5, 3, True)
    assert len(fit.i) > 16
    np.testing.assert_allclose(fit.p, 2 * stats.t.sf(np.abs(fit.beta) / np.sqrt(fit.variance), 59))


@pytest.mark.parametrize(
    ("y", "alpha", "message"),
    [
        ([1, 2], 1, "one value a sample"),
        ([1, 2, np.nan], 1, "missing"),
        ([1, 1, 1], 1, "constant"),
        ([1, 2, 3], 0, "alpha"),
    ],
)
def test_refuses_unusable_input(y, alpha, message):
    with pytest.raises(ValueError, match=message):
        eben.fit(np.eye(3), y, alpha=alpha, lam=1)


@given(st.lists(st.integers(0, 6), min_size=1, max_size=40))
def test_normal_scores_agree_with_scipy(values):
    expected = stats.norm.ppf(stats.rankdata(values) / (len(values) + 1))
    np.testing.assert_allclose(normal_scores(np.array([values]).T)[:, 0], expected, atol=1e-13)


def test_four_steps_find_planted_terms_with_any_number_of_threads():
    x, y = make("normal", 120, 8, 3)
    folds = eben_steps.draw_folds(y, np.random.default_rng(0))
    one, three = (eben_steps.four_steps(x, y, folds, alphas=eben_steps.ALPHAS[::7], threads=n) for n in (1, 3))
    assert {(1, 1), (2, 4)} <= set(zip(*one.reported(), strict=True))
    assert one.pair.visits == three.pair.visits
    assert np.array_equal(one.joint.fit.beta, three.joint.fit.beta)


def read(data, name):
    return pd.read_csv(data / "epistasis" / "reference" / name, sep="\t")


def assert_same_as_reference(fit, i, j, reference):
    assert list(zip(i + 1, j + 1, strict=True)) == list(zip(reference["i"], reference["j"], strict=True))
    np.testing.assert_allclose(np.c_[fit.beta, fit.variance], reference[["beta", "variance"]], rtol=1e-6)
    np.testing.assert_allclose(fit.p, reference["p"], atol=1e-8)


@pytest.mark.real_data
@pytest.mark.parametrize("name", CASES)
def test_reference_case(data, name):
    case = read(data, "cases.tsv").set_index("case").loc[name]
    x = read(data, case["x_file"]).iloc[:, 1 : 1 + int(case["x_columns"].partition("-")[2])]
    y = read(data, case["y_file"])[case["y_column"]]
    fit = eben.fit(x, y, alpha=case["alpha"], lam=case["lambda"], pairs=case["model"] == "pair")
    assert_same_as_reference(fit, fit.i, fit.j, read(data, f"fits/{name}.tsv"))
    assert (fit.intercept, fit.residual_variance) == pytest.approx(list(case[["intercept", "residual_variance"]]))


@pytest.mark.real_data
def test_the_papers_file_gives_the_reference_input(data, colon):
    reference = read(data, "x.tsv.gz").set_index("sample")
    assert colon.features == list(reference.columns)
    assert np.array_equal(eben_steps.paper_scores(colon.x), reference)
    assert colon.independent.sum() == 227


@pytest.mark.slow
@pytest.mark.real_data
def test_reference_pipeline(data, colon):
    folds = read(data, "samples.tsv")["fold"].to_numpy()
    steps = eben_steps.four_steps(eben_steps.paper_scores(colon.x), np.log(colon.phenotype.values), folds, threads=2)
    tables = ["cv_step1.tsv", "pipeline/cv_step3.tsv", "pipeline/cv_step4.tsv"]
    for step, table in zip([steps.main, steps.pair, steps.joint], tables, strict=True):
        np.testing.assert_allclose(pd.DataFrame(step.visits).drop(columns="position"), read(data, table), rtol=1e-6)
    pair, joint = steps.pair.fit, steps.joint.fit
    assert_same_as_reference(pair, pair.i, pair.j, read(data, "pipeline/step3_fit.tsv"))
    assert_same_as_reference(joint, steps.i[joint.i], steps.j[joint.i], read(data, "pipeline/step4_fit.tsv"))
    i, j = steps.reported()
    assert ((i == j).sum(), (i != j).sum()) == (11, 84)
