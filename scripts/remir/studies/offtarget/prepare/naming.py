"""From an experiment's features to genes, and to the human names under which experiments are compared."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from remir.identifiers.genes import TAXA, GeneSymbols, Orthologs, is_ensembl, strip_versions, through_refseq
from remir.samples.measured import Measured
from remir.samples.quality import NameMatch
from remir.studies.offtarget.species import organism_of_ids

LEAST_KNOWN = 0.1
"""The share of a table's names that must be a rodent's symbols for it to be taken as that rodent's."""


@dataclass(frozen=True)
class NameFiles:
    symbols: Path | None
    orthologs: Path | None
    transcripts: list[Path] | None = None


class GeneNames:
    def __init__(self, files: NameFiles) -> None:
        self._files, self._symbols = files, GeneSymbols.load(files.symbols)

    @cached_property
    def _orthologs(self) -> Orthologs | None:
        return Orthologs.load(self._files.orthologs) if self._files.orthologs else None

    def of_features(self, data: Measured, organism: str) -> tuple[pd.DataFrame, dict[str, object]]:
        """The `features` of an `Experiment`, and the rows lost at each step. An empty `organism` is inferred."""
        features = pd.Series(data.values.index, dtype=str)
        names, several = self._written_names(data, features)
        distinct = pd.Series(names[names != ""].unique(), dtype=str)
        # Numbers are Entrez ids in NCBI's tables, but on an array they are probes, which must not pass for genes.
        lookup = distinct if data.numbers_are_genes or data.scale == "counts" else distinct[~distinct.str.isdigit()]
        organism = organism or _stated_organism(data.taxon, features) or self._organism_by_spelling(lookup)
        if organism == "human":
            current = self._symbols.current(lookup).set_index("name")
            genes = names.map(current["symbol"]).astype(object).fillna(names).astype(str)
            human = genes.str.upper()
        else:
            as_human = self._to_human(lookup, organism)
            current = self._symbols.current(as_human[as_human != ""]).set_axis(as_human.index[as_human != ""])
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

    def match(self, experiment: str, genes: pd.DataFrame, organism: object) -> NameMatch | None:
        """How an experiment's tested genes fared against the references, if there are any for them."""
        if self._files.symbols:
            matched = self._symbols.current(genes["human"])["outcome"] != "unknown"
        elif organism in {"mouse", "rat"} and self._orthologs:
            matched = self._orthologs.to_human(genes["gene"], str(organism))["symbol"] != ""
        else:
            return None
        reference = "HGNC's symbols" if organism == "human" else "a human gene"
        return NameMatch(f"genes of {experiment}", reference, genes["gene"].tolist(), matched.to_numpy())

    def _written_names(self, data: Measured, features: pd.Series) -> tuple[pd.Series, pd.Series]:
        """Each row's gene as the files give it, or an empty name; and a mask of the probes of several genes."""
        given = pd.Series(data.symbols, dtype=str).replace({"NA": "", "---": ""})
        several = given.str.contains("///", regex=False)
        if (given == "").all():
            names = strip_versions(features)
        else:
            # A row of a count table is a gene even without a symbol; a probe may be of no gene.
            is_id = is_ensembl(features) | (features.str.isdigit() & data.numbers_are_genes)
            names = given.mask(several, "")
            names = names.mask((names == "") & (is_id | (data.scale == "counts")), strip_versions(features))
        return through_refseq(names.mask(data.is_control, ""), self._files.transcripts or []), several

    def _to_human(self, names: pd.Series, organism: str) -> pd.Series:
        """Where no ortholog is known for any name, the names stand for themselves, as most symbols do."""
        if organism in TAXA and self._orthologs:
            mapped = self._orthologs.to_human(names, organism).set_index("name")["symbol"]
            if (mapped != "").any():
                return mapped
        return names.set_axis(names)

    def _organism_by_spelling(self, names: pd.Series) -> str:
        """Rodents' symbols are written as in Actb."""
        if not len(names) or names.str.match("[A-Z][a-z]").mean() < 0.5 or not self._orthologs:
            return "human"
        known = {name: np.mean(self._orthologs.to_human(names, name)["symbol"] != "") for name in ("mouse", "rat")}
        best = max(known, key=lambda name: known[name])
        return best if known[best] > LEAST_KNOWN else "human"


def _stated_organism(taxon: str, features: pd.Series) -> str:
    """From GEO's record, or else from Ensembl ids."""
    by_taxon = {number: name for name, number in TAXA.items()}
    return by_taxon.get(taxon, "other") if taxon else organism_of_ids(features.head(100))
