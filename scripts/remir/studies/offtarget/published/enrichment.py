"""What the selected genes are enriched in: Tables 3 to 12, Figure 3 and the TargetScan check."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from remir.formats.genesets import read_gene_list, read_gmt
from remir.formats.string import read_edges
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import split_name
from remir.results import NotRun
from remir.stats.enrichment import ENRICHR_BACKGROUND, enrich
from remir.stats.network import Network
from remir.stats.overlap import format_p, log_two_sided, overlap
from remir.studies.offtarget.libraries import LIBRARIES, SIGNIFICANT
from remir.studies.offtarget.results import NEEDS_TWO, without_source
from remir.studies.offtarget.targets import read_targets

TOP_TERMS, SHOWN_TERMS = 20, 10
Lists = Mapping[str, set[str]]
Tables = dict[str, pd.DataFrame | NotRun]


@dataclass(frozen=True)
class Sources:
    """The config's keys for the paper's enrichments. The first eight are those of `LIBRARIES`."""

    transcription_factors: Path | None
    pathways: Path | None
    compounds_down: Path | None
    compounds_up: Path | None
    tissues_up: Path | None
    tissues_down: Path | None
    pluripotency: Path | None
    signatures: Path | None
    seed_families: Path | None
    perturbations_up: Path | None
    perturbations_down: Path | None
    symbols: Path | None
    targets: list[Path] | None
    network: list[Path] | None
    network_score: int
    dicer_bound: Path | None
    dicer_bound_label: str


def enrichments(lists: Lists, mirnas: pd.Series, sources: Sources) -> tuple[Tables, pd.DataFrame | None]:
    """The tables by name, and the counts of Figure 3. `mirnas` are those of each experiment."""
    known = GeneSymbols.load(sources.symbols)
    tested = {
        key: ranked_terms(lists, known.current_sets(read_gmt(path)))
        for key in [*LIBRARIES, "seed_families", "perturbations_up", "perturbations_down"]
        if (path := getattr(sources, key))
    }
    tables: Tables = {
        one.table: frequent_terms(tested[key], lists) if key in tested else without_source(key)
        for key, one in LIBRARIES.items()
    }
    of_libraries = {key: tested[key] for key in LIBRARIES if key in tested} or {"": ranked_terms({}, {})}
    tables |= {
        "terms": pd.concat(of_libraries, names=["library"]).reset_index(level=0).drop(columns="genes"),
        "table10": _network(lists, sources, known),
        "table12": _dicer(lists, tested, sources, known),
        "targetscan_check": without_source("seed_families"),
        "targeting": NEEDS_TWO if sources.targets else without_source("targets"),
    }
    if "seed_families" in tested:
        tables["targetscan_check"] = seed_family_check(tested["seed_families"], mirnas)
    counts = None
    if sources.targets and len(lists) > 1:
        counts, tables["targeting"] = correlate_targeting(lists, read_targets(sources.targets, known))
    return tables, counts


def correlate_targeting(lists: Lists, targets: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each gene ever selected, its number of `experiments` and of `mirnas`; and the correlations of the two."""
    times = pd.Series(Counter(gene for genes in lists.values() for gene in genes), dtype=int).sort_index()
    counts = pd.DataFrame(
        {"experiments": times, "mirnas": targets["human"].value_counts().reindex(times.index, fill_value=0)}
    )
    rows = [
        (method, len(counts), *(pearsonr(*values.to_numpy().T) if counts.nunique().min() > 1 else (np.nan, np.nan)))
        for method, values in [("Pearson", counts), ("Spearman", counts.rank())]
    ]
    return counts, pd.DataFrame(rows, columns=["correlation", "genes", "r", "p"])


def ranked_terms(lists: Lists, library: Mapping[str, list[str]]) -> pd.DataFrame:
    """Enrichr's test of each list, with each term's `rank` in its experiment."""
    result = enrich(lists, library).rename(columns={"list": "experiment"})
    return result.assign(rank=result.groupby("experiment").cumcount() + 1)


