"""miR2Disease: the downloads AllEntries.txt (diseases) and miRtar.txt (targets), and dumps that hold both."""

import re
from pathlib import Path

import pandas as pd

from remir.errors import InputError
from remir.formats.layout import read_layout
from remir.formats.tables import read_cells, read_table

COLUMNS = ["mirna", "disease", "expression", "method", "year", "pmid"]


def read_mir2disease(path: Path) -> pd.DataFrame:
    """A row for each report of a miRNA in a disease, with `COLUMNS` as text. AllEntries.txt gives no `pmid`."""
    layout = read_layout(path)
    if layout.has("mirna", "Validated target"):
        raise InputError(f"{path} holds miR2Disease's targets, not its diseases, which are in AllEntries.txt.")
    if layout.has("mirna", "disease"):
        table = read_table(path, COLUMNS[:2], COLUMNS[2:])
    else:
        table = _read_download(path, COLUMNS[:5])
    return table.reindex(columns=COLUMNS, fill_value="").astype(str)


def read_validated_targets(path: Path) -> pd.DataFrame:
    """`mirna` and `gene_symbol` for each validated target.

    Targets are named as their papers name them. `ZEB1(deltaEF1), SIP1` gives three names, and those that are not
    approved symbols are for `remir.identifiers.genes` to resolve.
    """
    if read_layout(path).has("mirna", "Validated target"):
        table = _read_download(path, ["mirna", "target"])
    else:
        table = read_table(path, ["target", "mirna"])
    pairs = [
        (mirna, name)
        for mirna, written in zip(table["mirna"], table["target"], strict=True)
        for name in map(str.strip, re.split(r"[,;/()]| and ", written))
        if name.lower() != "unknown" and re.search("[A-Za-z]", name)
    ]
    return pd.DataFrame(pairs, columns=["mirna", "gene_symbol"], dtype=str).drop_duplicates(ignore_index=True)


def _read_download(path: Path, names: list[str]) -> pd.DataFrame:
    """The downloads have stray quotation marks, notes above the records and titles that run over two lines."""
    cells = read_cells(path, quoted=False).reindex(columns=range(len(names)), fill_value="")
    table = pd.DataFrame({name: cells[place].astype(str).str.strip('" ') for place, name in enumerate(names)})
    table = table[table["mirna"].str.fullmatch(r"(?i)hsa-\S+") & (table[names[1]] != "")]
    if table.empty:
        raise InputError(f"{path} holds no miR2Disease record: no line has a human miRNA and then a {names[1]}.")
    return table
