"""Whether the paper's overlaps and pathways need transfection, true labels, or the decomposition at all."""

from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.genesets import read_gmt
from remir.identifiers.genes import GeneSymbols
from remir.methods.progress import progress_bar
from remir.results import NotRun, Result
from remir.stats.enrichment import enrich
from remir.stats.network import log_poisson_tail
from remir.studies.offtarget.comparison import GeneList, compare, gene_catalogue
from remir.studies.offtarget.libraries import SIGNIFICANT
from remir.studies.offtarget.results import Experiment, Experiments, Layout, without_source
from remir.studies.offtarget.selection import decompose, profile, select, select_by_rule

TRUE, SCRAMBLED, UNTRANSFECTED = "true labels", "scrambled labels", "against no transfection"
TOP, LOGGED = "top-expressed genes", "log scale"
SHOWN_TERMS = 10
SHUFFLES = 100
MOST_CORRELATION = 0.499
"""Between scrambled labels and the true ones."""
Lists = dict[tuple[str, int], dict[str, pd.DataFrame]]
"""By comparison and run, each experiment's list of `GeneList`."""


def control(prepare: Experiments, pathways: Path | None, symbols: Path | None, scrambles: int, seed: int) -> Result:
    catalogue = gene_catalogue(experiment.features["human"] for experiment in prepare.experiments)
    lists, selections = control_lists(prepare.experiments, catalogue, scrambles, np.random.default_rng(seed))
    by_pair = compare_lists(lists)
    terms: pd.DataFrame | NotRun = without_source("pathways")
    if pathways:
        terms = control_pathways(lists, catalogue, GeneSymbols.load(symbols).current_sets(read_gmt(pathways)))
    tables = {"overlaps": summarise(by_pair), "overlaps_by_pair": by_pair, "selections": selections, "pathways": terms}
    return Result(tables={f"controls/{name}": table for name, table in tables.items()})


