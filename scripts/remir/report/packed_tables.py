"""Result tables, compressed for the page. If not all fit, the largest keep the best rows of each name."""

import base64
import gzip
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from remir.formats.results import write_table
from remir.report.names import NAME_COLUMNS, NUMBER

# What is read to judge a table's columns, and its size once compressed.
HEAD_ROWS = 2000
ROWS_AT_ONCE = 200_000
# Aiming a little below the room spares most second attempts.
SAFETY = 0.95
# As many as the page shows.
DIGITS_KEPT = 3
# The browser unpacks, searches and sorts this many within a second.
MOST_ROWS = 250_000
KIND_OF_NAME = {
    "mirna": "miRNA",
    "lncrna": "lncRNA",
    "circrna": "circRNA",
    "mrna": "mRNA",
    "human": "gene",
    "name_in_analysis": "miRNA",
}


@dataclass(frozen=True)
class PackedTable:
    data: str
    """Its columns as JSON, gzipped, in base 64."""
    rows: int
    total: int
    shortened: str
    """What the page lacks of the file, for the reader."""


class Tables:
    """Result files, each with the weight of its claim to room."""

    def __init__(self, weights: dict[Path, float]) -> None:
        self._weights = weights
        self._files = sorted(map(_TableFile, weights), key=lambda file: file.estimated_size / weights[file.path])
        self.estimated_size = int(sum(file.estimated_size for file in self._files))

    def pack(self, room: int) -> dict[Path, PackedTable]:
        """Share `room` characters by weight. What a table leaves of its share goes to those that need more."""
        packed, weight_left = {}, sum(self._weights.values())
        for file in self._files:
            weight = self._weights[file.path]
            packed[file.path] = file.pack(int(room * weight / weight_left))
            room -= len(packed[file.path].data)
            weight_left -= weight
        return packed


def pack_frame(table: pd.DataFrame, room: int) -> PackedTable:
    """A table that has no file. Its cells are those that the file would have, safe in a spreadsheet."""
    with tempfile.TemporaryDirectory() as folder:
        write_table(table, Path(folder, "table.tsv"))
        return _TableFile(Path(folder, "table.tsv")).pack(room)


def best_of_each_name(names: pd.DataFrame, stated: pd.DataFrame, most: int) -> tuple[np.ndarray, int]:
    """The places of at most `most` rows, and how many of each name's first rows are surely among them.

    A row is kept for its best rank in any column, so a disease keeps its top miRNAs and a miRNA its top diseases.
    `stated` holds further ranks within a name, from 1, by which the table is not sorted.
    """
    ranks = np.zeros(len(names))
    if len(names.columns):
        in_each = [names.groupby(column, observed=True).cumcount().to_numpy(float) for column in names.columns]
        in_each += [stated[column].to_numpy(float) - 1 for column in stated.columns]
        # A row without a name has no rank in that column.
        ranks = np.nan_to_num(np.fmin.reduce(in_each), nan=len(names))
    order = np.argsort(ranks, kind="stable")
    return order[:most], int(ranks[order[most]])


class _TableFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.head = self._read(dtype=object, na_filter=False, nrows=HEAD_ROWS)
        self.numeric = _numeric_columns(self.head)
        self.total = len(self.head)
        if self.total == HEAD_ROWS:
            self.total = sum(map(len, self._read(usecols=[0], dtype="category", chunksize=ROWS_AT_ONCE)))
        self.packed_head = self._compress(self.head)
        self.estimated_size = len(self.packed_head) * max(1, self.total / HEAD_ROWS)

    def pack(self, room: int) -> PackedTable:
        if self.estimated_size <= room and self.total <= MOST_ROWS:
            whole = self.packed_head if self.total < HEAD_ROWS else self._compress(pd.concat(self._chunks()))
            if len(whole) <= room:
                return PackedTable(whole, self.total, self.total, "")
        rows = min(int(SAFETY * room * len(self.head) / len(self._compress(self._rounded(self.head)))), MOST_ROWS)
        while True:
            packed = self._pack_best(max(1, rows))
            if len(packed.data) <= room or packed.rows == 1:
                return packed
            # Later rows can be less alike than those of the head.
            rows = int(SAFETY * packed.rows * room / len(packed.data))

    def _pack_best(self, most: int) -> PackedTable:
        rounding = f"numbers rounded to {DIGITS_KEPT} digits"
        if most >= self.total:
            table, shortened = pd.concat(self._chunks()), f"Every row is here, with {rounding}."
        else:
            places, which = self._best_rows(most)
            table = pd.concat(chunk[chunk.index.isin(places)] for chunk in self._chunks())
            shortened = f"The page holds {most:,} of {self.total:,} rows, with {rounding}: {which}."
        return PackedTable(self._compress(self._rounded(table)), len(table), self.total, shortened)

    def _best_rows(self, most: int) -> tuple[pd.Index, str]:
        # Beside `gene`, these are further names of the same thing.
        aliases = ("feature", "human") if "gene" in self.head.columns else ()
        names = [name for name in self.head.columns if name in NAME_COLUMNS and name not in aliases]
        p = ["p"] if "p" in self.numeric else []
        ranks = [name for name in self.numeric if "rank_in_" in name]
        if not names and not p:
            return pd.RangeIndex(most), "the first ones"
        table = self._read(usecols=names + p + ranks, dtype=dict.fromkeys(names, "category"), na_values=[""])
        if p:
            table = table.assign(p=pd.to_numeric(table["p"], errors="coerce")).sort_values("p", kind="stable")
        places, of_each = best_of_each_name(table[names], table[ranks], most)
        if not of_each:
            # There are more names than rows to give them.
            return table.index[:most], "those with the lowest p" if p else "the first ones"
        kinds = " and every ".join(dict.fromkeys(KIND_OF_NAME.get(name, name.split("_")[0]) for name in names))
        return table.index[places], f"at least the {'best' if p or ranks else 'first'} {of_each:,} of every {kinds}"

    def _read(self, **options: Any) -> Any:
        return pd.read_csv(self.path, sep="\t", keep_default_na=False, skip_blank_lines=False, **options)

    def _chunks(self) -> Iterator[pd.DataFrame]:
        return self._read(dtype=object, na_filter=False, chunksize=ROWS_AT_ONCE)

    def _rounded(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(**{name: list(map(_round, table[name].tolist())) for name in self.numeric})

    def _compress(self, table: pd.DataFrame) -> str:
        columns = [
            {"name": name, "numeric": name in self.numeric, "cells": cells.tolist()} for name, cells in table.items()
        ]
        text = json.dumps(columns, ensure_ascii=False, separators=(",", ":"))
        return base64.b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode()


def _numeric_columns(table: pd.DataFrame) -> list[str]:
    distinct = {name: set(table[name].tolist()) - {""} for name in table.columns if name not in NAME_COLUMNS}
    return [name for name, cells in distinct.items() if cells and all(map(NUMBER.fullmatch, cells))]


def _round(cell: str) -> str:
    """Counts stay whole, as does a P-value too small for a float."""
    try:
        number = float(cell) if "." in cell else 0
    except ValueError:
        # Text below the rows by which the column was judged.
        return cell
    if not number:
        return cell
    return f"{number:.0f}" if 10**DIGITS_KEPT <= abs(number) < 1e12 else f"{number:.{DIGITS_KEPT}g}"
