"""What the paper derives from its co-module: the selected RNAs, their enrichment and the ceRNA network."""

import numpy as np
import pandas as pd

from remir.methods.differential import differential_expression
from remir.results import NotRun
from remir.stats.enrichment import enrich
from remir.studies.cerna.results import GENE_LISTS, LNCRNA, MRNA, Cohort, Signatures, Targets

NODE_COLUMNS = ["id", "name", "type", "in_module", "log2_fold_change", "change"]


def compare_counts(cohort: Cohort) -> pd.DataFrame | NotRun:
    if why_not := cohort.why_no_comparison or ("" if cohort.has_counts else "The paper's DESeq2 needs read counts."):
        return NotRun(why_not)
    fits = [
        differential_expression(cohort.values[:, block], cohort.tumour, cohort.size_factors[name])
        for name, block in cohort.blocks.items()
    ]
    return cohort.features.join(pd.concat(fits, ignore_index=True))


def select(cohort: Cohort, in_module: np.ndarray, tests: pd.DataFrame | NotRun, p: float, least: float) -> pd.DataFrame:
    """`selected` features are in the module and differentially expressed; with no such tests, all of the module."""
    features = cohort.features.assign(in_module=in_module)
    if isinstance(tests, NotRun):
        features = features.assign(log2_fold_change=np.nan, changed=True, change="not tested")
    else:
        change = tests["log2_fold_change"]
        changed = (tests["p"] < p) & (change.abs() > least)
        label = np.select([changed & (change > 0), changed], ["up", "down"], "unchanged")
        features = features.assign(log2_fold_change=change, changed=changed, change=label)
    return features.assign(selected=features["in_module"] & features["changed"])


def _made_by(known: Targets, marked: np.ndarray) -> np.ndarray:
    """Which mature miRNAs come from any of the marked features."""
    return np.array([marked[columns].any() for columns in known.columns], dtype=bool)


def build_network(cohort: Cohort, known: Targets, features: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The miRNAs that target both a selected lncRNA and a selected mRNA, with those targets.

    As in the paper, a miRNA need not be differentially expressed. The paper finds its miRNAs through the databases
    and leaves open whether they must be in the module: they must, unless none of those links anything.
    Nodes carry the cohort's `columns`.
    """
    pairs = known.pairs[features["selected"].to_numpy()[known.pairs["column"]]]
    is_lncrna = cohort.is_type(LNCRNA)[pairs["column"]]
    linking = np.intersect1d(pairs["row"][is_lncrna], pairs["row"][~is_lncrna])
    in_module = _made_by(known, features["in_module"].to_numpy())
    if in_module[linking].any():
        linking = linking[in_module[linking]]
    rows, columns = pairs.loc[pairs["row"].isin(linking), ["row", "column"]].to_numpy().T
    mirnas, genes = np.unique(rows), np.unique(columns)
    # A mature miRNA takes its change from its most abundant precursor.
    main = [max(known.columns[row], key=lambda column: cohort.values[:, column].sum()) for row in mirnas]
    matures = [known.mirnas[row] for row in mirnas]
    nodes = pd.concat(
        [features.iloc[main].assign(feature=matures, name=matures, in_module=in_module[mirnas]), features.iloc[genes]]
    )
    nodes["columns"] = [known.columns[row] for row in mirnas] + [[int(column)] for column in genes]
    edges = features.iloc[columns][["feature", "name", "type"]].set_axis(
        ["target_id", "target", "target_type"], axis="columns"
    )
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
    regulated = known.support(cohort)[_made_by(known, selected) | linked].sum(axis=0) > 0
    own, changed_targets, all_targets = GENE_LISTS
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


def network_signatures(nodes: pd.DataFrame, edges: pd.DataFrame) -> Signatures:
    """Each lncRNA alone, and each path from a lncRNA through a miRNA to an mRNA."""
    rna = {node["id"]: (node["name"], node["columns"]) for node in nodes.to_dict("records")}
    lncrnas, mrnas = (edges[edges["target_type"] == name] for name in (LNCRNA, MRNA))
    paths = lncrnas.merge(mrnas, on="mirna")[["target_id_x", "mirna", "target_id_y"]].to_numpy().tolist()
    groups = [[lncrna] for lncrna in lncrnas["target_id"].unique()] + paths
    return {" / ".join(rna[one][0] for one in group): dict(rna[one] for one in group) for group in groups}
