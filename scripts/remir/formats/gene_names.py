"""HGNC's symbols, RefSeq's transcripts and HomoloGene's groups. `remir.identifiers.genes` maps names with them."""

from pathlib import Path

import pandas as pd

from remir.errors import InputError
from remir.formats.gene_ids import TRANSCRIPT
from remir.formats.layout import Layout, read_layout
from remir.formats.tables import read_table

APPROVED, IDENTIFIER, PREVIOUS, ALIAS = range(4)
"""How firmly a name belongs to a gene, the firmest first."""

SYMBOL_NAMES = ("gene_symbol", "symbol", "gene_name", "target_symbol", "target_gene", "gene", "target")
"""Headings of a column of gene symbols, the surest first."""

_HGNC_COLUMNS = {
    "symbol": APPROVED,
    "ensembl_gene_id": IDENTIFIER,
    "entrez_id": IDENTIFIER,
    "refseq_accession": IDENTIFIER,
    "mane_select": IDENTIFIER,
    "prev_symbol": PREVIOUS,
    "alias_symbol": ALIAS,
}


def read_hgnc(path: Path) -> pd.DataFrame:
    """`name`, the approved `symbol` and the name's `rank`, from hgnc_complete_set.txt or a table of both names."""
    layout = read_layout(path)
    if layout.has("Symbol", "Approved Symbol"):
        table = layout.columns(name="Symbol", symbol="Approved Symbol")
        table = table.assign(rank=(table["name"] == table["symbol"]).map({True: APPROVED, False: ALIAS}))
    elif layout.has("symbol", "prev_symbol"):
        genes = layout.columns(**{column: column for column in _HGNC_COLUMNS if layout.has(column)})
        if "mane_select" in genes:
            genes["mane_select"] = genes["mane_select"].str.replace(r"\.\d+", "", regex=True)
        rows = [
            (name, symbol, _HGNC_COLUMNS[column])
            for column in genes
            for symbol, names in zip(genes["symbol"].tolist(), genes[column].tolist(), strict=True)
            for name in names.split("|")
        ]
        table = pd.DataFrame(rows, columns=["name", "symbol", "rank"])
    else:
        raise InputError(f"{path} is not HGNC's hgnc_complete_set.txt, nor a table of Symbol and Approved Symbol.")
    return table[(table["name"] != "") & (table["symbol"] != "")]


def is_refflat(layout: Layout) -> bool:
    """Whether this is UCSC's refFlat.txt, which has no header."""
    first = layout.head[0][1]
    return len(first) == 11 and bool(TRANSCRIPT.fullmatch(first[1]))


def read_transcripts(layout: Layout) -> pd.DataFrame:
    """`gene_symbol` and RefSeq `transcript` without its version, from refFlat.txt or a table of both."""
    if is_refflat(layout):
        table = layout.places({"gene_symbol": 0, "transcript": 1})
    else:
        table = read_table(layout.path, [("transcript", "accession"), SYMBOL_NAMES])[["gene_symbol", "transcript"]]
    return table.assign(transcript=table["transcript"].str.replace(r"\.\d+$", "", regex=True))


def read_homologene(path: Path) -> pd.DataFrame:
    """`group`, `taxon`, `entrez_id` and `symbol` as text, from homologene.data or a copy with a header."""
    layout = read_layout(path)
    if layout.has("HID"):
        return layout.columns(group="HID", taxon="Taxonomy", entrez_id="Gene ID", symbol="Gene Symbol")
    first = layout.head[0][1]
    if len(first) < 4 or not all(cell.isdigit() for cell in first[:3]):
        raise InputError(f"{path} is not homologene.data, whose lines begin with a group, a taxon and a gene number.")
    return layout.places({"group": 0, "taxon": 1, "entrez_id": 2, "symbol": 3})
