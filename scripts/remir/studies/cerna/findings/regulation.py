"""The three levels of the findings: regulators, their targets, and triplets among those."""

import re

import numpy as np
import pandas as pd

from remir.methods.regulation import Regulation, find_shifts
from remir.methods.triplets import Triplets, detectable_correlation, sensitivity
from remir.results import NotRun
from remir.stats.correlation import correlation_p
from remir.studies.cerna.findings.search import Search, adjust_tumours, prepare_search
from remir.studies.cerna.graphml import as_graphml
from remir.studies.cerna.results import LNCRNA, MIRNA, MRNA, Cohort, Findings, Inputs, Targets

TABLES = ("findings", "findings/candidates", "findings/regulators", "findings/targets", "findings/mirnas")
# Databases of pairs that an experiment has shown. A plain table counts by its file's name. starBase predicts.
VALIDATED = re.compile(r"(?<!s)tarbase|mir2disease", re.IGNORECASE)
CANDIDATES = 20
TRIPLETS_FOR_SURVIVAL = 200


def find(prepare: Inputs, targets: Targets, fdr: float, target_fdr: float) -> Findings:
    cohort = prepare.cohort
    if targets.why_none:
        empty = as_graphml(pd.DataFrame(), pd.DataFrame())
        tables = dict.fromkeys(TABLES, NotRun(targets.why_none, lacks_reference=True))
        return Findings(tables={**tables}, texts={"findings/network.graphml": empty}, rnas={})
    tumours = adjust_tumours(cohort)
    search = prepare_search(tumours, targets)
    regulation, found = search.run(fdr)
    pairs = _supported_pairs(search, targets, regulation, max(fdr, target_fdr))
    mirnas = _describe_mirnas(cohort, search, targets, regulation, pairs, fdr)
    regulators = _regulators(mirnas)
    candidates = _best_candidates(search, found)
    triplets, target_table = _describe_triplets(cohort, search, targets, found), _describe_pairs(cohort, targets, pairs)
    best = _describe_triplets(cohort, search, targets, candidates).drop(columns="p_adjusted")
    why_not = targets.why_no_triplets(cohort)
    made = [why_not or triplets, why_not or best, regulators, target_table, mirnas.reset_index(drop=True)]

    columns = [
        [[int(search.columns[LNCRNA][lncrna])], targets.columns[search.rows[mirna]], [int(search.columns[MRNA][mrna])]]
        for lncrna, mirna, mrna in zip(found.lncrna, found.mirna, found.mrna, strict=True)
    ]
    rnas = {mirna: targets.columns[targets.mirnas.index(mirna)] for mirna in regulators["mirna"]}
    for names, own in zip(
        triplets[["lncrna", "mirna", "mrna"]].head(TRIPLETS_FOR_SURVIVAL).to_numpy(), columns, strict=False
    ):
        rnas |= dict(zip(names, own, strict=True))
    return Findings(
        tables=dict(zip(TABLES, made, strict=True)),
        texts={"findings/network.graphml": _network(regulators, target_table, triplets)},
        components=tumours.adjusted.components,
        detectable=detectable_correlation(
            search.mrnas, search.lncrnas, regulation.chosen, search.degrees_of_freedom, fdr
        ),
        rnas=rnas,
        target_columns=pairs["column"].tolist(),
        triplets=columns,
        best_triplet=_scores(search, found if len(found.p) else candidates),
        best_regulator=_correlations(search, mirnas.index[mirnas["effect"] < 0]),
    )


def _supported_pairs(search: Search, targets: Targets, regulation: Regulation, level: float) -> pd.DataFrame:
    parts = [
        pd.DataFrame({"row": search.rows[pairs.mirna], "column": search.columns[kind][pairs.gene]}).assign(
            effect=pairs.r, p=pairs.p, p_adjusted=pairs.p_adjusted
        )
        for kind, pairs in ((MRNA, regulation.mrnas), (LNCRNA, regulation.lncrnas))
    ]
    pairs = pd.concat(parts).query("p_adjusted <= @level").merge(targets.pairs, on=["row", "column"])
    return pairs.sort_values(["p_adjusted", "p", "effect"], ignore_index=True)


def _describe_pairs(cohort: Cohort, targets: Targets, pairs: pd.DataFrame) -> pd.DataFrame:
    genes = cohort.features.iloc[pairs["column"]].reset_index(drop=True)
    databases = [
        "; ".join(name for bit, name in enumerate(targets.databases) if bits >> bit & 1) for bits in pairs["listed_by"]
    ]
    names = pd.DataFrame({"mirna": np.array(targets.mirnas, dtype=object)[pairs["row"]], "gene": genes["name"]})
    return names.join(pairs[["effect", "p", "p_adjusted"]]).assign(
        type=genes["type"],
        evidence=["validated" if VALIDATED.search(listed) else "predicted" for listed in databases],
        databases=databases,
        gene_id=genes["feature"],
    )


