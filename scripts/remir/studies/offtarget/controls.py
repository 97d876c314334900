"""Whether the overlap between experiments needs transfection, true labels, or the decomposition at all."""

from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.results import write_table
from remir.formats.work import restore
from remir.methods.progress import shown
from remir.studies.offtarget.comparison import GeneList, compare, gene_catalogue
from remir.studies.offtarget.control_figures import draw_overlap_controls, draw_selection_controls
from remir.studies.offtarget.experiment import Experiment, Layout
from remir.studies.offtarget.selection import THRESHOLD, decompose, profile, select, select_by_rule

TRUE, SCRAMBLED, UNTRANSFECTED = "true labels", "scrambled labels", "against no transfection"
TOP, LOGGED = "top-expressed genes", "log scale"


def run(
    *,
    prepared: Path,
    scrambles: int,
    seed: int,
    simulated: bool,
    overlaps: Path,
    pairs: Path,
    selections: Path,
    overlaps_figure: list[Path],
    selections_figure: list[Path],
) -> None:
    by_pair, by_experiment = run_controls(restore(prepared), scrambles, np.random.default_rng(seed))
    totals = summarise(by_pair)
    write_table(totals, overlaps)
    write_table(by_pair, pairs)
    write_table(by_experiment, selections)
    draw_overlap_controls(totals, overlaps_figure, simulated=simulated)
    draw_selection_controls(by_experiment, selections_figure, simulated=simulated)


def run_controls(
    experiments: list[Experiment], scrambles: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every pair's overlap under each `comparison` and `run`, and what the controls say of each experiment's list."""
    catalogue = gene_catalogue(experiment.features["human"] for experiment in experiments)
    lists: dict[tuple[str, int], dict[str, pd.DataFrame]] = defaultdict(dict)
    rows = []
    for experiment in shown(experiments, "Controls"):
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
        in_top = listed[genes.ranked[: len(genes.ranked) // 20]].sum()
        rows.append((name, experiment.transfected, listed.sum(), in_top / count, np.mean(again) / count))

    untransfected = lists.pop((UNTRANSFECTED, 1), {})
    tables = {key: compare(group) for key, group in lists.items()}
    if untransfected:
        tables[UNTRANSFECTED, 1] = compare(lists[TRUE, 1] | untransfected, product(lists[TRUE, 1], untransfected))
    by_pair = pd.concat(tables, names=["comparison", "run"]).reset_index(level=[0, 1]).infer_objects()
    columns = ["experiment", "transfection", "genes", "share_in_top_5_percent", "share_selected_when_scrambled"]
    return by_pair, pd.DataFrame(rows, columns=columns)


def scramble(layout: Layout, rng: np.random.Generator) -> Layout:
    """Labels that say little about the true groups.

    A matrix's labels are permuted until they correlate under 0.5 with the truth, or least of 100 tries where so few
    samples allow no such order. A tensor's arms are rotated by one more step in each pair, in random order of pairs.
    """
    if layout.columns.ndim == 1:
        tries = rng.permuted(np.tile(layout.treated, (100, 1)), axis=1)
        centred = layout.treated - layout.treated.mean()
        correlations = np.abs(tries @ centred) / (centred @ centred)
        return replace(layout, treated=tries[np.maximum(correlations.round(9), 0.499).argmin()])
    pairs, arms = layout.columns.shape
    order = (np.arange(arms) + rng.permutation(pairs)[:, None]) % arms
    return replace(layout, columns=np.take_along_axis(layout.columns, order, axis=1))


def summarise(by_pair: pd.DataFrame) -> pd.DataFrame:
    """One row for each comparison: sums over its pairs, averaged over its runs."""
    marked = by_pair.assign(
        significant=(by_pair["log10_p"] < np.log10(THRESHOLD)) & (by_pair["odds_ratio"] > 1),
        above_matched=by_pair["log10_p_matched"] < np.log10(THRESHOLD),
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
