"""What the selected genes are enriched in: Tables 3 to 12, Figures 2 and 3, and the TargetScan check."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from remir.formats.genesets import read_gene_list, read_gmt
from remir.formats.results import read_result, write_not_run, write_table
from remir.formats.string import read_edges
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import split_name
from remir.report.style import save, save_message
from remir.stats.enrichment import ENRICHR_BACKGROUND, enrich
from remir.stats.network import Network
from remir.stats.overlap import format_p, log_two_sided, overlap
from remir.studies.offtarget.enrichment_figures import draw_summary, draw_targeting
from remir.studies.offtarget.libraries import LIBRARIES, SIGNIFICANT
from remir.studies.offtarget.targets import correlate_targeting, read_targets

TOP_TERMS, SHOWN_TERMS = 20, 10
SKIPPED = "its source ({}) was left out or skipped"
Lists = Mapping[str, set[str]]


def run(
    *,
    selected: Path,
    table1: Path,
    pairs: Path,
    symbols: Path | None,
    targets: list[Path] | None,
    network: list[Path] | None,
    network_score: int,
    dicer_bound: Path | None,
    dicer_bound_label: str,
    simulated: bool,
    terms: Path,
    table10: Path,
    table12: Path,
    seed_check: Path,
    targeting: Path,
    figure2: list[Path],
    figure3: list[Path],
    **files: Any,
) -> None:
    """`files` has each library by its key in the config, and the table of each of `LIBRARIES` by its name."""
    known = GeneSymbols.load(symbols)
    overview = read_result(table1, text=["experiment", "mirnas"]).set_index("experiment")
    rows = read_result(selected, text=["experiment", "human"])
    lists = {name: set(rows["human"][rows["experiment"] == name]) - {""} for name in overview.index}

    results, significant = {}, {}
    for key, library in LIBRARIES.items():
        if files[key] is None:
            write_not_run(SKIPPED.format(key), files[library.table])
            continue
        result = results[key] = ranked_terms(lists, known.current_sets(read_gmt(files[key])))
        significant[library.title] = _count(result[result["p_adjusted"] < SIGNIFICANT], lists)
        write_table(frequent_terms(result, lists), files[library.table])
    everything = pd.concat(results or {"": ranked_terms({}, {})}, names=["library"]).reset_index(level=0)
    write_table(everything.drop(columns="genes"), terms)

    if files["seed_families"]:
        result = ranked_terms(lists, known.current_sets(read_gmt(files["seed_families"])))
        write_table(seed_family_check(result, overview["mirnas"]), seed_check)
    else:
        write_not_run(SKIPPED.format("seed_families"), seed_check)
    _write_network(lists, network, network_score, known, table10)
    perturbations = {way: path for way in ("up", "down") if (path := files[f"perturbations_{way}"])}
    _write_dicer(lists, perturbations, dicer_bound, dicer_bound_label, known, table12)

    if targets and len(lists) > 1:
        counts, correlations = correlate_targeting(lists, read_targets(targets, known))
        write_table(correlations, targeting)
        save(draw_targeting(counts, correlations), figure3, simulated=simulated)
    else:
        reason = "it needs two transfection experiments" if targets else SKIPPED.format("targets")
        write_not_run(reason, targeting)
        save_message(f"Figure 3 was not drawn: {reason}.", figure3, simulated=simulated)
    tables = [
        read_result(path, text=["experiment", "experiment_1", "experiment_2"]) for path in (pairs, table10, table12)
    ]
    save(draw_summary(overview["genes"], significant, *tables), figure2, simulated=simulated)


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


def _write_network(lists: Lists, paths: list[Path] | None, score: int, known: GeneSymbols, table: Path) -> None:
    if not paths:
        return write_not_run(SKIPPED.format("network"), table)
    edges = read_edges(paths, score)
    current = known.spellings(pd.unique(edges.to_numpy().ravel()))
    network = Network(edges.apply(lambda ends: ends.map(current)))
    rows = []
    for name, genes in lists.items():
        found = network.enrichment(genes)
        rows.append((name, found.genes, found.observed, found.expected, format_p(found.log10_p), found.log10_p))
    return write_table(
        pd.DataFrame(rows, columns=["experiment", "genes", "observed", "expected", "p", "log10_p"]), table
    )


def _write_dicer(
    lists: Lists, perturbations: dict[str, Path], bound: Path | None, label: str, known: GeneSymbols, table: Path
) -> None:
    if not perturbations and not bound:
        return write_not_run(SKIPPED.format("perturbations_up, perturbations_down and dicer_bound"), table)
    result = pd.DataFrame(index=pd.Index(lists, name="experiment"))
    for direction, path in perturbations.items():
        library = known.current_sets(read_gmt(path))
        dicer = [term for term in library if re.match(r"dicer1?[\W_]", term, re.IGNORECASE)]
        tests = ranked_terms(lists, library)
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
        result["bound_list"] = f"substitute: {label or bound.name} ({len(genes)} genes)"
    return write_table(result.reset_index(), table)
