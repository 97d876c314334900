"""miRNA-target tables from TargetScan, miRDB, miRTarBase, miRcode, ENCORI, miR2Disease or the user, in one shape.

`MirnaNames.match` looks miRNAs up in the result, and `remir.identifiers.targets` genes.
"""

import logging
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd

from remir.errors import InputError
from remir.formats.cells import simplify
from remir.formats.gene_ids import TRANSCRIPT, is_ensembl, strip_versions
from remir.formats.gene_names import SYMBOL_NAMES, is_refflat, read_transcripts
from remir.formats.layout import Layout, read_layout
from remir.formats.mir2disease import read_validated_targets
from remir.formats.numbers import is_missing
from remir.formats.tables import parse_table, read_table

COLUMNS = ["mirna", "gene_id", "gene_symbol", "database"]
# miRDB scores run from 50 to 100, and its authors call those above 80 most likely real.
MIRDB_SCORE = 80.0
MOST_PAIRS = 20_000_000

_HUMAN = "9606"
_MIRNA = (
    "mirna",
    "mirna_name",
    "mature_mirna",
    "mature_mirna_id",
    "mirna_id",
    "microrna",
    "mir",
    "representative_mirna",
)
_GENE_ID = ("gene_id", "ensembl_gene_id", "ensembl_id", "target_ensembl")

logger = logging.getLogger(__name__)


class Families(Protocol):
    """What miRcode's table needs of `remir.identifiers.mirna.MirnaNames`."""

    def seeds(self) -> dict[str, str]: ...

    def family_members(self, families: Iterable[str]) -> pd.DataFrame: ...


def read_interactions(paths: Iterable[Path], names: Families | None = None) -> pd.DataFrame:
    """Read any mix of target tables and their companion files, each recognised by its columns.

    | Column | Holds |
    |---|---|
    | `mirna` | the name as the file has it, usually of a mature miRNA |
    | `gene_id`, `gene_symbol` | whichever the file has, else `""`; Ensembl ids lose their version |
    | `database` | the publisher, or a plain table's path |

    Rows are distinct and sorted. Of a publisher's file only human rows are kept: for miRDB those that score above
    `MIRDB_SCORE`, and for miRTarBase all but the refuted ones. TargetScan needs its family table among `paths`, miRDB
    a table of RefSeq transcripts, and miRcode `names` loaded from miRNA.dat.
    """
    tables, families, transcripts = [], [], []
    for path in dict.fromkeys(paths):
        layout = read_layout(path)
        if (table := _families(layout)) is not None:
            families.append(table)
        elif is_refflat(layout) or (layout.has("transcript") and not any(map(layout.has, _MIRNA))):
            transcripts.append(read_transcripts(layout))
        else:
            tables.append((path, *_pairs(layout)))
    if not tables and (families or transcripts):
        raise InputError("The interaction files are only companions (families or transcripts). Add a table of targets.")

    finished = []
    for path, database, table in tables:
        if "seed" in table or "family" in table:
            table = _with_members(table, families, path)
        elif "transcript" in table:
            table = _with_symbols(table, transcripts, path)
        elif "named_family" in table:
            table = _with_named_members(table, names, path)
        finished.append(_finish(table, database, path))
    return _distinct_rows(finished) if finished else pd.DataFrame(columns=COLUMNS, dtype=str)


def _families(layout: Layout) -> pd.DataFrame | None:
    if layout.has("Seed+m8", "MiRBase ID"):
        table = layout.columns(mirna="MiRBase ID", seed="Seed+m8", family="miR family")
        table = table[table["mirna"].str.startswith("hsa-")]
    elif layout.has("Seed+m8", "mirna") and not _names_genes(layout):
        table = layout.columns(mirna="mirna", seed="Seed+m8").assign(family="")
    else:
        return None
    # TargetScan lists a miRNA that is cut in two ways as .1 and .2, each with its seed.
    return table.assign(mirna=table["mirna"].str.replace(r"\.\d$", "", regex=True))


def _names_genes(layout: Layout) -> bool:
    return any(map(layout.has, (*_GENE_ID, *SYMBOL_NAMES)))