def control_lists(
    experiments: list[Experiment], catalogue: pd.Index, scrambles: int, rng: np.random.Generator
) -> tuple[Lists, pd.DataFrame]:
    """The lists of every comparison, and what the controls say of each experiment's true list."""
    lists: Lists = defaultdict(dict)
    rows = []
    for experiment in progress_bar(experiments, "Controls"):
        name, layout, selection = experiment.name, experiment.layout, select(experiment)
        genes = GeneList(profile(experiment, selection), catalogue)
        true = genes.marked(selection.selected)
        listed = true["listed"].to_numpy()
        made = {(TRUE if experiment.transfected else UNTRANSFECTED, 1): true}
        again = []
        for number in range(1, scrambles + 1):
            mixed = scramble(layout, rng)
            # A matrix's decomposition does not depend on the labels.
            decomposition = selection.decomposition
            if layout.columns.ndim == 2:
                decomposition = decompose(experiment.values, mixed.columns)
            scrambled = genes.marked(select_by_rule(decomposition, mixed.treated))
            again.append(np.count_nonzero(scrambled["listed"] & listed))
            if experiment.transfected:
                made[SCRAMBLED, number] = scrambled
        if experiment.transfected:
            made[TOP, 1], made[LOGGED, 1] = genes.top(listed.sum()), _on_log_scale(experiment, catalogue)
        for key, made_list in made.items():
            lists[key][name] = made_list
        count = listed.sum() or np.nan
        in_top = listed[genes.ranked[: len(genes.ranked) // 20]].sum()  # the best 5%
        rows.append((name, experiment.transfected, listed.sum(), in_top / count, np.mean(again) / count))
    columns = ["experiment", "transfection", "genes", "share_in_top_5_percent", "share_selected_when_scrambled"]
    return dict(lists), pd.DataFrame(rows, columns=columns)


def compare_lists(lists: Lists) -> pd.DataFrame:
    """Every pair's overlap under each `comparison` and `run`."""
    tables = {key: compare(group) for key, group in lists.items() if key[0] != UNTRANSFECTED}
    if untransfected := lists.get((UNTRANSFECTED, 1)):
        tables[UNTRANSFECTED, 1] = compare(lists[TRUE, 1] | untransfected, product(lists[TRUE, 1], untransfected))
    return pd.concat(tables, names=["comparison", "run"]).reset_index(level=[0, 1]).infer_objects()


def control_pathways(lists: Lists, catalogue: pd.Index, library: dict[str, list[str]]) -> pd.DataFrame:
    """The leading terms of Table 4, with the share of each kind of list in which they are significant.

    `shared` counts the true lists' genes in the term, and `expected_matched` those that expression level predicts.
    """
    named = {
        f"{kind}\t{run}\t{name}": set(catalogue[one["listed"]])
        for (kind, run), some in lists.items()
        for name, one in some.items()
    }
    tests = enrich(named, library)
    tests["kind"] = [name.partition("\t")[0] for name in tests["list"]]
    sizes = pd.Series([name.partition("\t")[0] for name in named]).value_counts()
    significant = tests[tests["p_adjusted"] < SIGNIFICANT].groupby(["term", "kind"]).size()
    listed, rates = (sum(one[column].to_numpy() for one in lists[TRUE, 1].values()) for column in ("listed", "rate"))
    headings = {
        TRUE: "true_labels",
        SCRAMBLED: "scrambled_labels",
        TOP: "top_expressed",
        UNTRANSFECTED: "no_transfection",
    }
    rows = []
    for term in tests[tests["kind"] == TRUE].groupby("term")["log10_p"].sum().round(6).nsmallest(SHOWN_TERMS).index:
        members = catalogue.isin(library[term])
        shared, expected = int(np.sum(listed * members)), float(np.sum(rates * members))
        shares = [significant.get((term, kind), 0) / sizes.get(kind, np.nan) for kind in headings]
        rows.append((term, *shares, shared, expected, log_poisson_tail(shared, expected) / np.log(10)))
    return pd.DataFrame(rows, columns=["term", *headings.values(), "shared", "expected_matched", "log10_p_matched"])


def scramble(layout: Layout, rng: np.random.Generator) -> Layout:
    """Labels that say little about the true groups.

    A matrix's labels are permuted until they correlate under 0.5 with the truth, or least of all tries where so few
    samples allow no such order. A tensor's arms are rotated by one more step in each pair, in random order of pairs.
    """
    if layout.columns.ndim == 1:
        tries = rng.permuted(np.tile(layout.treated, (SHUFFLES, 1)), axis=1)
        centred = layout.treated - layout.treated.mean()
        correlations = np.abs(tries @ centred) / (centred @ centred)
        return replace(layout, treated=tries[np.maximum(correlations.round(9), MOST_CORRELATION).argmin()])
    pairs, arms = layout.columns.shape
    order = (np.arange(arms) + rng.permutation(pairs)[:, None]) % arms
    return replace(layout, columns=np.take_along_axis(layout.columns, order, axis=1))


def summarise(by_pair: pd.DataFrame) -> pd.DataFrame:
    """One row for each comparison: sums over its pairs, averaged over its runs."""
    marked = by_pair.assign(
        significant=(by_pair["log10_p"] < np.log10(SIGNIFICANT)) & (by_pair["odds_ratio"] > 1),
        above_matched=by_pair["log10_p_matched"] < np.log10(SIGNIFICANT),
    )
    runs = marked.groupby(["comparison", "run"], sort=False).agg(
        pairs=("shared", "size"),
        pairs_significant=("significant", "sum"),
        median_odds_ratio=("odds_ratio", "median"),
        shared=("shared", "sum"),
        expected=("expected", "sum"),
        expected_matched=("expected_matched", "sum"),
        pairs_above_matched=("above_matched", "sum"),
        same_direction=("same_direction", "sum"),
    )
    return runs.groupby("comparison", sort=False).mean().reset_index()


def _on_log_scale(experiment: Experiment, catalogue: pd.Index) -> pd.DataFrame:
    is_linear = experiment.scale in {"counts", "intensities"}
    values = np.log2(np.maximum(experiment.values, 0) + 1) if is_linear else experiment.values
    logged = replace(experiment, values=values, settings={})
    selection = select(logged)
    return GeneList(profile(logged, selection), catalogue).marked(selection.selected)
