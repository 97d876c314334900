"""What the paper derives from its co-module: enrichment, the ceRNA network and survival (Figures 3 to 5)."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from remir.formats.results import read_result, write_not_run, write_table
from remir.report.not_run import not_run
from remir.stats.enrichment import enrich
from remir.studies.cerna import network_figures as figures
from remir.studies.cerna import survival, survival_figures
from remir.studies.cerna.cohort import LNCRNA, MRNA, Cohort, Targets

FEATURE_TEXT = ("feature", "name", "type")
NODE_COLUMNS = ["id", "name", "type", "in_module", "log2_fold_change", "change"]


def run(
    *,
    cohort: Path,
    targets: Path,
    libraries: Path,
    module: Path,
    differential: Path,
    de_p: float,
    de_log2_fold_change: float,
    disease_words: list[str],
    seed: int,
    simulated: bool,
    enrichment: Path,
    figure3: list[Path],
    nodes: Path,
    edges: Path,
    graphml: Path,
    diseases: Path,
    figure4: list[Path],
    cox: Path,
    figure5: list[Path],
    permuted: Path,
    permuted_figure: list[Path],
) -> None:
    data, known = Cohort.read(cohort), Targets.read(targets)
    references = json.loads(libraries.read_bytes())
    features = _mark_features(data, module, differential, de_p, de_log2_fold_change)

    node_table, edge_table = build_network(data, known, features)

    if references["gene_sets"]:
        terms = enrich_module(data, known, features, node_table, references["gene_sets"])
        write_table(terms, enrichment)
        figures.figure3(terms, list(references["gene_sets"]), figure3, simulated=simulated)
    else:
        not_run(
            "Enrichment needs a gene set library, and all were skipped.", [enrichment], figure3, simulated=simulated
        )

    for table, path in ((node_table[NODE_COLUMNS], nodes), (edge_table, edges)):
        if known.why_no_triplets:
            write_not_run(known.why_no_triplets, path)
        else:
            write_table(table, path)
    write_graphml(node_table, edge_table, graphml)
    links = None
    if references["lncrna_diseases"] is None:
        write_not_run("No table of lncRNAs and diseases was given under `lncrna_diseases`.", diseases)
    else:
        links = link_diseases(node_table, pd.DataFrame(references["lncrna_diseases"], dtype=str), disease_words)
        write_table(links, diseases)
    figures.figure4(node_table, edge_table, links, known.why_no_triplets, figure4, simulated=simulated)

    if data.why_no_survival:
        not_run(data.why_no_survival, [cox, permuted], figure5, permuted_figure, simulated=simulated)
        return
    signatures = known.signatures | _network_signatures(node_table, edge_table)
    models = survival.published_models(data, signatures)
    write_table(models, cox)
    survival_figures.figure5(data, models, signatures, list(known.signatures), figure5, simulated=simulated)
    null = survival.permuted_p(data, seed)
    write_table(survival.false_positive_rates(null), permuted)
    survival_figures.permuted(null, permuted_figure, simulated=simulated)


def build_network(cohort: Cohort, known: Targets, features: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The miRNAs that target both a selected lncRNA and a selected mRNA, with those targets.

    As in the paper, a miRNA need not be differentially expressed. The paper finds its miRNAs through the databases
    and leaves open whether they must be in the module: they must, unless none of those links anything.
    Nodes carry the cohort's `columns`.
    """
    bound = known.targets & features["selected"].to_numpy()
    links = bound[:, cohort.is_type(LNCRNA)].any(axis=1) & bound[:, cohort.is_type(MRNA)].any(axis=1)
    in_module = known.made_by(features["in_module"].to_numpy())
    bound &= (links & in_module if (links & in_module).any() else links)[:, None]
    rows, columns = np.nonzero(bound)
    mirnas, genes = np.unique(rows), np.unique(columns)
    # A mature miRNA takes its change from its most abundant precursor.
    main = [max(known.columns[row], key=lambda column: cohort.counts[:, column].sum()) for row in mirnas]
    matures = [known.mirnas[row] for row in mirnas]
    nodes = pd.concat(
        [features.iloc[main].assign(feature=matures, name=matures, in_module=in_module[mirnas]), features.iloc[genes]]
    )
    nodes["columns"] = [known.columns[row] for row in mirnas] + [[int(column)] for column in genes]
    edges = features.iloc[columns][list(FEATURE_TEXT)].set_axis(["target_id", "target", "target_type"], axis="columns")
    edges.insert(0, "mirna", [known.mirnas[row] for row in rows])
    return nodes.rename(columns={"feature": "id"}).reset_index(drop=True), edges.reset_index(drop=True)


