"""LncRNADisease's tables of lncRNAs and diseases."""

from pathlib import Path

import pandas as pd

from remir.errors import InputError
from remir.formats.tables import read_table


def read_lncrna_diseases(path: Path) -> pd.DataFrame:
    """The distinct human pairs of `lncrna` (a symbol) and `disease`. A plain table with those columns also serves."""
    table = read_table(
        path, [("lncrna", "ncRNA Symbol", "gene_symbol"), ("disease", "Disease Name")], ["species", "ncRNA Category"]
    )
    if "species" in table:
        table = table[table["species"].str.lower().isin(["homo sapiens", "human"])]
    if "ncRNA Category" in table:
        table = table[table["ncRNA Category"].str.lower() == "lncrna"]
    pairs = table.loc[(table["lncrna"] != "") & (table["disease"] != ""), ["lncrna", "disease"]]
    if pairs.empty:
        raise InputError(f"{path} holds no pair of a human lncRNA and a disease.")
    return pairs.assign(disease=pairs["disease"].str.lower().str.replace("’", "'")).drop_duplicates(ignore_index=True)
