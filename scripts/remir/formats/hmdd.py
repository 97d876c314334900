"""miRNA-disease evidence: HMDD 2.0, 3.2 and 4.0, and users' tables with the columns `mirna` and `disease`."""

import re
from pathlib import Path

import pandas as pd

from remir.errors import InputError
from remir.formats.layout import Layout, read_layout
from remir.formats.numbers import is_missing
from remir.formats.tables import Column, read_cells, read_table
from remir.formats.text import WORKBOOK_SUFFIXES

COLUMNS = ["mirna", "disease", "pmid", "mesh_name", "category", "description"]
_REQUIRED = [("mirna", "mir", "mirna_name", "microrna"), ("disease", "disease_name")]
_OPTIONAL: list[Column] = [("pmid", "pubmed_id", "pubmed"), "mesh_name", ("category", "code"), "description"]
_RELEASE_2 = ["number", "mirna", "disease", "pmid", "description"]


def read_hmdd(path: Path) -> pd.DataFrame:
    """A row for each piece of evidence, with `COLUMNS` as text, indexed by line. A column that the file lacks is empty.

    Names are as written: `remir.identifiers.mirna` resolves them. A description states the association, so it must
    never be a predictor's feature.
    """
    layout = read_layout(path)
    is_release_2 = _is_release_2(layout)
    # HMDD's own text files quote nothing, and their descriptions hold unpaired quotation marks.
    is_raw = layout.separator == "\t" and path.suffix.lower() not in WORKBOOK_SUFFIXES
    quoted = not (is_raw and (is_release_2 or layout.has("mir", "description") or layout.has("code", "description")))
    if is_release_2:
        table = read_cells(path, quoted=quoted).rename(columns=dict(enumerate(_RELEASE_2)))
    else:
        table = read_table(path, _REQUIRED, _OPTIONAL, quoted=quoted)
    table = table.reindex(columns=COLUMNS, fill_value="").astype(str)
    if not quoted:
        table = table.assign(**{name: table[name].str.strip('" ') for name in COLUMNS[:-1]})
        # Such a description may also run on to a line of its own.
        table = table[(table["mirna"] != "") | (table["disease"] != "")]
    for name in ("mirna", "disease"):
        if len(blank := table.index[table[name] == ""]):
            raise InputError(f"{path}, line {blank[0]}: the {name} is empty. Fill it in or remove the row.")
    if table.empty:
        raise InputError(f"{path} has a header but no associations.")
    return table.assign(pmid=_pubmed_ids(table["pmid"]))


def _pubmed_ids(written: pd.Series) -> pd.Series:
    """Undo what a spreadsheet does to a number: 17,965,831, 17965831.0 and 1.7965831E+07."""
    ids = {text: _pubmed_id(text) for text in written.unique()}
    return written.map(ids).mask(is_missing(written), "")


def _pubmed_id(text: str) -> str:
    if re.fullmatch(r"\d{1,3}(?:[,.\s]\d{3})+", text):
        return re.sub(r"\D", "", text)
    if re.fullmatch(r"\d+(?:\.0+)?|\d\.\d+[eE]\+?0?\d", text):
        return str(round(float(text)))
    return text


def _is_release_2(layout: Layout) -> bool:
    """Release 2.0 has no header: its rows begin with a number and a miRNA."""
    cells = layout.head[0][1]
    return len(cells) >= 4 and cells[0].isdigit() and cells[1].lower().startswith("hsa-")
