from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from remir.methods.normalisation import expressed_logs
from remir.stats.weighted import fit_weighted
from remir.studies.offtarget.comparison import GeneList, compare, gene_catalogue
from remir.studies.offtarget.controls import compare_lists, control_lists, scramble, summarise
from remir.studies.offtarget.findings.genes import keep_discoveries
from remir.studies.offtarget.followup import find_pathways, shared_responses, split_controls
from remir.studies.offtarget.published.enrichment import correlate_targeting
from remir.studies.offtarget.response import FDR, measure_response
from remir.studies.offtarget.simulate import MIRNAS, simulate_values, simulate_world
from tests.offtarget.builders import experiment
from tests.offtarget.nulls import NULLS, null_experiment


def transfect(world, mirnas, rng, pairs=None, name="test", counts=True):
    pairs = pairs or [""] * len(mirnas)
    values = simulate_values(world, mirnas, pairs, rng, counts=counts)
    return experiment(values, [bool(m) for m in mirnas], genes=world.genes, pair=pairs, mirna=mirnas, name=name)


def test_common_response_is_told_from_seed_targets_even_unlisted_ones():
    rng = np.random.default_rng(1)
    world = simulate_world(rng)
    targets = {mirna: set(world.genes[world.targets[mirna]]) for mirna in MIRNAS[:4]}
    unlisted = targets.pop(MIRNAS[3])
    response = measure_response(transfect(world, ["", *MIRNAS[:4]] * 3, rng, list("aaaaabbbbbccccc")), targets)
    found = response.genes[response.genes["p_adjusted"] <= FDR].set_index("gene")
    kinds = {kind: set(rows.index) for kind, rows in found.groupby("response")}
    common, seeded = set(world.genes[world.common != 0]), set().union(*targets.values())

    assert len(kinds["common"] & common) >= 0.9 * len(common)
    assert len(kinds["common"] - common) <= 0.1 * len(common)
    assert len(kinds["seed-matched"] & seeded) >= 0.7 * len(seeded)
    assert len(kinds["miRNA-specific"] & unlisted) >= 0.7 * len(unlisted)
    assert len(set(found.index) - common - seeded - unlisted) <= 1.5 * FDR * len(found)
    truth = pd.Series(world.common, world.genes)[sorted(kinds["common"] - unlisted)]
    assert np.median(np.abs(found["log2_fold_change"][truth.index] - truth)) < 0.15


def test_pairing_recovers_genes_that_differences_between_pairs_hide():
    rng = np.random.default_rng(2)
    world = simulate_world(rng)
    paired = transfect(world, ["", "any"] * 4, rng, list("aabbccdd"), counts=False)
    paired = replace(paired, values=paired.values * rng.lognormal(0, 1, (3000, 4)).repeat(2, axis=1))
    unpaired = replace(paired, samples=paired.samples.assign(pair=""))
    hits = [(measure_response(one).genes["p_adjusted"] <= FDR).sum() for one in (paired, unpaired)]
    assert hits[0] >= 45
    assert hits[1] <= 5


@settings(max_examples=10)
@given(st.permutations(range(6)))
def test_order_of_samples_does_not_matter_and_swapped_groups_turn_the_sign(order):
    rng = np.random.default_rng(3)
    first = transfect(simulate_world(rng, 300), [""] * 3 + ["any"] * 3, rng)
    second = experiment(first.values[:, order], np.array(order) < 3)
    one, other = measure_response(first).genes, measure_response(second).genes
    assert other["p"].to_numpy() == pytest.approx(one["p"].to_numpy())
    assert other["log2_fold_change"].to_numpy() == pytest.approx(-one["log2_fold_change"].to_numpy())


@pytest.mark.slow
def test_at_most_8_percent_of_null_runs_report_any_gene():
    rng = np.random.default_rng(2718)
    runs = {
        kind: [measure_response(null_experiment(kind, rng)).genes["p_adjusted"].min() <= FDR for _ in range(40)]
        for kind in NULLS
    }
    assert np.mean(list(runs.values())) <= 0.08
    # At a true 5%, one of the kinds passes 7 of 40 in under 1% of runs.
    assert [kind for kind, hits in runs.items() if sum(hits) > 7] == []


def gamma_counts(rng, variation, fold=1):
    means = rng.lognormal(5.5, 1, (3000, 1)) * np.ones(len(variation))
    means[:150, -3:] *= fold
    return rng.poisson(means * rng.gamma(1 / np.square(variation), np.square(variation), means.shape)).astype(float)