def frequent_terms(result: pd.DataFrame, lists: Lists) -> pd.DataFrame:
    """The terms that are most often significant and among an experiment's top 20, with their test in every one."""
    significant = result[result["p_adjusted"] < SIGNIFICANT]
    top = significant[significant["rank"] <= TOP_TERMS].groupby("term")["log10_p"].agg(["size", "sum"])
    top = top.sort_values(["size", "sum"], ascending=[False, True], kind="stable").head(SHOWN_TERMS)
    table = top["size"].rename("experiments_in_top_20").reset_index().merge(result.astype({"term": top.index.dtype}))
    table = table.assign(
        significant_terms=table["experiment"].map(_count(significant, lists)),
        p_adjusted=table["log10_p_adjusted"].map(format_p),
    )
    columns = ["list_size", "significant_terms", "rank", "overlap", "term_size", "p_adjusted", "genes"]
    return table[["term", "experiments_in_top_20", "experiment", *columns]]


def seed_family_check(result: pd.DataFrame, mirnas: pd.Series) -> pd.DataFrame:
    """For each experiment, the seed families whose targets are enriched, and those among them that it transfected."""
    rows = []
    for name, transfected in mirnas.items():
        enriched = result["term"][(result["experiment"] == name) & (result["p_adjusted"] < SIGNIFICANT)]
        stems = {split_name(mirna).stem for mirna in transfected.split()}
        own = [term for term in enriched if stems & {split_name(part).stem for part in re.split(r"[, ]", term)}]
        rows.append((name, len(enriched), len(own), "; ".join(own)))
    return pd.DataFrame(rows, columns=["experiment", "enriched_families", "of_transfected_mirnas", "families"])


def _count(result: pd.DataFrame, lists: Lists) -> pd.Series:
    return result["experiment"].value_counts().reindex(list(lists), fill_value=0)


def _network(lists: Lists, sources: Sources, known: GeneSymbols) -> pd.DataFrame | NotRun:
    if not sources.network:
        return without_source("network")
    edges = read_edges(sources.network, sources.network_score)
    current = known.spellings(pd.unique(edges.to_numpy().ravel()))
    network = Network(edges.apply(lambda ends: ends.map(current)))
    rows = []
    for name, genes in lists.items():
        found = network.enrichment(genes)
        rows.append((name, found.genes, found.observed, found.expected, format_p(found.log10_p), found.log10_p))
    return pd.DataFrame(rows, columns=["experiment", "genes", "observed", "expected", "p", "log10_p"])


def _dicer(
    lists: Lists, tested: Mapping[str, pd.DataFrame], sources: Sources, known: GeneSymbols
) -> pd.DataFrame | NotRun:
    result, bound = pd.DataFrame(index=pd.Index(lists, name="experiment")), sources.dicer_bound
    for direction in ("up", "down"):
        if path := getattr(sources, key := f"perturbations_{direction}"):
            dicer = [term for term in read_gmt(path) if re.match(r"dicer1?[\W_]", term, re.IGNORECASE)]
            tests = tested[key]
            result[f"{direction}_significant"] = _count(
                tests[tests["term"].isin(dicer) & (tests["p_adjusted"] < SIGNIFICANT)], lists
            )
            result[f"{direction}_experiments"] = len(dicer)
    if bound:
        genes = set(known.spellings(read_gene_list(bound)).values())
        found = [overlap(listed, genes, ENRICHR_BACKGROUND) for listed in lists.values()]
        result["bound_shared"] = [one.shared for one in found]
        result["bound_odds_ratio"] = [one.odds_ratio for one in found]
        logs = [log_two_sided(one.shared, one.size_a, one.size_b, one.universe) for one in found]
        result["bound_p"] = [format_p(value / np.log(10)) for value in logs]
        result["bound_list"] = f"substitute: {sources.dicer_bound_label or bound.name} ({len(genes)} genes)"
    if result.columns.empty:
        return without_source("perturbations_up, perturbations_down and dicer_bound")
    return result.reset_index()
