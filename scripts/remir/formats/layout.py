"""Telling a database's layouts apart by their headers, and reading a few columns of a very large one."""

import io
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from remir.errors import InputError
from remir.formats.cells import HEAD_ROWS, Row, clean_cell, find_separator, iterate_rows, name_columns, simplify
from remir.formats.text import read_text


@dataclass(frozen=True)
class Layout:
    """A file's text, with its separator and first rows."""

    path: Path
    text: str
    separator: str
    head: list[Row]

    def has(self, *names: str) -> bool:
        """Whether one of the first rows holds all these column names, whatever their case and punctuation."""
        return self._header(names) is not None

    def columns(self, **names: str) -> pd.DataFrame:
        """The named columns as trimmed text, as in `columns(mirna="miRNAname")`, at the speed of pandas' C parser."""
        header = self._header(tuple(names.values()))
        if header is None:
            raise InputError(f"{self.path} needs the columns {', '.join(names.values())}.")
        line, cells = header
        written = [simplify(cell) for cell in name_columns(cells, [row for row in self.head if row[0] > line])]
        table = self.places({key: written.index(simplify(name)) for key, name in names.items()}, skip=line)
        return table.apply(_trimmed)

    def places(self, places: Mapping[str, int], skip: int = 0, floats: Collection[str] = ()) -> pd.DataFrame:
        """The columns at these places, counted from 0, after the first `skip` lines. All but `floats` are text."""
        try:
            table = pd.read_csv(
                io.BytesIO(self.text.encode()),
                sep=self.separator,
                header=None,
                skiprows=skip,
                usecols=list(places.values()),
                dtype={place: float if name in floats else object for name, place in places.items()},
                na_filter=False,
                skipinitialspace=True,
            )
        except pd.errors.EmptyDataError as error:
            raise InputError(f"{self.path} has a header but no rows.") from error
        except ValueError as error:
            raise InputError(f"{self.path} cannot be read as a table: {error}") from error
        return pd.DataFrame({name: table[place] for name, place in places.items()})

    def first_cells(self, name: str) -> list[str]:
        """Those of `head` under a heading; none if the file lacks it."""
        if (header := self._header((name,))) is None:
            return []
        line, headings = header
        place = list(map(simplify, headings)).index(simplify(name))
        return [
            cells[place] for number, cells in self.head if number > line and cells != headings and place < len(cells)
        ]

    def _header(self, names: tuple[str, ...]) -> Row | None:
        wanted = set(map(simplify, names))
        return next((row for row in self.head if wanted <= set(map(simplify, row[1]))), None)


def _trimmed(cells: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    return pd.Series(list(map(clean_cell, distinct)), dtype=object).take(codes).set_axis(cells.index)


def read_layout(path: Path) -> Layout:
    """Read a file's text and split its first rows."""
    text = read_text(path)
    separator = find_separator(text)
    # Some databases leave quotation marks unpaired, and no column name holds a separator.
    rows = islice(iterate_rows(text, separator, path, quoted=False), HEAD_ROWS)
    head = [(line, [cell.strip('"') for cell in cells]) for line, cells in rows]
    if not head:
        raise InputError(f"{path} is empty.")
    return Layout(path, text, separator, head)