def _pairs(layout: Layout) -> tuple[str, pd.DataFrame]:
    """The database's name and its pairs, where a family may stand for the miRNA or a transcript for the gene."""
    first = layout.head[0][1]
    if len(first) == 3 and TRANSCRIPT.fullmatch(first[1]):
        table = _human(layout.places({"mirna": 0, "transcript": 1, "score": 2}, floats=["score"]))
        return "miRDB", table[table["score"] > MIRDB_SCORE]
    if layout.has("miRNA", "Target Gene", "Support Type"):
        return "miRTarBase", _mirtarbase(layout)
    if layout.has("miRNAname", "geneID", "geneName"):
        return "ENCORI", layout.columns(mirna="miRNAname", gene_id="geneID", gene_symbol="geneName")
    if layout.has("gene_id", "gene_class", "microrna"):
        return "miRcode", layout.columns(named_family="microrna", gene_id="gene_id", gene_symbol="gene_symbol")
    if layout.has("miRNA", "Validated target") or layout.has("miRNA", "target", "tarbase"):
        return "miR2Disease", read_validated_targets(layout.path)
    if (targetscan := _targetscan(layout)) is not None:
        return "TargetScan", targetscan
    return str(layout.path), _plain(layout)


def _mirtarbase(layout: Layout) -> pd.DataFrame:
    columns = {"mirna": "miRNA", "gene_symbol": "Target Gene", "evidence": "Support Type"}
    if layout.has("Species (Target Gene)"):
        # Human miRNAs have been tested on other species' genes too: let-7a on the fish's trim71 and the worm's lin-41.
        table = layout.columns(species="Species (Target Gene)", **columns)
        table = table[table["species"].isin(["hsa", "Homo sapiens", ""])].drop(columns="species")
    else:
        table = layout.columns(**columns)
    table = _human(table).drop_duplicates()
    evidence = table["evidence"]
    # Some releases repeat a pair with no support type, which must not bring a refuted pair back.
    is_repeat = (evidence == "") & table.duplicated(["mirna", "gene_symbol"], keep=False)
    return table[~is_repeat & ~evidence.str.startswith("Non-Functional")]


def _targetscan(layout: Layout) -> pd.DataFrame | None:
    columns = {"gene_symbol": "Gene Symbol"}
    if layout.has("miR Family", "Gene Symbol", "Species ID"):  # Predicted_Targets_Info
        columns |= {"family": "miR Family", "gene_id": "Gene ID", "species": "Species ID"}
    elif layout.has("miRNA family", "Gene Symbol", "Species ID"):  # Summary_Counts, which names a family by its seed
        columns |= {"seed": "miRNA family", "species": "Species ID"}
    elif layout.has("miRNA", "Gene Symbol", "Gene Tax ID"):  # Predicted_Targets_Context_Scores
        columns |= {"mirna": "miRNA", "gene_id": "Gene ID", "species": "Gene Tax ID"}
    elif layout.has("Seed+m8", "Gene Symbol") and not layout.has("miRNA"):
        return layout.columns(seed="Seed+m8", **columns)
    else:
        return None
    table = layout.columns(**columns)
    return table[table["species"] == _HUMAN].drop_duplicates()


def _plain(layout: Layout) -> pd.DataFrame:
    path, header = layout.path, layout.head[0][1]
    genes = [_GENE_ID, _symbol_headings(layout)]
    if _is_regular(layout):
        # Two lines are enough to learn what each column stands for.
        start = "\n".join(layout.text.split("\n", 2)[:2])
        names = parse_table(start, path, [_MIRNA], genes).columns
        written_as = {name: written for name, written in zip(names, header, strict=True) if name in COLUMNS}
        table = layout.columns(**written_as)
        table.index += 2  # line numbers
    else:
        table = read_table(path, [_MIRNA], genes, most_rows=MOST_PAIRS)
    if "gene_id" not in table and "gene_symbol" not in table:
        raise InputError(f"{path} needs a column 'gene_id' or 'gene_symbol' beside 'mirna'.")
    table = table.filter(["mirna", "gene_id", "gene_symbol"])
    if len(blank := table.index[table["mirna"] == ""]):
        raise InputError(f"{path}, line {blank[0]}: the miRNA is empty. Name it in every row.")
    for column in table:
        if several := next((name for name in table[column].unique() if re.search("[,;]", name)), None):
            line = table.index[table[column] == several][0]
            raise InputError(f"{path}, line {line}: {several!r} holds several names. Give each pair a row.")
    return table


def _symbol_headings(layout: Layout) -> tuple[str, ...]:
    """`gene_name` holds symbols in Ensembl's tables, and descriptions in TargetScan's lists."""
    if any(" " in cell.strip() for cell in layout.first_cells("gene_name")):
        return tuple(name for name in SYMBOL_NAMES if name != "gene_name")
    return SYMBOL_NAMES