def test_one_noisy_sample_costs_few_genes():
    values = gamma_counts(np.random.default_rng(0), [0.1] * 5 + [0.6], fold=0.4)
    found = measure_response(experiment(values, np.arange(6) >= 3)).genes.query("p_adjusted <= @FDR")["gene"]
    is_planted = found.str[1:].astype(int) < 150
    assert is_planted.sum() >= 110
    assert (~is_planted).sum() <= 10


def test_a_deep_library_counts_for_more_than_its_shallow_replicate():
    rng = np.random.default_rng(0)
    means = rng.lognormal(4, 0.5, (3000, 1)) * [0.25, 2, 0.25, 2]
    means[:300, 2:] *= 0.4
    genes = measure_response(experiment(rng.poisson(means).astype(float), np.arange(4) >= 2)).genes
    is_planted, found = genes["gene"].str[1:].astype(int) < 300, genes["p_adjusted"] <= FDR
    # With equal weights, 73 are found.
    assert (found & is_planted).sum() >= 200
    assert (found & ~is_planted).sum() <= 0.1 * found.sum()


def test_reagents_that_differ_from_each_other_more_than_from_the_control_are_seen():
    rng = np.random.default_rng(0)
    logs = rng.normal(9, 1, (3000, 1)) + rng.normal(0, 0.2, (3000, 9))
    logs[:300] += np.repeat([0, -0.4, 0.4], 3)
    mirnas = np.repeat(["", "a", "b"], 3)
    found = measure_response(experiment(2**logs, mirnas != "", mirna=mirnas)).genes["p_adjusted"] <= FDR
    assert found[:300].sum() >= 200
    assert found[300:].sum() <= 0.1 * found.sum()


def test_the_f_statistic_is_that_of_the_analysis_of_variance():
    values, classes = np.random.default_rng(0).normal(size=(3000, 9)), np.repeat([0, 1, 2], 3)
    contrasts = fit_weighted(values, np.column_stack([classes == 1, classes == 2, np.ones(9)]), 2).contrasts
    between = 3 * values.reshape(-1, 3, 3).mean(axis=2).var(axis=1, ddof=1)
    variance = contrasts.errors[:, 0] ** 2 / (2 / 3)
    assert np.median(np.abs(contrasts.f * variance / between - 1)) < 0.05


def test_a_noisier_treated_group_gives_no_genes():
    rng = np.random.default_rng(1)
    runs = (experiment(gamma_counts(rng, [0.1] * 8 + [0.3] * 3), np.arange(11) >= 8) for _ in range(15))
    assert sum(measure_response(one).genes["p_adjusted"].min() <= FDR for one in runs) <= 1


def test_a_planted_pathway_is_found_and_genes_that_merely_move_together_are_not():
    rng = np.random.default_rng(2)
    logs = rng.normal(9, 1, (3000, 1)) + rng.normal(0, 0.2, (3000, 12))
    library = {f"set{number}": [f"G{gene}" for gene in range(50 * number, 50 * number + 50)] for number in range(30)}
    logs[:1500] += rng.normal(0, 0.1, (30, 12)).repeat(50, axis=0)
    logs[:50, 6:] -= 0.6
    response = measure_response(experiment(2**logs, np.arange(12) >= 6))
    assert list(find_pathways({"one": response}, library, FDR)["pathway"]) == ["set0"]
    assert len(find_pathways({"one": replace(response, residuals=None)}, library, FDR)) > 5


def test_a_screen_of_empty_experiments_is_held_to_one_error_rate():
    rng = np.random.default_rng(4)
    response = measure_response(null_experiment("counts", rng))

    def with_best(p):
        return replace(response, genes=response.genes.assign(p_adjusted=[p] + [1] * (len(response.genes) - 1)))

    alone = keep_discoveries({"lucky": with_best(0.02)}, FDR)
    screened = keep_discoveries({"lucky": with_best(0.02)} | {f"empty{n}": with_best(1) for n in range(9)}, FDR)
    assert [(run["lucky"].genes["response"] != "").sum() for run in (alone, screened)] == [1, 0]


def test_splits_of_controls_are_distinct_and_notice_a_hidden_batch():
    rng = np.random.default_rng(5)
    clean = transfect(simulate_world(rng), [""] * 4 + ["any"] * 2, rng)
    assert split_controls(clean, FDR, rng) == [0, 0, 0]
    clean.values[:100, :2] *= 20
    assert [hits > 50 for hits in split_controls(clean, FDR, rng)] == [True, False, False]


