"""Match the tables of targets, and names from the config, to the measured RNAs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.gene_ids import strip_versions
from remir.formats.interactions import read_interactions
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import MirnaNames, split_name
from remir.identifiers.targets import on_annotation
from remir.report.summary import count
from remir.samples.quality import FEW_MATCHED, NameMatch, assess
from remir.studies.cerna.results import MIRNA, MRNA, Cohort, Inputs, Targets

MOST_DATABASES = 62  # the bits of a whole number


def read_targets(
    prepare: Inputs, interactions: list[Path] | None, mirbase: list[Path] | None, hgnc: Path | None, min_databases: int
) -> Targets:
    """An mRNA is a target if `min_databases` tables say so; a lncRNA, which few tables cover, if any does."""
    if not interactions:
        nothing = pd.DataFrame(columns=["row", "column", "listed_by"], dtype=int)
        why = "Regulators, targets and triplets need a table of miRNA targets under `interactions`."
        return Targets(mirnas=[], columns=[], seeds=[], pairs=nothing, databases=[], why_none=why)
    if len(interactions) > MOST_DATABASES:
        raise InputError(f"`interactions` lists {len(interactions)} tables. Join them into {MOST_DATABASES} at most.")
    cohort, names = prepare.cohort, MirnaNames.load(mirbase or [])
    listed = read_interactions(interactions, names)

    # A million pairs name few miRNAs and genes, so each is looked up once and the pairs are joined as numbers.
    by_gene = listed.groupby(["gene_id", "gene_symbol"], sort=False)
    mirna_codes, spellings = pd.factorize(listed["mirna"])
    database_codes, databases = pd.factorize(listed["database"], sort=True)
    pairs = pd.DataFrame({"mirna": mirna_codes, "gene": by_gene.ngroup(), "listed_by": 1 << database_codes})
    sources, rows = _match_mirnas(cohort, list(spellings), names)
    columns = _match_genes(cohort, by_gene.head(1)[["gene_id", "gene_symbol"]], GeneSymbols.load(hgnc))
    pairs = pairs.merge(rows, on="mirna").merge(columns, on="gene")[["row", "column", "listed_by"]].drop_duplicates()
    pairs = pairs.groupby(["row", "column"], as_index=False).sum()
    needed = np.where(cohort.is_type(MRNA), min_databases, 1)[pairs["column"]]
    pairs = pairs[np.bitwise_count(pairs["listed_by"].to_numpy()) >= needed].reset_index(drop=True)

    unmatched = cohort.is_type(MIRNA)
    unmatched[np.concatenate(list(sources.values()))] = False
    by_abundance = cohort.names[unmatched][np.argsort(-cohort.values[:, unmatched].sum(axis=0), kind="stable")]
    note = f"No table of targets has {count(len(by_abundance), 'measured miRNA')}: {examples(by_abundance)}."
    # A short table of a user's own matches few measured names, but most of its own.
    found = {"miRNAs": rows["mirna"].nunique() / len(spellings), "genes": columns["gene"].nunique() / by_gene.ngroups}
    is_listed = np.isin(np.arange(len(cohort.names)), columns["column"]) | (cohort.is_type(MIRNA) & ~unmatched)
    matches = [
        NameMatch(f"expressed {noun}", "the tables of targets", cohort.names[own], is_listed[own])
        for noun, own in (("miRNAs", cohort.is_type(MIRNA)), ("genes", cohort.is_type(MRNA)))
        if found[noun] < FEW_MATCHED
    ]
    seeds = names.seeds()
    return Targets(
        notes=[note] if unmatched.any() else [],
        mirnas=list(sources),
        columns=list(sources.values()),
        seeds=[seeds.get(mirna, "") for mirna in sources],
        pairs=pairs,
        unmatched=assess([], matches).unmatched,
        databases=[Path(name).name for name in databases],
    )


def _match_mirnas(cohort: Cohort, spellings: list[str], names: MirnaNames) -> tuple[dict[str, list[int]], pd.DataFrame]:
    """The measured mature miRNAs with their columns, and the `row` among them of each spelling's number (`mirna`).

    Spellings become current names, so that tables of different releases add up.
    """
    matures = [(code, one) for code, name in enumerate(spellings) for one in names.matures(name, as_mature=True)]
    spelt = {split_name(mature): mature for mature in sorted({mature for _, mature in matures}, reverse=True)}
    sources = mirna_columns(cohort, names, sorted(spelt.values()))
    if not sources:
        raise InputError(
            "No measured miRNA is in the interaction tables. "
            f"The counts name {examples(cohort.names[cohort.is_type(MIRNA)])}, and the tables {examples(spellings)}."
        )
    row = {split_name(mature): number for number, mature in enumerate(sources)}
    rows = [(code, row[split_name(mature)]) for code, mature in matures if split_name(mature) in row]
    return sources, pd.DataFrame(rows, columns=["mirna", "row"])


def _match_genes(cohort: Cohort, written: pd.DataFrame, symbols: GeneSymbols) -> pd.DataFrame:
    found = _gene_columns(cohort, written, symbols)
    if found.empty:
        named = written["gene_id"].mask(written["gene_id"] == "", written["gene_symbol"])
        raise InputError(
            f"No measured gene is in the interaction tables. The counts name {examples(cohort.features['feature'])}, "
            f"and the tables {examples(named)}. Give an `annotation` that has both."
        )
    return found


def _gene_columns(cohort: Cohort, written: pd.DataFrame, symbols: GeneSymbols) -> pd.DataFrame:
    """The cohort's `column` for the number (`gene`) of each row of `written`."""
    genes = cohort.features[~cohort.is_type(MIRNA)].rename(columns={"feature": "gene_id", "name": "gene_symbol"})
    found = on_annotation(written.assign(gene=np.arange(len(written))), genes, symbols)
    columns = genes.index[pd.Index(genes["gene_id"]).get_indexer(found["gene_id"])]
    return pd.DataFrame({"gene": found["gene"].to_numpy(), "column": columns})


def mirna_columns(cohort: Cohort, names: MirnaNames, matures: Sequence[str]) -> dict[str, list[int]]:
    """The cohort's columns that measure each mature miRNA, for those that any does."""
    column = {cohort.names[index]: int(index) for index in np.flatnonzero(cohort.is_type(MIRNA))}
    pairs = names.match(column, matures)
    return {str(mature): sorted(map(column.__getitem__, rows)) for mature, rows in pairs.groupby("mirna")["query"]}


def find_genes(cohort: Cohort, names: Sequence[str], ids: Sequence[str], symbols: GeneSymbols) -> list[list[int]]:
    """The column of each gene, or none. A name may be an id. Of genes with one symbol, the most abundant is meant."""
    written = pd.DataFrame({"gene_id": ids, "gene_symbol": names}, dtype=str).apply(strip_versions)
    found = _gene_columns(cohort, written, symbols)
    found = found.assign(total=cohort.values[:, found["column"]].sum(axis=0)).sort_values("total", kind="stable")
    best = dict(zip(found["gene"], found["column"], strict=True))
    return [[int(best[number])] if number in best else [] for number in range(len(written))]
