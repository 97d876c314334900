"""What follows from the tested genes: pathways, what experiments share, and the same test on controls alone."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations, islice
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from remir.errors import InputError
from remir.formats.genesets import read_gmt
from remir.identifiers.genes import GeneSymbols
from remir.results import NotRun, Result
from remir.stats.gene_sets import correlated_noise, rank_test
from remir.stats.multiple import benjamini_hochberg
from remir.stats.trends import normal_scores
from remir.studies.offtarget.comparison import GeneList, compare, gene_catalogue
from remir.studies.offtarget.design import build_model
from remir.studies.offtarget.response import LEAST_GENES, depths_of, expressed_genes, fit_genes, screen_factor
from remir.studies.offtarget.results import COMMON, UNDETERMINED, Experiment, Experiments, Findings, Response

LEAST_CONTROLS, MOST_SPLITS = 4, 20
LEAST_MEMBERS, MOST_MEMBERS = 10, 500
LEADING_GENES = 5
PATHWAY_COLUMNS = ["experiment", "mirna", "pathway", "effect", "p", "p_adjusted", "genes", "leading_genes"]


def follow_up(
    prepare: Experiments, findings: Findings, gene_sets: list[Path] | None, symbols: Path | None, fdr: float, seed: int
) -> Result:
    rng = np.random.default_rng(seed)
    hits = {one.name: split_controls(one, fdr, rng) for one in prepare.transfections}
    splits = [(name, len(counts), np.count_nonzero(counts)) for name, counts in hits.items() if counts]
    pathways: pd.DataFrame | NotRun = NotRun("it needs gene sets, under `gene_sets`", lacks_reference=True)
    if gene_sets:
        library = {term: genes for path in gene_sets for term, genes in read_gmt(path).items()}
        pathways = find_pathways(findings.responses, GeneSymbols.load(symbols).current_sets(library), fdr)
    tables = {
        "findings/pathways": pathways,
        "findings/shared": shared_responses(findings.responses, findings.without_seeds),
        "controls/control_splits": pd.DataFrame(splits, columns=["experiment", "splits", "splits_with_any_gene"]),
    }
    return Result(tables=tables)


def find_pathways(
    responses: Mapping[str, Response], library: Mapping[str, list[str]], fdr: float
) -> pd.DataFrame | NotRun:
    """The sets whose genes rise or fall against the other expressed genes, under each reagent."""
    terms, tests = np.array(list(library), dtype=object), []
    owners = np.repeat(np.arange(len(terms)), [len(genes) for genes in library.values()])
    codes, names = pd.factorize(np.concatenate(list(library.values())))
    for name, response in responses.items():
        human = response.genes["human"].reset_index(drop=True).drop_duplicates()
        places = pd.Series(human.index, human).reindex(names, fill_value=-1).to_numpy()[codes]
        known, shape = places >= 0, (len(terms), len(response.genes))
        # As booleans first, so that a gene that a set lists twice counts once.
        members = csr_array((known[known], (owners[known], places[known])), shape).astype(float)
        sizes = members.sum(axis=1)
        usable = np.flatnonzero((sizes >= LEAST_MEMBERS) & (sizes <= min(MOST_MEMBERS, len(response.genes) / 2)))
        if len(usable):
            tests += [one.assign(experiment=name) for one in _test_sets(response, terms[usable], members[usable], fdr)]
    if not tests:
        return NotRun(f"no gene set has {LEAST_MEMBERS} of the tested genes")
    table = pd.concat(tests, ignore_index=True)
    table["p_adjusted"] *= screen_factor([one["p_adjusted"].min() for one in tests], fdr)
    return table.loc[table["p_adjusted"] <= fdr, PATHWAY_COLUMNS]


def _test_sets(response: Response, terms: np.ndarray, members: csr_array, fdr: float) -> Iterator[pd.DataFrame]:
    """A table for each reagent, surest first. `members` is sets x the response's genes."""
    sizes = members.sum(axis=1).astype(int)
    noise = correlated_noise(members, response.residuals, response.residual_freedom)
    genes, contrasts = response.genes["gene"].to_numpy(), response.contrasts
    for mirna, changes, scores in zip(response.mirnas, contrasts.changes.T, contrasts.scores.T, strict=True):
        t, p = rank_test(members, scores, response.level, *noise)
        adjusted, leading = benjamini_hochberg(p), np.full(len(terms), "", dtype=object)
        for row in np.flatnonzero(adjusted <= fdr):
            own = members.indices[members.indptr[row] : members.indptr[row + 1]]
            furthest_first = np.argsort(-np.sign(t[row]) * scores[own].round(9), kind="stable")
            leading[row] = " ".join(genes[own[furthest_first[:LEADING_GENES]]])
        table = pd.DataFrame({"mirna": mirna, "pathway": terms, "effect": members @ changes / sizes, "genes": sizes})
        table = table.assign(p=p, p_adjusted=adjusted, leading_genes=leading)
        yield table.iloc[np.argsort(-np.abs(t).round(6), kind="stable")]


