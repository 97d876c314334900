"""Result tables: their one writer, and reading them back."""

import gzip
import io
import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.cells import FORMULA_STARTS, clean_cell

NOT_RUN = "not_run"
CELLS_AT_ONCE = 1_000_000


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write tab-separated text (gzipped for `.gz`) without the index. No cell can run as a spreadsheet formula."""
    # A fixed time stamp makes equal tables equal files.
    target = gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) if path.suffix == ".gz" else path.open("wb")
    # A row of one empty cell must not look like a blank line.
    blank = '""' if table.shape[1] == 1 else ""
    step = CELLS_AT_ONCE // max(1, table.shape[1]) + 1
    with io.TextIOWrapper(target, encoding="utf-8", newline="") as file:
        file.write("\t".join(_written(name) or blank for name in table.columns) + "\n")
        for start in range(0, len(table), step):
            columns = [_written_column(column, blank) for _, column in table.iloc[start : start + step].items()]
            file.write("\n".join(map("\t".join, zip(*columns, strict=True))) + "\n")


def write_not_run(reason: str, path: Path) -> None:
    """Stand in for a table that could not be made. A bare header would read as "nothing was found"."""
    write_table(pd.DataFrame({NOT_RUN: [reason]}), path)


def read_result(path: Path, text: Sequence[str] = (), rows: int | None = None) -> pd.DataFrame:
    """A table of `write_table`, with numbers as numbers. Name in `text` the columns that hold names."""
    table = pd.read_csv(
        path,
        sep="\t",
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values=[""],
        nrows=rows,
        low_memory=False,
        skip_blank_lines=False,
    ).rename(columns=clean_cell)
    for name in table.columns:
        if name in text or (pd.api.types.is_string_dtype(table[name].dtype) and len(table)):
            table[name] = table[name].fillna("").astype(str).map(clean_cell).astype(str)
    return table


def _written_column(column: pd.Series, blank: str) -> list[str]:
    """The cells as `to_csv` would write them, in a fraction of its time."""
    if column.dtype.kind == "f":
        return [blank if math.isnan(value) else f"{value:.10g}" for value in column.astype(float).tolist()]
    # Long tables repeat few names and counts, and each is written once. A missing value has the code -1.
    codes, distinct = pd.factorize(column)
    write = str if column.dtype.kind in "iub" else _written
    return np.array([*(write(value) or blank for value in distinct.tolist()), blank], dtype=object)[codes].tolist()


def _written(cell: object) -> str:
    text = str(_protect(cell))
    return '"' + text.replace('"', '""') + '"' if re.search('[\t\n\r"]', text) else text


def _protect(cell: object) -> object:
    if not isinstance(cell, str) or not cell.lstrip().startswith(FORMULA_STARTS) or cell in FORMULA_STARTS:
        return cell
    try:
        float(cell)
    except ValueError:
        return f"'{cell.lstrip()}"
    return cell
