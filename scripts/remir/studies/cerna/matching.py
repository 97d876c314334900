"""Match target tables and named signatures to the measured RNAs."""

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import MirnaNames, split_name
from remir.identifiers.targets import on_annotation
from remir.studies.cerna.cohort import LNCRNA, MIRNA, MRNA, Cohort, Targets


def match_targets(
    cohort: Cohort,
    interactions: pd.DataFrame | None,
    names: MirnaNames,
    symbols: GeneSymbols,
    min_databases: int,
    signatures: dict[str, list[str]],
) -> Targets:
    """An mRNA is a target if `min_databases` tables say so; a lncRNA, which few tables cover, if any does."""
    resolved, notes = _resolve_signatures(cohort, names, signatures)
    if interactions is None:
        nothing = np.zeros((0, len(cohort.features)), dtype=bool)
        return Targets([], [], nothing, resolved, "Triplets need a table of miRNA targets under `interactions`.", notes)

    # A million pairs name few miRNAs and genes, so each is looked up once and the pairs are joined as numbers.
    by_gene = interactions.groupby(["gene_id", "gene_symbol"], sort=False)
    mirna_codes, spellings = pd.factorize(interactions["mirna"])
    pairs = pd.DataFrame(
        {"mirna": mirna_codes, "gene": by_gene.ngroup(), "database": pd.factorize(interactions["database"])[0]}
    )
    sources, rows = _match_mirnas(cohort, list(spellings), names)
    columns = _match_genes(cohort, by_gene.head(1)[["gene_id", "gene_symbol"]], symbols)
    found = pairs.merge(rows, on="mirna").merge(columns, on="gene")[["row", "column", "database"]].drop_duplicates()
    support = np.zeros((len(sources), len(cohort.features)), dtype=np.uint8)
    np.add.at(support, (found["row"], found["column"]), 1)
    targets = support >= np.where(cohort.is_type(MRNA), min_databases, 1)
    shared = targets[:, cohort.is_type(MRNA)].any(axis=1) & targets[:, cohort.is_type(LNCRNA)].any(axis=1)
    why_not = "" if shared.any() else "No measured miRNA has both a lncRNA and an mRNA among its known targets."
    return Targets(list(sources), list(sources.values()), targets, resolved, why_not, notes)


def _match_mirnas(cohort: Cohort, spellings: list[str], names: MirnaNames) -> tuple[dict[str, list[int]], pd.DataFrame]:
    """The measured mature miRNAs with their columns, and the `row` among them of each spelling's number (`mirna`).

    Spellings become current names, so that tables of different releases add up.
    """
    matures = [(code, one) for code, name in enumerate(spellings) for one in names.matures(name, as_mature=True)]
    spelt = {split_name(mature): mature for mature in sorted({mature for _, mature in matures}, reverse=True)}
    sources = _columns_of(cohort, names, sorted(spelt.values()))
    if not sources:
        raise InputError(
            "No measured miRNA is in the interaction tables. "
            f"The counts name {examples(cohort.names[cohort.is_type(MIRNA)])}, and the tables {examples(spellings)}."
        )
    row = {split_name(mature): number for number, mature in enumerate(sources)}
    rows = [(code, row[split_name(mature)]) for code, mature in matures if split_name(mature) in row]
    return sources, pd.DataFrame(rows, columns=["mirna", "row"])


def _match_genes(cohort: Cohort, written: pd.DataFrame, symbols: GeneSymbols) -> pd.DataFrame:
    """The cohort's `column` for the number (`gene`) of each row of `written`."""
    genes = cohort.features[~cohort.is_type(MIRNA)].rename(columns={"feature": "gene_id", "name": "gene_symbol"})
    found = on_annotation(written.assign(gene=np.arange(len(written))), genes, symbols)
    if found.empty:
        named = written["gene_id"].mask(written["gene_id"] == "", written["gene_symbol"])
        raise InputError(
            f"No measured gene is in the interaction tables. The counts name {examples(genes['gene_id'])}, and the "
            f"tables {examples(named)}. Give an `annotation` that has both."
        )
    columns = genes.index[pd.Index(genes["gene_id"]).get_indexer(found["gene_id"])]
    return pd.DataFrame({"gene": found["gene"].to_numpy(), "column": columns})


def _columns_of(cohort: Cohort, names: MirnaNames, matures: list[str]) -> dict[str, list[int]]:
    """The cohort's columns that measure each mature miRNA, for those that any does."""
    column = {cohort.names[index]: int(index) for index in np.flatnonzero(cohort.is_type(MIRNA))}
    pairs = names.match(column, matures)
    return {str(mature): sorted(map(column.__getitem__, rows)) for mature, rows in pairs.groupby("mirna")["query"]}


def _resolve_signatures(
    cohort: Cohort, names: MirnaNames, signatures: dict[str, list[str]]
) -> tuple[dict[str, dict[str, list[int]]], list[str]]:
    symbols = cohort.features["name"].str.upper()

    def look_up(rna: str) -> tuple[str, list[int]]:
        named = (cohort.features["feature"] == rna) | (symbols == rna.upper())
        if not named.any():
            return rna, _columns_of(cohort, names, [rna]).get(rna, [])
        columns = np.flatnonzero(named)
        best = int(columns[cohort.counts[:, columns].sum(axis=0).argmax()])
        return cohort.names[best], [best]

    resolved, notes = {}, []
    for signature, rnas in signatures.items():
        found = dict(map(look_up, rnas))
        if absent := [rna for rna, columns in found.items() if not columns]:
            notes.append(f"The signature {signature} was not tested, as no expressed RNA is named {examples(absent)}.")
        else:
            resolved[signature] = found
    return resolved, notes
