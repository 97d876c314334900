"""Gene names: Ensembl ids without versions, current human symbols, and mouse and rat genes as human ones.

With HGNC's file, `GeneSymbols.load(path).current(["SEPT2", "tp53", "made-up"])` gives SEPTIN2, TP53 and made-up.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import pandas as pd

from remir.errors import InputError
from remir.formats.gene_ids import TRANSCRIPT, VERSIONED, is_ensembl, strip_versions
from remir.formats.gene_names import APPROVED, read_hgnc, read_homologene, read_transcripts
from remir.formats.layout import read_layout

__all__ = ["TAXA", "GeneSymbols", "Orthologs", "is_ensembl", "strip_versions", "symbol_or_id", "through_refseq"]

TAXA = {"human": "9606", "mouse": "10090", "rat": "10116"}


def symbol_or_id(genes: pd.DataFrame) -> pd.Series:
    """Each row's `gene_symbol`, or its `gene_id` where that is empty."""
    return genes["gene_symbol"].mask(genes["gene_symbol"] == "", genes["gene_id"])


def through_refseq(names: pd.Series, tables: Iterable[Path]) -> pd.Series:
    """The names, with each RefSeq accession replaced by its gene's symbol if one of the tables lists it.

    A table is UCSC's refFlat.txt, or has the columns `transcript` and `gene_symbol`. Accessions are unique across
    species, so the human and the mouse table can be given together. They are read only if a name is an accession.
    """
    accessions = set(filter(TRANSCRIPT.fullmatch, names))
    if not accessions:
        return names
    symbols: dict[str, str] = {}
    for path in tables:
        table = read_transcripts(read_layout(path))
        symbols = dict(zip(table["transcript"], table["gene_symbol"], strict=True)) | symbols
    found = {name: symbols.get(name.partition(".")[0]) for name in accessions}
    return names.map(lambda name: found.get(name) or name)


class GeneSymbols:
    """HGNC's approved symbols, and the names and ids that lead to them."""

    def __init__(self, table: pd.DataFrame | None = None) -> None:
        """Index a table as `read_hgnc` returns it. With none, every name is unknown and so is kept."""
        # Each name's firmest rank, and its symbol unless several genes have it at that rank.
        self._best: dict[str, tuple[int, str | None]] = {}
        if table is None:
            return
        for name, symbol, rank in zip(*(table[column].tolist() for column in ("name", "symbol", "rank")), strict=True):
            key = name.upper()
            best = self._best.get(key)
            if best is None or rank < best[0]:
                self._best[key] = rank, symbol
            elif rank == best[0] and symbol != best[1]:
                self._best[key] = rank, None

    @classmethod
    def load(cls, path: Path | None) -> Self:
        """Read HGNC's file, or do without."""
        return cls(read_hgnc(path) if path else None)

    def current(self, names: Iterable[str]) -> pd.DataFrame:
        """`name`, `symbol` and `outcome` for each name, in order. Letter case does not matter.

        The outcome is `current` for an approved symbol, `renamed` for a previous symbol, alias or id of one gene,
        `ambiguous` for that of several, and otherwise `unknown`. The last two keep their name as the symbol.
        """
        return _outcomes([(name, *self._look_up(name)) for name in names])

    def spellings(self, names: Iterable[str]) -> dict[str, str]:
        """Each name's symbol in upper case, which is how genes of different sources are compared."""
        return {name: self._look_up(name)[0].upper() for name in names}

    def current_sets(self, library: Mapping[str, list[str]]) -> dict[str, list[str]]:
        """A gene set library in those spellings. Old libraries hold hundreds of genes since renamed."""
        spelt = self.spellings(set().union(*library.values()))
        return {term: [spelt[gene] for gene in genes] for term, genes in library.items()}

    def _look_up(self, name: str) -> tuple[str, str]:
        best = self._best.get(VERSIONED.sub(r"\1", name.strip().upper()))
        if best is None:
            return name, "unknown"
        rank, symbol = best
        if symbol is None:
            return name, "ambiguous"
        return symbol, "current" if rank == APPROVED else "renamed"


class Orthologs:
    """HomoloGene's groups of human, mouse and rat genes."""

    def __init__(self, table: pd.DataFrame) -> None:
        """Index a table as `read_homologene` returns it."""
        self._groups: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._human: dict[str, set[str]] = defaultdict(set)
        table = table[table["taxon"].isin(TAXA.values())]
        for group, taxon, entrez_id, symbol in table[["group", "taxon", "entrez_id", "symbol"]].to_numpy().tolist():
            self._groups[taxon, symbol.upper()].add(group)
            self._groups[taxon, entrez_id].add(group)
            if taxon == TAXA["human"]:
                self._human[group].add(symbol)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read homologene.data."""
        return cls(read_homologene(path))

    def to_human(self, names: Iterable[str], species: str) -> pd.DataFrame:
        """`name`, human `symbol` and `outcome` for each mouse or rat symbol or Entrez id, in order.

        The outcome is `mapped`, or else `unknown`, `no ortholog` or `ambiguous` with an empty symbol. Of several human
        genes, the one of the same name is taken. HomoloGene's symbols date from 2014: update them with `GeneSymbols`.
        """
        if species not in TAXA:
            raise InputError(f"The species {species!r} is not one of {', '.join(TAXA)}.")
        return _outcomes([(name, *self._look_up(name.strip().upper(), TAXA[species])) for name in names])

    def _look_up(self, name: str, taxon: str) -> tuple[str, str]:
        if (taxon, name) not in self._groups:
            return "", "unknown"
        human = {symbol for group in self._groups[taxon, name] for symbol in self._human.get(group, ())}
        chosen = {symbol for symbol in human if symbol.upper() == name} or human
        if len(chosen) == 1:
            return chosen.pop(), "mapped"
        return "", "ambiguous" if chosen else "no ortholog"


def _outcomes(rows: list[tuple[str, str, str]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["name", "symbol", "outcome"], dtype=str)
