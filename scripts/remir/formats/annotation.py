"""Gene annotation from GENCODE tables, GDC's STAR count files, GTF and users' tables."""

import re
from itertools import islice
from pathlib import Path

import pandas as pd

from remir.errors import InputError
from remir.formats.archives import open_bytes
from remir.formats.cells import simplify
from remir.formats.gene_ids import strip_versions
from remir.formats.tables import read_table

_GENE_ID = ("gene_id", "ensembl_gene_id", "ensembl_id", "gene_stable_id", "id", "gene")
_SYMBOL = ("gene_symbol", "gene_name", "symbol", "external_gene_name", "hgnc_symbol", "name")
_BIOTYPE = ("biotype", "gene_type", "gene_biotype", "rna_type", "type")

_MRNA = "protein_coding mRNA protein_coding_gene gene_with_protein_product"
# GENCODE merged its long non-coding biotypes into `lncRNA` in release 31.
_LNCRNA = (
    "lncRNA lincRNA antisense antisense_RNA processed_transcript sense_intronic sense_overlapping "
    "3prime_overlapping_ncRNA bidirectional_promoter_lncRNA macro_lncRNA non_coding long_non_coding "
    "long_non_coding_RNA RNA_long_non_coding"
)
_RNA_TYPES = {simplify(name): rna for rna, names in (("mRNA", _MRNA), ("lncRNA", _LNCRNA)) for name in names.split()}


def read_annotation(path: Path) -> pd.DataFrame:
    """A row for each gene: `gene_id`, `gene_symbol`, `biotype` and `rna_type` (`mRNA`, `lncRNA` or `""`).

    Ids are unique and have no version, so pass other ids through `strip_versions` before joining. Symbols may repeat.
    Where a table has only one of id and symbol, it serves as both.
    """
    table = _read_gtf(path) if _is_gtf(path) else read_table(path, [_BIOTYPE], [_GENE_ID, _SYMBOL])
    if "gene_id" not in table and "gene_symbol" not in table:
        raise InputError(f"{path} needs a column 'gene_id' or 'gene_symbol' beside 'biotype'.")
    table = table.reindex(columns=["gene_id", "gene_symbol", "biotype"], fill_value="").astype(str)
    ids = strip_versions(table["gene_id"].mask(table["gene_id"] == "", table["gene_symbol"]))
    table = table.assign(gene_id=ids, gene_symbol=table["gene_symbol"].mask(table["gene_symbol"] == "", ids))
    # The summary rows of a STAR file have no biotype.
    table = table[(table["biotype"] != "") & (ids != "")]
    rna_types = {biotype: _RNA_TYPES.get(simplify(biotype), "") for biotype in table["biotype"].unique()}
    table = table.assign(rna_type=table["biotype"].map(rna_types)).drop_duplicates(["gene_id", "rna_type"])
    if table.empty:
        raise InputError(f"{path} lists no gene with a biotype.")
    if len(again := table[table["gene_id"].duplicated()]):
        gene = again["gene_id"].iloc[0]
        raise InputError(f"{path}, line {again.index[0]}: {gene!r} is listed again with another biotype. Keep one row.")
    return table.reset_index(drop=True)


def _is_gtf(path: Path) -> bool:
    """Told by content, since a source's file may come from an address that has it in another form."""
    with open_bytes(path) as lines:
        first = next((line for line in islice(lines, 1000) if line.strip() and not line.startswith(b"#")), b"")
    return bool(re.match(rb"(?:[^\t]*\t){3}\d+\t\d+\t[^\t]*\t[-+.]\t[^\t]*\t", first))


def _read_gtf(path: Path) -> pd.DataFrame:
    """Line by line, since GENCODE's GTF unpacks to over a gigabyte. Each gene's first line describes it."""
    genes: dict[bytes, tuple[int, str, str, str]] = {}
    gene_id = re.compile(rb'gene_id "([^"]+)"')
    with open_bytes(path) as lines:
        for number, line in enumerate(lines, start=1):
            if (found := gene_id.search(line)) and found[1] not in genes:
                notes = dict(re.findall(r'(\w+) "([^"]*)"', line.decode(errors="replace")))
                biotype = notes.get("gene_type") or notes.get("gene_biotype", "")
                genes[found[1]] = number, notes["gene_id"], notes.get("gene_name", ""), biotype
    table = pd.DataFrame(genes.values(), columns=["line", "gene_id", "gene_symbol", "biotype"]).set_index("line")
    if not table["biotype"].any():
        raise InputError(f"{path} has no line with both a gene_id and a gene_type or gene_biotype.")
    return table
