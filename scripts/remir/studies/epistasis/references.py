"""What the databases say about each feature of the cohort: its targets, and its reports in the disease."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from remir.formats.genesets import read_gmt
from remir.formats.hmdd import read_hmdd
from remir.formats.interactions import read_interactions
from remir.formats.mir2disease import read_mir2disease
from remir.formats.work import restore, store
from remir.identifiers.genes import GeneSymbols, symbol_or_id
from remir.identifiers.mirna import MirnaNames
from remir.identifiers.targets import with_current_symbols
from remir.studies.epistasis.records import Cohort, References, Targets

REPORT_COLUMNS = ["mirna", "database", "disease", "expression", "pmid"]


def run(
    *,
    cohort: Path,
    mirbase: list[Path] | None,
    hgnc: list[Path] | None,
    mir2disease: list[Path] | None,
    hmdd: list[Path] | None,
    predicted_targets: list[Path] | None,
    validated_targets: list[Path] | None,
    disease_genes: Path | None,
    gene_sets: list[Path] | None,
    result: Path,
    disease: list[str] | None,
) -> None:
    data: Cohort = restore(cohort)
    # Only the published tables need references, and this job runs before the long ones.
    data.require_feasible_for_eben()
    names, symbols = MirnaNames.load(mirbase or []), GeneSymbols.load(hgnc[0] if hgnc else None)
    validated, predicted = (
        with_current_symbols(read_interactions(paths or [], names), symbols)
        for paths in (validated_targets, predicted_targets)
    )
    both = pd.concat([validated, predicted])
    records = [read_mir2disease(path).assign(database="miR2Disease") for path in mir2disease or []]
    records += [read_hmdd(path).assign(database=_title(path)) for path in hmdd or []]

    genes = None
    if disease_genes and disease:
        library = symbols.current_sets(read_gmt(disease_genes))
        genes = {gene for term in library if _names_disease(disease).search(term) for gene in library[term]}
    references = References(
        disease=disease or [],
        reports=_reports(records, disease, data.features, names) if records and disease else None,
        targets=_targets(both, data.features, names) if len(both) else None,
        validated_targets=_targets(validated, data.features, names) if len(validated) else None,
        disease_genes=genes,
        gene_sets={_title(path): symbols.current_sets(read_gmt(path)) for path in gene_sets or []},
    )
    store(references, result)


def _title(path: Path) -> str:
    return path.name.partition(".")[0].replace("_", " ")


def _names_disease(words: Sequence[str]) -> re.Pattern:
    """Any of the words at the start of a word, so that "colon" also finds "Colonic Neoplasms"."""
    return re.compile("|".join(rf"(?<!\w){re.escape(word)}" for word in words), re.IGNORECASE)


def _reports(
    records: list[pd.DataFrame], disease: Sequence[str], features: list[str], names: MirnaNames
) -> pd.DataFrame:
    table = pd.concat(part.reindex(columns=REPORT_COLUMNS, fill_value="") for part in records)
    table = table[table["disease"].isin(list(filter(_names_disease(disease).search, table["disease"].unique())))]
    # Reports name a miRNA with or without its locus and arm, so both sides are cut down to the stem.
    measured = pd.DataFrame({"feature": features, "stem": list(map(names.canonical, features))})
    stems = {name: names.canonical(name) for name in table["mirna"].unique()}
    return measured.merge(table.assign(stem=table["mirna"].map(stems).astype(str)), on="stem").drop(columns="stem")


def _targets(interactions: pd.DataFrame, features: list[str], names: MirnaNames) -> Targets:
    genes = symbol_or_id(interactions)
    # One string for each gene, however many miRNAs target it, keeps the stored sets small.
    codes, distinct = pd.factorize(genes.str.upper())
    symbols, rows = distinct.to_numpy(dtype=object), interactions.groupby("mirna").indices
    targets: Targets = {feature: set() for feature in features}
    for feature, mirna in names.match(features, rows).itertuples(index=False):
        targets[feature].update(symbols[codes[rows[mirna]]])
    return targets