def _describe_mirnas(
    cohort: Cohort, search: Search, targets: Targets, regulation: Regulation, pairs: pd.DataFrame, fdr: float
) -> pd.DataFrame:
    """Every detected miRNA, indexed by its column of the search. The surest fall of targets comes first."""
    shifts = regulation.shifts
    lncrnas = find_shifts(search.mirnas, search.lncrnas, search.abundance, search.degrees_of_freedom)
    outcomes = {
        "regulator": shifts.falling(fdr),
        "single targets": regulation.chosen,
        "targets rise": shifts.rising(fdr),
        "too few targets": np.isnan(shifts.p),
    }
    best, r = search.mrnas.lowest(search.mirnas)
    best_names = np.full(len(r), "", dtype=object)
    best_names[r < 0] = cohort.names[search.columns[MRNA][best[r < 0]]]
    table = pd.DataFrame(
        {
            "mirna": np.array(targets.mirnas, dtype=object)[search.rows],
            "effect": shifts.effect,
            "p": shifts.p,
            "p_adjusted": shifts.p_adjusted,
            "result": np.select(list(outcomes.values()), list(outcomes), "nothing"),
            "listed_targets": search.mrnas.sizes,
            "supported_targets": np.bincount(pairs["row"], minlength=len(targets.mirnas))[search.rows],
            "best_target": best_names,
            "best_target_r": np.where(r < 0, r, np.nan),
            "lncrna_effect": lncrnas.effect,
            "lncrna_p_adjusted": lncrnas.p_adjusted,
            "seed": np.array(targets.seeds, dtype=object)[search.rows],
        }
    )
    return table.iloc[np.argsort(shifts.z, kind="stable")]


def _regulators(mirnas: pd.DataFrame) -> pd.DataFrame:
    """miRNAs with one seed have much the same targets, so they are not separate discoveries."""
    columns = ["mirna", "effect", "p", "p_adjusted", "listed_targets", "supported_targets", "seed"]
    table = mirnas.loc[mirnas["result"] == "regulator", columns].reset_index(drop=True)
    shared = [
        "; ".join(table["mirna"][(table["seed"] == seed) & (table["mirna"] != mirna)]) if seed else ""
        for mirna, seed in zip(table["mirna"], table["seed"], strict=True)
    ]
    return table.assign(same_seed=shared)


def _best_candidates(search: Search, found: Triplets) -> Triplets:
    """Of each miRNA without a finding, the lncRNA and the mRNA that fall most. P is the t tests', with no decoys."""
    (lncrna, a), (mrna, b) = search.lncrnas.lowest(search.mirnas), search.mrnas.lowest(search.mirnas)
    mirna = np.setdiff1d(np.flatnonzero((a < 0) & (b < 0)), found.mirna)
    lncrna, mrna, a, b = lncrna[mirna], mrna[mirna], a[mirna], b[mirna]
    c = np.vecdot(search.lncrnas.scores[:, lncrna].T, search.mrnas.scores[:, mrna].T).astype(float)
    p = correlation_p(np.maximum.reduce([a, b, -c]), search.degrees_of_freedom)
    order = np.argsort(p, kind="stable")
    order = order[sensitivity(a, b, c)[order] > 0]
    return Triplets(lncrna, mirna, mrna, a, b, c, p, p_adjusted=p, tested=0).take(order[:CANDIDATES])


def _describe_triplets(cohort: Cohort, search: Search, targets: Targets, found: Triplets) -> pd.DataFrame:
    lncrnas = cohort.features.iloc[search.columns[LNCRNA][found.lncrna]]
    mrnas = cohort.features.iloc[search.columns[MRNA][found.mrna]]
    shared = search.lncrnas.support[:, found.lncrna].sign() * search.mrnas.support[:, found.mrna].sign()
    return pd.DataFrame(
        {
            "lncrna": lncrnas["name"].array,
            "mirna": np.array(targets.mirnas, dtype=object)[search.rows[found.mirna]],
            "mrna": mrnas["name"].array,
            "effect": found.effect,
            "p": found.p,
            "p_adjusted": found.p_adjusted,
            "r_lncrna_mrna": found.r_lncrna_mrna,
            "r_lncrna_mirna": found.r_lncrna_mirna,
            "r_mrna_mirna": found.r_mrna_mirna,
            "shared_mirnas": shared.sum(axis=0).astype(int),
            "lncrna_id": lncrnas["feature"].array,
            "mrna_id": mrnas["feature"].array,
        }
    )


def _network(regulators: pd.DataFrame, pairs: pd.DataFrame, triplets: pd.DataFrame) -> str:
    names = list(dict.fromkeys([*regulators["mirna"], *pairs["mirna"]]))
    mirnas = pd.DataFrame({"gene_id": names, "gene": names, "type": MIRNA})
    nodes = pd.concat([mirnas, pairs[["gene_id", "gene", "type"]].drop_duplicates()]).rename(columns={"gene": "name"})
    nodes["regulator"] = nodes["gene_id"].isin(regulators["mirna"])
    sides = {pair for side in ("lncrna_id", "mrna_id") for pair in zip(triplets["mirna"], triplets[side], strict=True)}
    edges = pairs[["mirna", "gene_id", "effect", "p_adjusted", "evidence", "databases"]]
    in_triplet = [pair in sides for pair in zip(edges["mirna"], edges["gene_id"], strict=True)]
    return as_graphml(nodes, edges.assign(in_triplet=in_triplet))


def _scores(search: Search, triplets: Triplets) -> pd.DataFrame | None:
    if not len(triplets.p):
        return None
    lncrna, mrna = search.lncrnas.scores[:, triplets.lncrna[0]], search.mrnas.scores[:, triplets.mrna[0]]
    return pd.DataFrame({LNCRNA: lncrna, MIRNA: search.mirnas[:, triplets.mirna[0]], MRNA: mrna})


def _correlations(search: Search, ranked: pd.Index) -> dict[str, np.ndarray] | None:
    """Of the first miRNA. Other miRNAs' targets are the fairer comparison, where there are enough of them."""
    if ranked.empty:
        return None
    r, own = search.mirnas[:, ranked[0]] @ search.mrnas.scores, search.mrnas.is_target(ranked[0])
    others = (search.mrnas.support.sum(axis=0) > 0) & ~own
    return {"its listed targets": r[own], "other mRNAs": r[others if others.sum() > own.sum() else ~own]}