def enrich_module(
    cohort: Cohort, known: Targets, features: pd.DataFrame, nodes: pd.DataFrame, gene_sets: dict[str, dict]
) -> pd.DataFrame:
    """The lists of the four panels of Figure 3, against the expressed mRNAs.

    The selected miRNAs are the differentially expressed ones of the module and the network.
    """
    coding, selected = cohort.is_type(MRNA), features["selected"].to_numpy()
    linked = np.isin(known.mirnas, nodes.loc[nodes["change"] != "unchanged", "id"].tolist())
    regulated = known.targets[known.made_by(selected) | linked].any(axis=0)
    own, changed_targets, all_targets = figures.LISTS
    marked = {own: selected, changed_targets: regulated & features["changed"].to_numpy(), all_targets: regulated}
    tables = []
    for name, library in gene_sets.items():
        wanted = (own, all_targets if name == "DisGeNET" else changed_targets)
        table = enrich({one: cohort.names[coding & marked[one]] for one in wanted}, library, set(cohort.names[coding]))
        tables.append(table.drop(columns=["log10_p_adjusted", "combined_score"]).assign(library=name))
    terms = pd.concat(tables, ignore_index=True)
    return terms.loc[terms["p"] < 0.05, ["library", *terms.columns[:-1]]]


def link_diseases(nodes: pd.DataFrame, pairs: pd.DataFrame, words: list[str]) -> pd.DataFrame:
    """The recorded diseases of the network's lncRNAs; `relevant` ones have any of the words, if there are any."""
    lncrnas = nodes.loc[nodes["type"] == LNCRNA, "name"].drop_duplicates()
    spelt = pairs["lncrna"].str.upper().map(dict(zip(lncrnas.str.upper(), lncrnas, strict=True)))
    links = pairs.assign(lncrna=spelt).dropna().drop_duplicates().sort_values(["lncrna", "disease"])
    relevant = [not words or any(word.lower() in disease for word in words) for disease in links["disease"]]
    return links.assign(relevant=np.array(relevant, dtype=bool))


def write_graphml(nodes: pd.DataFrame, edges: pd.DataFrame, path: Path) -> None:
    graph = nx.DiGraph()
    for node in nodes[NODE_COLUMNS].to_dict("records"):
        graph.add_node(node.pop("id"), **{key: value for key, value in node.items() if pd.notna(value)})
    graph.add_edges_from(zip(edges["mirna"], edges["target_id"], strict=True), interaction="targets")
    nx.write_graphml_xml(graph, path)


def _mark_features(cohort: Cohort, module: Path, differential: Path, p: float, fold_change: float) -> pd.DataFrame:
    """`selected` features are in the module and differentially expressed; with no normal samples, all of the module."""
    features = cohort.features.copy()
    listed = read_result(module, text=FEATURE_TEXT)
    features["in_module"] = (features["type"] + features["feature"]).isin(listed["type"] + listed["feature"])
    if cohort.why_no_comparison:
        features = features.assign(log2_fold_change=np.nan, changed=True, change="not tested")
    else:
        tests = read_result(differential, text=FEATURE_TEXT)
        change = tests["log2_fold_change"]
        changed = (tests["p"] < p) & (change.abs() > fold_change)
        label = np.select([changed & (change > 0), changed], ["up", "down"], "unchanged")
        features = features.assign(log2_fold_change=change, changed=changed, change=label)
    return features.assign(selected=features["in_module"] & features["changed"])


def _network_signatures(nodes: pd.DataFrame, edges: pd.DataFrame) -> survival.Signatures:
    """Each lncRNA alone, and each path from a lncRNA through a miRNA to an mRNA."""
    rna = {node["id"]: (node["name"], node["columns"]) for node in nodes.to_dict("records")}
    lncrnas, mrnas = (edges[edges["target_type"] == name] for name in (LNCRNA, MRNA))
    paths = lncrnas.merge(mrnas, on="mirna")[["target_id_x", "mirna", "target_id_y"]].to_numpy().tolist()
    groups = [[lncrna] for lncrna in lncrnas["target_id"].unique()] + paths
    return {" / ".join(rna[one][0] for one in group): dict(rna[one] for one in group) for group in groups}