def _is_regular(layout: Layout) -> bool:
    """Whether this is a bare header and full rows, which the C parser reads much faster than `read_table` does."""
    text, header = layout.text.rstrip("\n"), layout.head[0][1]
    lines = text.count("\n") + 1
    headings = {simplify(name) for name in header} - {""}
    is_header = len(headings) == len(header) and not headings.isdisjoint(map(simplify, _MIRNA))
    has_full_rows = text.count(layout.separator) == lines * (len(header) - 1)
    # Quotes, notes, a repeated header, a row without its first cell, and a sum in the last row.
    needs_care = any(mark in text for mark in ('"', "#", f"\n{header[0]}", f"\n{layout.separator}"))
    has_total = "total" in text[text.rfind("\n") :].lower()
    return 1 < lines <= MOST_PAIRS and is_header and has_full_rows and not needs_care and not has_total


def _human(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["mirna"].isin([name for name in table["mirna"].unique() if name.lower().startswith("hsa-")])]


def _with_members(table: pd.DataFrame, families: list[pd.DataFrame], path: Path) -> pd.DataFrame:
    if not families:
        raise InputError(
            f"{path} gives TargetScan's targets by family. List the family table beside it: "
            "miR_Family_Info.txt of the same release (the source targetscan_families)."
        )
    return _join(table, pd.concat(families), "seed" if "seed" in table else "family", path)


def _with_symbols(table: pd.DataFrame, transcripts: list[pd.DataFrame], path: Path) -> pd.DataFrame:
    if not transcripts:
        raise InputError(
            f"{path} gives miRDB's targets as RefSeq transcripts. List a table of their genes beside it: "
            "UCSC's refFlat.txt (the source refseq_transcripts), or one with the columns transcript and gene_symbol."
        )
    return _join(table, pd.concat(transcripts), "transcript", path)


def _with_named_members(table: pd.DataFrame, names: Families | None, path: Path) -> pd.DataFrame:
    if names is None or not names.seeds():
        raise InputError(
            f"{path} gives miRcode's targets by family. Finding the members needs miRBase's miRNA.dat and "
            "aliases.txt (the sources mirbase and mirbase_aliases). Give those, or skip mircode too."
        )
    table = table.rename(columns={"named_family": "family"}).drop_duplicates()
    return _join(table, names.family_members(table["family"].unique()), "family", path)


def _join(table: pd.DataFrame, companion: pd.DataFrame, key: str, path: Path) -> pd.DataFrame:
    wanted = table[key].drop_duplicates()
    lost = int((~wanted.isin(companion[key])).sum())
    if lost and lost == len(wanted):
        raise InputError(f"No {key} of {path} is in its companion file. Use files of the same release.")
    logger.info("%s: %d of %d values of %s are not in the companion file", path.name, lost, len(wanted), key)
    return table.astype({key: object}).merge(companion.astype({key: object}).drop_duplicates(), on=key)


def _finish(table: pd.DataFrame, database: str, path: Path) -> pd.DataFrame:
    """`COLUMNS` as categories: a table repeats few names, so each is cleaned once."""
    is_published = database != str(path)
    empty = pd.Categorical.from_codes(np.zeros(len(table), dtype=int), [""])
    mirnas, ids, symbols = (_cleaned(table[name]) if name in table else empty for name in COLUMNS[:3])
    # A column called `gene` may hold ids.
    misplaced = is_ensembl(symbols.categories.to_series()).to_numpy(dtype=bool)[symbols.codes] & (ids == "")
    if misplaced.any():
        ids = pd.Categorical(np.where(misplaced, symbols, ids))
        symbols = pd.Categorical(np.where(misplaced, "", symbols))
    columns = [mirnas, ids, symbols, empty.rename_categories([database])]
    table = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))[(mirnas != "") & ((ids != "") | (symbols != ""))]
    if table.empty:
        only_human = f" Of {database}'s tables only human rows are read. Give others under the columns mirna and gene."
        raise InputError(f"{path} holds no usable pair of a miRNA and a gene.{only_human if is_published else ''}")
    return table


def _cleaned(written: pd.Series) -> pd.Categorical:
    codes, distinct = pd.factorize(written.to_numpy(dtype=object))
    names = pd.Series(distinct, dtype=str).str.strip()
    return pd.Categorical(strip_versions(names.mask(is_missing(names), ""))).take(codes)


def _distinct_rows(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Sorted, as text. Numbers compare faster than the names that they stand for."""
    names, codes = {}, []
    for column in COLUMNS:
        parts = [table[column].cat for table in tables]
        names[column] = pd.Index(sorted(set().union(*(part.categories for part in parts))), dtype=str)
        codes.append(np.concatenate([names[column].get_indexer(part.categories)[part.codes] for part in parts]))
    rows = np.array(codes)[:, np.lexsort(codes[::-1])]
    rows = rows[:, np.diff(rows, prepend=-1).any(axis=0)]
    return pd.DataFrame({column: names[column].array.take(row) for column, row in zip(COLUMNS, rows, strict=True)})
