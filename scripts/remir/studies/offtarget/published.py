"""The paper's selection in every experiment: Tables 1 and 2, Figures 4 and S1 onward, and the supervised comparison."""

from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.results import write_not_run, write_table
from remir.formats.work import restore
from remir.methods.extraction import flatness, separation
from remir.methods.supervised import anova_p, sam_f
from remir.report.style import save
from remir.stats.overlap import format_p, log_two_sided, odds_ratio
from remir.studies.offtarget.comparison import GeneList, compare, gene_catalogue
from remir.studies.offtarget.experiment import Experiment
from remir.studies.offtarget.published_figures import draw_outliers, draw_overlaps, draw_vectors
from remir.studies.offtarget.selection import Selection, profile, select

EVIDENCE_ROWS = 10


def run(
    *,
    prepared: Path,
    supervised: list[str],
    simulated: bool,
    table1: Path,
    table2: Path,
    pairs: Path,
    components: Path,
    selected: Path,
    comparison: Path,
    heatmap: list[Path],
    figure4: list[Path],
    supplement: Path,
) -> None:
    experiments: list[Experiment] = [experiment for experiment in restore(prepared) if experiment.transfected]
    catalogue = gene_catalogue(experiment.features["human"] for experiment in experiments)
    supervised = supervised or [experiment.name for experiment in experiments[:2]]
    supplement.mkdir(exist_ok=True)
    lists: dict[str, pd.DataFrame] = {}
    rivals: dict[str, dict[str, pd.DataFrame]] = {}
    overview, evidence, rows = [], [], []
    for number, experiment in enumerate(experiments, 1):
        selection = select(experiment)
        values = profile(experiment, selection)
        genes = GeneList(values, catalogue)
        listed = lists[experiment.name] = genes.marked(selection.selected)
        overview.append(_overview(number, experiment, selection) | {"genes": int(listed["listed"].sum())})
        evidence.append(component_evidence(experiment, selection))
        tested = experiment.features.assign(change=values["change"], p=selection.p, p_adjusted=selection.p_adjusted)
        rows.append(tested[selection.selected].assign(experiment=experiment.name))
        if experiment.name in supervised:
            rivals[experiment.name] = {"TD": listed} | _supervised(experiment, selection, genes, overview[-1]["genes"])
        paths = [supplement / f"figureS{number}.{suffix}" for suffix in ("png", "pdf")]
        save(draw_vectors(experiment, selection), paths, simulated=simulated)
        if number == 1:
            save(draw_outliers(experiment.name, selection), figure4, simulated=simulated)

    overlaps = _with_union(compare(lists), lists)
    write_table(pd.DataFrame(overview), table1)
    write_table(_square(overlaps, pd.DataFrame(overview)), table2)
    write_table(overlaps, pairs)
    write_table(pd.concat(evidence), components)
    write_table(pd.concat(rows)[["experiment", "feature", "gene", "human", "change", "p", "p_adjusted"]], selected)
    draw_overlaps(overlaps, list(lists), heatmap, simulated=simulated)
    if len(rivals) < 2:
        write_not_run("it needs two transfection experiments", comparison)
    else:
        tables = {way: compare({name: one[way] for name, one in rivals.items()}) for way in ("TD", "ANOVA", "SAM")}
        write_table(pd.concat(tables, names=["method"]).reset_index(level=0), comparison)


def component_evidence(experiment: Experiment, selection: Selection) -> pd.DataFrame:
    """For each mode, the leading components with the score that the paper's rule maximises, and which were taken."""
    core, factors = selection.decomposition.core, selection.decomposition.factors
    used, rule = selection.used, selection.by_rule
    separating = separation(factors[-1][:, : len(core)], experiment.layout.treated)
    if used.pair is None:
        modes = [("gene", "separation", separating, used.genes, rule.genes)]
    else:
        modes = [
            ("gene", "core", np.abs(core[:, used.pair, used.arm]), used.genes, rule.genes),
            ("pair", "flatness", flatness(factors[0]), (used.pair,), (rule.pair or 0,)),
            ("arm", "separation", separating, (used.arm,), (rule.arm,)),
        ]
    rows = [
        (experiment.name, mode, place + 1, measure, score, place in taken, place in by_rule)
        for mode, measure, scores, taken, by_rule in modes
        for place, score in enumerate(scores.round(6))
        if place < EVIDENCE_ROWS or place in {*taken, *by_rule}
    ]
    return pd.DataFrame(rows, columns=["experiment", "mode", "component", "measure", "score", "used", "by_rule"])


def _overview(number: int, experiment: Experiment, selection: Selection) -> dict:
    mirnas = experiment.samples["mirna"]
    return {
        "number": number,
        "experiment": experiment.name,
        "series": experiment.settings.get("series", ""),
        "cells": experiment.settings.get("cells", ""),
        "mirnas": " ".join(mirnas[mirnas != ""].unique()),
        "shape": experiment.shape,
        "gene_components": "+".join(str(place + 1) for place in selection.used.genes),
        "by_rule": selection.by_rule.genes[0] + 1,
        "rows_selected": int(selection.selected.sum()),
    }


def _supervised(experiment: Experiment, selection: Selection, genes: GeneList, count: int) -> dict[str, pd.DataFrame]:
    """As many genes as feature extraction selected, ranked by ANOVA and by SAM over the arms."""
    tensor, treated = selection.decomposition.tensor, experiment.layout.treated
    classes = np.tile(np.arange(len(treated)), tensor.shape[1]) if tensor.ndim == 3 else treated
    values, human = tensor.reshape(len(tensor), -1), experiment.features["human"]
    lists = {}
    for method, rank in [("ANOVA", anova_p(values, classes)), ("SAM", -sam_f(values, classes))]:
        ranked = human.iloc[np.argsort(rank, kind="stable")]
        lists[method] = genes.marked(human.index.isin(ranked[ranked != ""].drop_duplicates().index[:count]))
    return lists


def _with_union(overlaps: pd.DataFrame, lists: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Adds the test on the genes that either experiment measures, which is what the paper's odds ratios fit."""
    rows = []
    for first, second, shared in overlaps[["experiment_1", "experiment_2", "shared"]].itertuples(index=False):
        a, b = lists[first], lists[second]
        counts = shared, a["listed"].sum(), b["listed"].sum(), (a["measured"] | b["measured"]).sum()
        rows.append((counts[3], float(odds_ratio(*counts)), log_two_sided(*counts) / np.log(10)))
    return overlaps.join(pd.DataFrame(rows, columns=["universe_union", "odds_ratio_union", "log10_p_union"]))


def _square(overlaps: pd.DataFrame, overview: pd.DataFrame) -> pd.DataFrame:
    """P-values above the diagonal and odds ratios below it, with the columns numbered as in Table 1."""
    place = {name: number for number, name in enumerate(overview["experiment"])}
    cells = np.full((len(place), len(place)), "", dtype=object)
    for pair in overlaps.to_dict("records"):
        first, second = place[pair["experiment_1"]], place[pair["experiment_2"]]
        cells[first, second], cells[second, first] = format_p(pair["log10_p"]), f"{pair['odds_ratio']:.2f}"
    return overview[["number", "experiment", "genes"]].join(pd.DataFrame(cells, columns=overview["number"].astype(str)))
