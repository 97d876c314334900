"""The genes that respond to transfection, the seed effect of each miRNA, and what the experiments share."""

from dataclasses import replace
from itertools import combinations, islice
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError
from remir.formats.results import write_not_run, write_table
from remir.formats.work import restore
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import MirnaNames
from remir.methods.progress import shown
from remir.stats.multiple import benjamini_hochberg
from remir.studies.offtarget.comparison import GeneList, compare, gene_catalogue
from remir.studies.offtarget.design import build_model
from remir.studies.offtarget.experiment import Experiment
from remir.studies.offtarget.findings_figures import draw_responses, draw_seed_effects, draw_shared, draw_splits
from remir.studies.offtarget.response import (
    COMMON,
    KINDS,
    LEAST_GENES,
    UNDETERMINED,
    Response,
    adjust_across_experiments,
    expressed_genes,
    fit_response,
    measure_response,
    seed_effects,
)
from remir.studies.offtarget.targets import read_targets, transfected_targets

COLUMNS = [
    "experiment",
    "gene",
    "log2_fold_change",
    "p",
    "p_adjusted",
    "response",
    "mirna",
    "mean_log2",
    "feature",
    "human",
]
MOST_SPLITS = 20


def run(
    *,
    prepared: Path,
    symbols: Path | None,
    targets: list[Path] | None,
    mirbase: list[Path] | None,
    fdr: float,
    seed: int,
    simulated: bool,
    findings: Path,
    all_genes: Path,
    counts: Path,
    seeds: Path,
    shared: Path,
    splits: Path,
    figure: list[Path],
    seeds_figure: list[Path],
    shared_figure: list[Path],
    splits_figure: list[Path],
) -> None:
    experiments: list[Experiment] = [experiment for experiment in restore(prepared) if experiment.transfected]
    sites: dict[str, set[str]] = {}
    pairs = pd.DataFrame(columns=["mirna", "human"], dtype=str)
    if targets:
        names = MirnaNames.load(mirbase or [])
        pairs = read_targets(targets, GeneSymbols.load(symbols), names)
        sites = transfected_targets((mirna for one in experiments for mirna in one.samples["mirna"]), pairs, names)
    responses = {one.name: measure_response(one, sites, fdr) for one in shown(experiments, "Tests")}
    genes = combine(responses, fdr)
    found = genes[genes["response"] != ""]
    # Rounded, so that genes with equal values keep their order on any machine.
    found = found.assign(rank=np.log(found["p"].clip(1e-300)).round(6)).sort_values(["order", "rank", "gene"])
    write_table(found[COLUMNS], findings)
    write_table(genes[COLUMNS], all_genes)
    tally = _tally(genes)
    write_table(tally, counts)
    draw_responses(genes, figure, simulated=simulated)

    effects = pd.concat({name: seed_effects(one, pairs) for name, one in responses.items()}, names=["experiment"])
    effects = effects.reset_index(level=0).infer_objects()
    if effects.empty:
        write_not_run("it needs a mirna column in the sheet, and ten expressed targets of one of its miRNAs", seeds)
    else:
        effects["p_adjusted"] = benjamini_hochberg(10 ** effects["log10_p"])
        write_table(effects, seeds)
    draw_seed_effects(effects, fdr, seeds_figure, simulated=simulated)

    overlaps = shared_responses(genes)
    write_table(overlaps, shared)
    draw_shared(overlaps, shared_figure, simulated=simulated)

    rng = np.random.default_rng(seed)
    rows = [
        (one.name, len(hits), np.count_nonzero(hits)) for one in experiments if (hits := split_controls(one, fdr, rng))
    ]
    table = pd.DataFrame(rows, columns=["experiment", "splits", "splits_with_any_gene"])
    write_table(table, splits)
    draw_splits(table, splits_figure, simulated=simulated)


def combine(responses: dict[str, Response], fdr: float) -> pd.DataFrame:
    """Every tested gene of every experiment. `response` is empty for those that are not discoveries."""
    adjusted = adjust_across_experiments([one.genes["p_adjusted"].to_numpy() for one in responses.values()], fdr)
    genes = pd.concat(
        [
            response.genes.assign(experiment=name, order=order, p_adjusted=p)
            for order, ((name, response), p) in enumerate(zip(responses.items(), adjusted, strict=True))
        ],
        ignore_index=True,
    )
    genes.loc[genes["p_adjusted"] > fdr, ["response", "mirna"]] = ""
    return genes


def shared_responses(genes: pd.DataFrame) -> pd.DataFrame:
    """The overlap of each pair of experiments: of all responding genes, and of those that may be off-target."""
    catalogue = gene_catalogue([genes["human"]])
    scopes: dict[str, dict[str, pd.DataFrame]] = {"all": {}, "off-target": {}}
    for name, rows in genes.groupby("experiment", sort=False):
        measured = GeneList(rows.rename(columns={"mean_log2": "expression", "log2_fold_change": "change"}), catalogue)
        scopes["all"][str(name)] = measured.marked((rows["response"] != "").to_numpy())
        scopes["off-target"][str(name)] = measured.marked(rows["response"].isin([COMMON, UNDETERMINED]).to_numpy())
    return pd.concat({scope: compare(lists) for scope, lists in scopes.items()}, names=["scope"]).reset_index(level=0)


def split_controls(experiment: Experiment, fdr: float, rng: np.random.Generator, most: int = MOST_SPLITS) -> list[int]:
    """The number of genes reported for each of several splits of the controls into two groups, which should be none.

    Pairs are set aside, since each has one control. An experiment with under four controls gives no split.
    """
    controls = np.flatnonzero(~experiment.samples["treated"].to_numpy())
    size = len(controls)
    if size < 4:
        return []
    # With equal halves, the splits that hold the first sample are all there are, up to the groups' names.
    distinct = comb(size, size // 2) // (1 if size % 2 else 2)
    halves = (
        [list(half) for half in islice(combinations(range(size), size // 2), distinct)]
        if distinct <= most
        else [list(rng.permutation(size)[: size // 2]) for _ in range(most)]
    )
    samples = experiment.samples.iloc[controls].assign(treated=np.arange(size) < size // 2, pair="")
    # Normalisation depends on the sizes of the groups but not on their members, so it serves every split.
    genes, logs = expressed_genes(replace(experiment, values=experiment.values[:, controls], samples=samples))
    hits = []
    for half in halves if len(genes) >= LEAST_GENES else []:
        try:
            model = build_model(samples.assign(treated=np.isin(np.arange(size), half)))
        except InputError:
            continue  # the split runs along batches or platforms
        hits.append(int((fit_response(genes, logs, model).genes["p_adjusted"] <= fdr).sum()))
    return hits


def _tally(genes: pd.DataFrame) -> pd.DataFrame:
    responds = genes["response"] != ""
    marks = {"tested": True, "responding": responds, "down": responds & (genes["log2_fold_change"] < 0)}
    marks |= {kind: genes["response"] == kind for kind in KINDS}
    return pd.DataFrame(marks).groupby(genes["experiment"], sort=False).sum().reset_index()
