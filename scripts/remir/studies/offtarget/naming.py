"""From an experiment's features to genes, and to the human names under which experiments are compared."""

import numpy as np
import pandas as pd

from remir.formats.measurements import Measurements
from remir.identifiers.genes import TAXA, GeneSymbols, Orthologs, is_ensembl, strip_versions

_ENSEMBL_PREFIXES = {"ENSMUSG": "mouse", "ENSRNOG": "rat"}


def name_features(
    data: Measurements, organism: str, *, are_counts: bool, symbols: GeneSymbols, orthologs: Orthologs | None
) -> tuple[pd.DataFrame, dict[str, object]]:
    """The `features` of an `Experiment`, and counts of the rows lost at each step. An empty `organism` is inferred."""
    features = pd.Series(data.values.index, dtype=str)
    given = pd.Series(data.symbols, dtype=str).replace({"NA": "", "---": ""})
    several = given.str.contains("///", regex=False)
    if (given == "").all():
        names = strip_versions(features)
    else:
        # A row of a count table is a gene even without a symbol; a probe may be of no gene.
        names = given.mask(several, "")
        names = names.mask((names == "") & (are_counts | is_ensembl(features)), strip_versions(features))
    names = names.mask(data.is_control, "")

    distinct = pd.Series(names[names != ""].unique(), dtype=str)
    # Numbers are Entrez ids in NCBI's count tables, but on an array they are probes, which must not pass for genes.
    lookup = distinct if are_counts else distinct[~distinct.str.isdigit()]
    organism = organism or _infer_organism(data.taxon, features, lookup, orthologs)
    if organism == "human":
        current = symbols.current(lookup).set_index("name")
        genes = names.map(current["symbol"]).astype(object).fillna(names).astype(str)
        human = genes.str.upper()
    else:
        as_human = _to_human(lookup, organism, orthologs)
        current = symbols.current(as_human[as_human != ""]).set_axis(as_human.index[as_human != ""])
        genes, human = names, names.map(current["symbol"]).astype(object).fillna("").astype(str).str.upper()
    outcomes = names.map(current["outcome"])
    counts = {
        "organism": organism,
        "rows_of_several_genes": int(several.sum()),
        "rows_without_gene": int(((names == "") & ~several).sum()),
        "rows_without_ortholog": int(((names != "") & (human == "")).sum()),
        "rows_renamed": int((outcomes == "renamed").sum()),
        "rows_not_in_hgnc": int(((human != "") & ~outcomes.isin(["current", "renamed"])).sum()),
        "genes": human[human != ""].nunique(),
    }
    return pd.DataFrame({"feature": features, "gene": genes, "human": human}), counts


def _to_human(names: pd.Series, organism: str, orthologs: Orthologs | None) -> pd.Series:
    """Where no ortholog is known for any name, the names stand for themselves, as most symbols do."""
    if orthologs:
        mapped = orthologs.to_human(names, organism).set_index("name")["symbol"]
        if (mapped != "").any():
            return mapped
    return names.set_axis(names)


def _infer_organism(taxon: str, features: pd.Series, names: pd.Series, orthologs: Orthologs | None) -> str:
    """From GEO's record, else from Ensembl ids, else from the rodents' way of writing symbols, as in Actb."""
    stated = {number: name for name, number in TAXA.items()}.get(taxon) or _ENSEMBL_PREFIXES.get(features[0][:7])
    if stated or not orthologs or not len(names) or names.str.match("[A-Z][a-z]").mean() < 0.5:
        return stated or "human"
    known = {name: np.mean(orthologs.to_human(names, name)["symbol"] != "") for name in ("mouse", "rat")}
    best = max(known, key=lambda name: known[name])
    return best if known[best] > 0.1 else "human"