def shared_responses(responses: Mapping[str, Response], without_seeds: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """The overlap of each pair of experiments: of all responding genes, and of those that no sequence explains.

    `correlation` is that of the ranks of all genes' changes, as measured or without seeds and expression.
    """
    catalogue = gene_catalogue(one.genes["human"] for one in responses.values())
    lists: dict[str, dict[str, pd.DataFrame]] = {"all": {}, "off-target": {}}
    ranks: dict[str, dict[str, np.ndarray]] = {"all": {}, "off-target": {}}
    for name, response in responses.items():
        genes, places = response.genes, catalogue.get_indexer(response.genes["human"])
        measured = GeneList(genes.assign(expression=response.level, change=genes["log2_fold_change"]), catalogue)
        lists["all"][name] = measured.marked((genes["response"] != "").to_numpy())
        lists["off-target"][name] = measured.marked(genes["response"].isin([COMMON, UNDETERMINED]).to_numpy())
        for scope, changes in [("all", response.contrasts.changes.mean(axis=1)), ("off-target", without_seeds[name])]:
            ranks[scope][name] = np.full(len(catalogue), np.nan)
            ranks[scope][name][places[places >= 0]] = normal_scores(changes)[places >= 0]
    tables = {}
    for scope in lists:
        correlations = pd.DataFrame(ranks[scope]).corr(min_periods=LEAST_GENES).to_numpy()
        tables[scope] = compare(lists[scope]).assign(correlation=correlations[np.triu_indices(len(responses), 1)])
    return pd.concat(tables, names=["scope"]).reset_index(level=0)


def split_controls(experiment: Experiment, fdr: float, rng: np.random.Generator) -> list[int]:
    """The number of genes reported for each of several splits of the controls into two groups, which should be none.

    Pairs are set aside, since each has one control. An experiment with under four controls gives no split.
    """
    controls = np.flatnonzero(~experiment.samples["treated"].to_numpy())
    size = len(controls)
    if size < LEAST_CONTROLS:
        return []
    # With equal halves, the splits that hold the first sample are all there are, up to the groups' names.
    distinct = comb(size, size // 2) // (1 if size % 2 else 2)
    if distinct <= MOST_SPLITS:
        halves = [list(half) for half in islice(combinations(range(size), size // 2), distinct)]
    else:
        halves = [list(rng.permutation(size)[: size // 2]) for _ in range(MOST_SPLITS)]
    samples = experiment.samples.iloc[controls].assign(treated=np.arange(size) < size // 2, pair="")
    covariates = None if experiment.covariates is None else experiment.covariates[controls]
    # Normalisation depends on the sizes of the groups but not on their members, so it serves every split.
    alone = replace(experiment, values=experiment.values[:, controls], samples=samples)
    genes, logs = expressed_genes(alone)
    if len(genes) < LEAST_GENES:
        return []
    hits, depths = [], depths_of(alone)
    for half in halves:
        try:
            model = build_model(samples.assign(treated=np.isin(np.arange(size), half)), covariates)
        except InputError:
            continue  # the split runs along batches or platforms
        p = fit_genes(genes, logs, model, depths).contrasts.p_of_any()
        hits.append(int((benjamini_hochberg(p) <= fdr).sum()))
    return hits
