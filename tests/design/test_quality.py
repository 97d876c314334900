import io

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from remir.report import style
from remir.report.quality_figure import quality_figure
from remir.samples.design import Question
from remir.samples.profiles import profiles
from remir.samples.quality import Assay, NameMatch, assess
from tests.design.sheets import EXPERIMENT, design_of, means, noise, two_groups


def counts_of(each, seed=0, effect=2.5):
    rng = np.random.default_rng(seed)
    expected = means(rng, 2 * each)
    expected[:150, each:] /= effect
    return rng.poisson(expected)


def assay(values, name="counts", scale="counts", **columns):
    size = values.shape[1]
    return Assay(name, pd.DataFrame(values), scale, design_of(size, two_groups(size // 2) | columns, EXPERIMENT))


def flagged(quality):
    return quality.table.query("flag != ''").set_index("sample")["flag"].to_dict()


@pytest.mark.parametrize("each", [2, 3, 6, 30])
@pytest.mark.parametrize("effect", [1, 2.5, 20])
def test_clean_samples_raise_nothing(each, effect):
    quality = assess([assay(counts_of(each, each, effect))])
    assert (quality.warnings, flagged(quality)) == ([], {})
    assert quality.sentences[0].startswith("No sample")


def test_the_table_against_numpy_and_scikit_learn():
    counts = counts_of(4)
    counts[:7, 0] = 0
    quality = assess([assay(counts)])
    np.testing.assert_array_equal(
        quality.table[["depth", "detected"]].T, [counts.sum(axis=0), (counts > 0).sum(axis=0)]
    )
    logs = profiles(counts, "counts")
    reference = PCA(2).fit(logs)
    np.testing.assert_allclose(quality.table["pc1"].abs(), abs(reference.transform(logs)[:, 0]), rtol=0.03)
    np.testing.assert_allclose(quality.panels[0].explained, reference.explained_variance_ratio_, rtol=0.03)
    np.testing.assert_allclose(quality.table["correlation"], (np.corrcoef(logs).sum(axis=0) - 1) / 7)


@pytest.mark.parametrize("each", [3, 5, 30])
def test_planted_faults_are_named(each):
    counts, rng, last = counts_of(each), np.random.default_rng(1), f"s{2 * each - 1}"
    swapped = assess([assay(counts[:, [-1, *range(1, 2 * each - 1), 0]])])
    assert flagged(swapped) == {"s0": "swap", last: "swap"}
    assert "'s0' is labelled control but looks treated" in swapped.sentences[0]

    def with_first(column):
        return assess([assay(np.column_stack([column, counts[:, 1:]]))])

    degraded = with_first(rng.poisson(counts[:, 0] * rng.lognormal(0, 0.7, len(counts))))
    assert (flagged(degraded), degraded.sentences[0][:18]) == ({"s0": "outlier"}, "'s0' is an outlier")
    assert flagged(with_first(counts[:, 1])) == {"s0": "duplicate", "s1": "duplicate"}
    assert "under a tenth of the usual" in with_first(rng.binomial(counts[:, 0], 0.05)).sentences[-1]


def test_groups_of_two_are_not_said_to_be_free_of_swaps():
    [sentence] = assess([assay(counts_of(2)[:, [3, 1, 2, 0]])]).sentences
    assert "looks swapped" not in sentence
    assert "A swap would show only between groups of at least 3 samples" in sentence


def test_a_swap_shows_beneath_the_donors():
    counts = counts_of(4) * np.tile(np.random.default_rng(1).lognormal(0, 0.8, (1500, 4)), 2)
    swapped = assay(counts[:, [4, 1, 2, 3, 0, 5, 6, 7]], scale="intensities", donor="abcd")
    assert flagged(assess([swapped])) == {"s0": "swap", "s4": "swap"}


def test_a_sample_run_twice_is_a_duplicate_unless_it_has_one_patient():
    counts = counts_of(15)
    counts[:, 0] = np.random.default_rng(0).poisson(counts[:, 1] / 2 + 0.5)
    values = pd.DataFrame(counts * np.random.default_rng(1).lognormal(0, 0.5, (1500, 30))[:, [1, *range(1, 30)]])
    for patients, expected in ((range(30), {"s0": "duplicate", "s1": "duplicate"}), ([1, *range(1, 30)], {})):
        design = design_of(30, {"bmi": noise(30), "patient": patients}, Question("bmi"))
        assert flagged(assess([Assay("x", values, "intensities", design)])) == expected


@pytest.mark.parametrize(
    ("plates", "words"),
    [("a" * 20 + "b" * 20, "wholly"), ("a" * 18 + "bbaa" + "b" * 18, "partly"), ("ab", "no batch is")],
)
def test_a_confounded_batch_is_named(plates, words):
    assert f"{words} confounded" in assess([assay(counts_of(20), plate=plates)]).sentences[0]


def test_unmatched_names_come_first_and_each_experiment_is_named():
    names = [f"ENSRNOG{number:011}" for number in range(100)]
    matches = [NameMatch("genes", "the orthologs", names, np.arange(100) < share) for share in (0, 90)]
    quality = assess([assay(counts_of(3), "clean"), assay(counts_of(3)[:, [0, 0, 2, 3, 4, 5]], "twice")], matches)
    first, second = quality.sentences
    assert first.startswith("None of the 100 genes match the orthologs") and "'ENSRNOG00000000000'" in first
    assert second.startswith("In 'twice', 's0' and 's1'")
    assert assess([], matches).sentences == [first]


def test_genotypes_with_missing_calls_and_very_few_features():
    calls = np.random.default_rng(0).binomial(2, 0.3, (3, 40)).astype(float)
    calls[0, 0] = np.nan
    quality = assess([assay(calls, scale="genotypes")])
    assert (quality.table["detected"].tolist(), quality.warnings) == ([2] + [3] * 39, [])
    assert "too few" in quality.sentences[0]


@pytest.mark.parametrize("seed", range(5))
def test_the_tail_of_a_group_is_no_swap(seed):
    logs = np.random.default_rng(seed).normal(size=(30, 300))
    logs[:6, 150:] += 1.5
    assert "swap" not in flagged(assess([assay(logs, scale="log2")])).values()


def test_the_figure_takes_any_text_and_shows_flagged_experiments_first():
    clean = [assay(counts_of(2), f"e{number}") for number in range(8)]
    odd = assay(
        counts_of(3)[:, [0, 0, 2, 3, 4, 5]], "$\\odd$", sample=[f"$\\x{n}$" for n in range(6)], batch=["_a", "$^$"]
    )
    with style.applied():
        assert quality_figure(assess([*clean, odd])).axes[0].get_title("left") == r"\$\odd\$"
        quality_figure(assess([odd])).savefig(io.BytesIO(), format="png", dpi=30)


@pytest.mark.parametrize("genes", [["Ddx3y", "Xist"], ["ENSG00000129824.14", "ENSG00000229807.8"]])
def test_the_wrong_sex_is_a_swap_but_a_lost_chromosome_is_not(genes):
    counts = pd.DataFrame(counts_of(10)).rename(index=dict(enumerate(genes)))
    counts.iloc[:2] = np.tile([[900, 1], [2, 3000]], 10)
    counts.iloc[:2, :4] = [[1, 900, 0, 1], [3000, 2, 2, 5]]
    design = design_of(20, two_groups(10) | {"sex": "MF"}, EXPERIMENT)
    assert flagged(assess([Assay("genes", counts, "counts", design)])) == {"s0": "swap", "s1": "swap"}
