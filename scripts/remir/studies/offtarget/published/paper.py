"""The paper's method on every experiment, with its simulation, its enrichments and its comparison with other tests."""

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.methods.extraction import flatness, separation
from remir.methods.supervised import anova_p, sam_f
from remir.report.claims import measurements_table
from remir.stats.overlap import format_p, log_two_sided, odds_ratio
from remir.studies.offtarget.comparison import GeneList, compare, gene_catalogue
from remir.studies.offtarget.libraries import LIBRARIES, SIGNIFICANT
from remir.studies.offtarget.published.artificial import run_simulation
from remir.studies.offtarget.published.enrichment import Sources, Tables, enrichments
from remir.studies.offtarget.published.measurements import measure
from remir.studies.offtarget.results import NEEDS_TWO, Experiment, Experiments, Published, Vectors
from remir.studies.offtarget.selection import Selection, profile, select

EVIDENCE_ROWS = 10


def reproduce(prepare: Experiments, sources: Sources, supervised: list[str], trials: int, seed: int) -> Published:
    inputs = prepare.table("published/inputs")
    if unknown := sorted(set(supervised) - set(inputs["experiment"])):
        raise InputError(f"In the config, `supervised` names {examples(unknown)}, which the sheet does not have.")
    tables, vectors, outliers = _select_everywhere(prepare.transfections, supervised)
    made = {name: table for name, table in tables.items() if isinstance(table, pd.DataFrame)}
    selected, mirnas = made["selected"], made["table1"].set_index("experiment")["mirnas"]
    lists = {name: set(selected["human"][selected["experiment"] == name]) - {""} for name in mirnas.index}
    enriched, targeting = enrichments(lists, mirnas, sources)
    tables["simulation"], simulation = run_simulation(trials, seed)
    tables |= enriched
    made = {name: table for name, table in tables.items() if isinstance(table, pd.DataFrame)}
    tables["measurements"] = measurements_table(measure(made | {"inputs": inputs}))
    return Published(
        tables={f"published/{name}": table for name, table in tables.items()},
        vectors=vectors,
        outliers=outliers,
        simulation=simulation,
        overview=_results_by_experiment(made),
        targeting=targeting,
    )


def _select_everywhere(
    experiments: list[Experiment], supervised: list[str]
) -> tuple[Tables, list[Vectors], pd.DataFrame]:
    catalogue = gene_catalogue(experiment.features["human"] for experiment in experiments)
    supervised = supervised or [experiment.name for experiment in experiments[:2]]
    lists: dict[str, pd.DataFrame] = {}
    rivals: dict[str, dict[str, pd.DataFrame]] = {}
    overview, evidence, rows, vectors = [], [], [], []
    for number, experiment in enumerate(experiments, 1):
        selection = select(experiment)
        values = profile(experiment, selection)
        genes = GeneList(values, catalogue)
        listed = lists[experiment.name] = genes.marked(selection.selected)
        overview.append(_overview(number, experiment, selection) | {"genes": int(listed["listed"].sum())})
        evidence.append(_component_evidence(experiment, selection))
        tested = experiment.features.assign(change=values["change"], p=selection.p, p_adjusted=selection.p_adjusted)
        rows.append(tested[selection.selected].assign(experiment=experiment.name))
        vectors.append(_vectors(experiment, selection))
        if experiment.name in supervised:
            rivals[experiment.name] = {"TD": listed} | _supervised(experiment, selection, genes, overview[-1]["genes"])
        if number == 1:
            outliers = _outliers(selection)

    overlaps = _with_union(compare(lists), lists)
    by_method = {way: compare({name: one[way] for name, one in rivals.items()}) for way in ("TD", "ANOVA", "SAM")}
    compared = pd.concat(by_method, names=["method"]).reset_index(level=0)
    tables: Tables = {
        "table1": pd.DataFrame(overview),
        "table2": _square(overlaps, pd.DataFrame(overview)),
        "table2_pairs": overlaps,
        "components": pd.concat(evidence),
        "selected": pd.concat(rows)[["experiment", "feature", "gene", "human", "change", "p", "p_adjusted"]],
        "supervised": compared if len(rivals) > 1 else NEEDS_TWO,
    }
    return tables, vectors, outliers


def _vectors(experiment: Experiment, selection: Selection) -> Vectors:
    used, factors, core = selection.used, selection.decomposition.factors, selection.decomposition.core
    title, arm = f"{experiment.name}: {experiment.shape.replace('x', '×')}", (used.arm, factors[-1][:, used.arm])
    if used.pair is None:
        return Vectors(title, experiment.layout, arm, None, np.empty(0), used.genes)
    entries = np.abs(core[: max(EVIDENCE_ROWS, max(used.genes) + 1), used.pair, used.arm])
    return Vectors(title, experiment.layout, arm, (used.pair, factors[0][:, used.pair]), entries, used.genes)


def _outliers(selection: Selection) -> pd.DataFrame:
    chosen = selection.used.genes[0]
    shown = [0 if chosen else min(1, len(selection.decomposition.core) - 1), chosen]
    vectors = pd.DataFrame(selection.decomposition.row_vectors(shown), columns=[f"Gene vector {n + 1}" for n in shown])
    return vectors.assign(p=selection.p, selected=selection.selected)


def _results_by_experiment(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Figure 2: a row for each table that could be made."""
    names, pairs, terms = tables["table1"]["experiment"], tables["table2_pairs"], tables["terms"]

    def times(experiments: pd.Series) -> pd.Series:
        return experiments.value_counts().reindex(names, fill_value=0)

    rows = {"Genes selected": tables["table1"]["genes"]}
    if len(pairs):
        overlapping = pairs[(pairs["log10_p"] < np.log10(SIGNIFICANT)) & (pairs["odds_ratio"] > 1)]
        rows["Experiments overlapped"] = times(pd.concat([overlapping["experiment_1"], overlapping["experiment_2"]]))
    for key, library in LIBRARIES.items():
        if library.table in tables:
            significant = (terms["library"] == key) & (terms["p_adjusted"] < SIGNIFICANT)
            rows[f"{library.title}: terms"] = times(terms["experiment"][significant])
    if (network := tables.get("table10")) is not None:
        rows["Protein edges / expected"] = network["observed"] / network["expected"].where(network["expected"] > 0)
    for direction in ("up", "down"):
        if f"{direction}_significant" in tables.get("table12", ()):
            rows[f"Dicer knockouts, {direction}"] = tables["table12"][f"{direction}_significant"]
    return pd.DataFrame([values.to_numpy(dtype=float) for values in rows.values()], list(rows), list(names))


def _component_evidence(experiment: Experiment, selection: Selection) -> pd.DataFrame:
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
