"""The paper's analysis from its co-module on: selected RNAs, enrichment, network and survival, with their controls."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from remir.formats.genesets import read_gmt
from remir.formats.lncrnadisease import read_lncrna_diseases
from remir.identifiers.mirna import MirnaNames
from remir.report.claims import measurements_table
from remir.results import NotRun, Result
from remir.studies.cerna.controls.network import false_positive_rates, judge_network, permuted_p
from remir.studies.cerna.graphml import as_graphml
from remir.studies.cerna.published import network
from remir.studies.cerna.published.measurements import measure
from remir.studies.cerna.published.survival import published_models, resolve_signatures
from remir.studies.cerna.results import GENE_LISTS, Inputs, Network, Published, Targets

Tables = dict[str, pd.DataFrame | NotRun]
NO_GENE_SETS = NotRun("Enrichment needs a gene set library, and all were skipped.", lacks_reference=True)
NO_DISEASES = NotRun("No table of lncRNAs and diseases was given under `lncrna_diseases`.", lacks_reference=True)


@dataclass(frozen=True)
class Options:
    de_p: float
    de_log2_fold_change: float
    disease_words: list[str]
    signatures: dict[str, list[str]]


@dataclass(frozen=True)
class References:
    kegg: Path | None
    go: Path | None
    disgenet: Path | None
    lncrna_diseases: Path | None
    mirbase: list[Path] | None


def follow_up(
    prepare: Inputs, targets: Targets, published: Published, options: Options, references: References, seed: int
) -> Network:
    cohort = prepare.cohort
    # References come first, so that a bad file is named before the long fits.
    files = {"KEGG": references.kegg, "GO": references.go, "DisGeNET": references.disgenet}
    libraries = {name: read_gmt(path) for name, path in files.items() if path}
    diseases = read_lncrna_diseases(references.lncrna_diseases) if references.lncrna_diseases else None
    mirbase = references.mirbase if options.signatures else None
    named, notes = resolve_signatures(cohort, MirnaNames.load(mirbase or []), options.signatures)

    tests = network.compare_counts(cohort)
    features = network.select(cohort, published.in_co_module, tests, options.de_p, options.de_log2_fold_change)
    nodes, edges = network.build_network(cohort, targets, features)
    linked, no_network = network.network_signatures(nodes, edges), targets.why_no_triplets(cohort)
    no_survival = NotRun(cohort.why_no_survival)
    null = None if cohort.why_no_survival else permuted_p(cohort, seed)
    terms = network.enrich_module(cohort, targets, features, nodes, libraries) if libraries else NO_GENE_SETS
    links = NO_DISEASES if diseases is None else network.link_diseases(nodes, diseases, options.disease_words)
    tables: Tables = {
        "published/table1": describe_samples(cohort.samples),
        "published/differential_expression": tests,
        "published/enrichment": terms,
        "published/network_nodes": no_network or nodes[network.NODE_COLUMNS],
        "published/network_edges": no_network or edges,
        "published/lncrna_diseases": links,
        "published/survival": no_survival if null is None else published_models(cohort, named | linked),
        "controls/network": no_network or judge_network(cohort, linked, seed),
        "controls/survival_permutation": no_survival if null is None else false_positive_rates(null),
    }
    measured = measure(cohort, Result(tables=published.tables | tables), published.facts)
    return Network(
        tables=tables | {"published/measurements": measurements_table(measured)},
        texts={"published/network.graphml": as_graphml(nodes[network.NODE_COLUMNS], edges[["mirna", "target_id"]])},
        notes=notes,
        facts=_verdict_facts(tables),
        libraries=list(libraries),
        signatures=named | linked,
        named_signatures=list(named),
        permuted_p=null,
    )


def _verdict_facts(tables: Tables) -> dict[str, float]:
    facts = {}
    if isinstance(terms := tables["published/enrichment"], pd.DataFrame):
        facts["enrichment_p_adjusted"] = min(terms["p_adjusted"][terms["list"] == GENE_LISTS[0]], default=1)
    if isinstance(judged := tables["controls/network"], pd.DataFrame) and len(judged):
        facts |= {"network_triplets": len(judged), "network_p_adjusted": judged["p_adjusted"].min()}
        if "survival_p_adjusted" in judged and judged["survival_p_adjusted"].notna().any():
            facts["network_survival_p_adjusted"] = judged["survival_p_adjusted"].min()
    return facts


def describe_samples(samples: pd.DataFrame) -> pd.DataFrame:
    """Table 1. As in the paper it counts samples, so a patient may stand in both columns."""

    def describe(rows: pd.DataFrame) -> dict[str, float]:
        counted = {
            "male": rows["sex"] == "male",
            "female": rows["sex"] == "female",
            "alive": rows["event"] == 0,
            "dead": rows["event"] == 1,
            "status_unknown": rows["event"].isna(),
        }
        facts = {"samples": len(rows), "age_mean": rows["age"].mean(), "age_sd": rows["age"].std()}
        for name, marked in counted.items():
            facts |= {name: marked.sum(), f"{name}_percent": 100 * marked.mean()}
        return facts

    columns = {group: describe(samples[samples["group"] == group]) for group in ("tumour", "normal")}
    return pd.DataFrame(columns).round(1).rename_axis("parameter").reset_index()