def test_a_true_shared_response_passes_the_matched_null_where_the_papers_lists_do_not():
    rng = np.random.default_rng(6)
    world = simulate_world(rng, 6000)
    three = [transfect(world, ["", mirna] * 4, rng, list("aabbccdd"), name=mirna) for mirna in MIRNAS[:3]]
    responses = keep_discoveries({one.name: measure_response(one) for one in three}, FDR)
    shared = shared_responses(responses, {name: one.contrasts.changes[:, 0] for name, one in responses.items()})
    assert (shared["log10_p_matched"] < -20).all()
    assert (shared["same_direction"] > 0.9 * shared["shared"]).all()

    empty = replace(world, common=0 * world.common, targets={})
    three = [transfect(empty, ["", "any"] * 4, rng, list("aabbccdd"), name=name) for name in "xyz"]
    lists, _ = control_lists(three, gene_catalogue(one.features["human"] for one in three), 2, rng)
    totals = summarise(compare_lists(lists)).set_index("comparison")
    assert totals["shared"]["true labels"] > 5 * totals["expected"]["true labels"]
    assert totals["pairs_above_matched"]["true labels"] == 0


def test_overlap_is_fishers_test_on_the_genes_that_both_measure():
    catalogue = pd.Index([f"G{number}" for number in range(300)])

    def listed(genes, chosen):
        rows = pd.DataFrame({"human": catalogue[genes], "expression": -np.array(genes), "change": 1})
        return GeneList(rows, catalogue).marked(np.isin(genes, chosen))

    lists = {"a": listed(range(200), [0, *range(100, 110)]), "b": listed(range(100, 300), [*range(104, 124), 299])}
    row = compare(lists).iloc[0]
    odds, p = stats.fisher_exact([[6, 4], [14, 76]])
    assert (row["universe"], row["genes_1"], row["genes_2"], row["shared"], row["same_direction"]) == (
        100,
        10,
        20,
        6,
        6,
    )
    assert (row["odds_ratio"], 10 ** row["log10_p"]) == pytest.approx((odds, p), rel=1e-5)
    assert row["expected_matched"] == pytest.approx(50 * (10 / 50) * (20 / 50))


@given(st.integers(2, 8), st.integers(0, 1000))
def test_scrambling_balances_the_arms_and_keeps_the_pairs(pairs, seed):
    treated = [False, True] * pairs
    for pair in ("", [str(number // 2) for number in range(2 * pairs)]):
        layout = experiment(np.zeros((1, 2 * pairs)), treated, pair=pair).layout
        mixed = scramble(layout, np.random.default_rng(seed))
        if pair:
            assert (np.sort(mixed.columns) == layout.columns).all()
            assert (mixed.columns[:, 0] % 2).sum() == pairs // 2
        else:
            assert abs(np.corrcoef(mixed.treated, treated)[0, 1]) < 0.5


def test_correlations_of_figure_3_equal_scipy():
    rng = np.random.default_rng(0)
    lists = {name: set(rng.choice(60, 30).astype(str)) for name in "abcd"}
    counts, table = correlate_targeting(lists, pd.DataFrame({"human": rng.choice(60, 200).astype(str)}))
    expected = [test(counts["experiments"], counts["mirnas"]) for test in (stats.pearsonr, stats.spearmanr)]
    assert table[["r", "p"]].to_numpy() == pytest.approx(np.array(expected))


def test_a_few_zeros_in_a_filtered_table_cost_no_gene():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(4, 2.5, (8000, 1)) * rng.gamma(20, 1 / 20, (8000, 6)))
    cpm = counts / counts.sum(axis=0) * 1e6
    as_counts, as_cpm = expressed_logs(counts.astype(float), "counts", 3)[0], expressed_logs(cpm, "intensities", 3)[0]
    assert (as_counts == as_cpm).mean() > 0.97
    filtered = cpm[counts.min(axis=1) >= 30]
    filtered[100, 3:] = 0
    assert expressed_logs(filtered, "intensities", 3)[0].all()


@pytest.mark.parametrize(
    "logged",
    [lambda counts: np.log2((counts + 0.5) / counts.sum(axis=0) * 1e6), lambda counts: np.log2(counts + 1.0)],
    ids=["voom", "plus one"],
)
def test_logged_counts_lose_the_same_unexpressed_genes_as_counts(logged):
    rng = np.random.default_rng(1)
    counts = rng.poisson(rng.lognormal(1, 3, (8000, 1)) * rng.gamma(20, 1 / 20, (8000, 6)) * [1, 1, 1, 2, 2, 2])
    expressed = expressed_logs(counts.astype(float), "counts", 3)[0]
    assert expressed.mean() < 0.5
    assert (expressed_logs(logged(counts).round(4), "log2", 3)[0] == expressed).mean() > 0.97
