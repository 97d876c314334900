"""The id, name and type of each row of a matrix of gene counts."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from remir.errors import InputError, examples
from remir.formats.annotation import read_annotation
from remir.formats.checks import require_unique
from remir.identifiers.genes import GeneSymbols, is_ensembl, strip_versions
from remir.studies.cerna.results import LNCRNA, MRNA

# With fewer of its genes in a reference, a matrix is of another species or has another kind of id.
MIN_SHARE_KNOWN = 0.1


def annotate(rows: pd.Index, genes: Path, annotations: Sequence[Path], hgnc: Path | None) -> pd.DataFrame:
    """`feature` (NaN if no annotation has the row), `name` and `type`. A gene's first annotation describes it."""
    written = strip_versions(pd.Series(rows, dtype=str))
    require_unique(written, genes, "gene")
    if not annotations:
        return pd.DataFrame({"feature": written, "name": written, "type": MRNA})
    known = pd.concat([_likeliest_first(read_annotation(path)) for path in annotations], ignore_index=True)
    is_id = written.isin(known["gene_id"])
    ids = written.where(is_id, _ids_by_key(written.str.upper(), known["gene_symbol"].str.upper(), known))
    if hgnc and (lost := ids.isna() & ~is_ensembl(written)).any():
        # A symbol of another year: bring both sides to today's spelling.
        symbols = GeneSymbols.load(hgnc)
        for column in ("gene_id", "gene_symbol"):
            ours, theirs = (names.map(symbols.spellings(names)) for names in (written[lost], known[column]))
            renamed = _ids_by_key(ours, theirs, known).dropna().drop_duplicates(keep=False)
            ids = ids.fillna(renamed[~renamed.isin(ids)])
    if ids.notna().mean() < MIN_SHARE_KNOWN:
        raise InputError(
            f"Only {ids.notna().sum()} of the {len(ids):,} genes in {genes} are in {annotations[0]}. The rest are "
            f"named like {examples(written[ids.isna()])}, and its ids like {examples(known['gene_id'][:3])}. "
            "Set `annotation` to a table of their gene_id, gene_symbol and biotype."
        )
    found = known.drop_duplicates("gene_id").set_index("gene_id")[["gene_symbol", "rna_type"]].reindex(ids).fillna("")
    symbol = pd.Series(found["gene_symbol"].array)
    is_direct = is_id | (symbol.str.upper() == written.str.upper())
    # Symbols pass between genes over the releases, so a later name may lead to a gene that has its own row.
    ids = ids.mask(ids.duplicated(keep=False) & ~is_direct)
    require_unique(ids.dropna().reset_index(drop=True), genes, "gene")
    kind = pd.Series(found["rna_type"].array).where(ids.notna(), "")
    return pd.DataFrame({"feature": ids, "name": symbol.where(is_direct, written), "type": kind})


def _likeliest_first(annotation: pd.DataFrame) -> pd.DataFrame:
    """Of the genes that share a symbol, a coding one is the likeliest to be meant, and then a lncRNA."""
    return annotation.assign(rank=annotation["rna_type"].map({MRNA: 0, LNCRNA: 1})).sort_values(["rank", "gene_id"])


def _ids_by_key(ours: pd.Series, theirs: pd.Series, known: pd.DataFrame) -> pd.Series:
    """For each of our keys, the id of the first row of `known` that has it among `theirs`."""
    return ours.map(known["gene_id"].set_axis(theirs)[~theirs.duplicated().to_numpy()])
