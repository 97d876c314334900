"""The ways in which a file's table may hold samples: in its columns or its rows, under one name or another."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from remir.errors import InputError
from remir.formats.cells import HEAD_ROWS, simplify
from remir.formats.checks import require_no_dates, require_unique
from remir.formats.genotypes import count_alleles
from remir.formats.grid import Grid, as_text, is_typed
from remir.formats.measures import choose_measure
from remir.formats.numbers import is_missing, looks_numeric
from remir.samples.features import describe_features
from remir.samples.measured import Measured, left_out
from remir.samples.scale import CALLS, are_genotypes
from remir.samples.sheets import SAMPLE_COLUMNS

# What PLINK and R/qtl write before the markers.
PEDIGREE_COLUMNS = {"fid", "iid", "sid", "pat", "mat", "sex", "phenotype", "pgm"}
NO_CALL_CODES = (-9, -1)
# More rows than this for each sample are no accident.
LONG_TABLE = 4
ROWS_JUDGED = 200
# With samples in rows, their names are sought in so many of the first columns, and so many candidates are tried.
LEADING_COLUMNS, MOST_NAMING_COLUMNS = 8, 3


class _Part(NamedTuple):
    """The rows and columns of a table that hold the chosen samples' values."""

    grid: Grid
    columns: list[int]
    features: pd.Series
    note: str


@dataclass(frozen=True)
class View:
    """One reading of a table. `labels` are the names under which it may hold samples."""

    grid: Grid
    labels: list[str]
    places: list[int]
    """Of each label, among the columns of `grid.cells` or among its rows."""
    in_rows: bool = False
    note: str = ""

    def measure(self, chosen: list[int], samples: list[str], not_features: Collection[str] = ()) -> Measured:
        """The matrix of the `chosen` labels under the names `samples`. `not_features` are simplified names."""
        labels = [self.labels[one] for one in chosen]
        self._require_once(labels)
        places = [self.places[one] for one in chosen]
        grid, columns, names, dropped = (self._from_rows if self.in_rows else self._from_columns)(places, not_features)
        require_no_dates(names, grid.path)
        if names.empty:
            raise InputError(f"{grid.path} has no features.")
        if grid.has_calls:
            calls = grid.cells.iloc[:, columns].T if self.in_rows else grid.cells.iloc[:, columns]
            values, note = count_alleles(calls.set_axis(names).set_axis(samples, axis=1), grid.path)
        else:
            values, note = _without_codes(grid.floats(columns).T if self.in_rows else grid.floats(columns))
        frame = pd.DataFrame(values, pd.Index(names.to_numpy(), dtype=str), pd.Index(samples, dtype=str), copy=False)
        measured = replace(Measured.of(frame, grid.path), columns=dict(zip(samples, labels, strict=True)))
        measured = measured.noting(*grid.notes, self.note, dropped, note)
        measured = describe_features(measured, pd.DataFrame() if self.in_rows else grid.descriptions, str(names.name))
        if (measured.values.index == "").any():
            raise InputError(f"{grid.path}, line {(names == '').idxmax()}: the feature has no name.")
        return measured

    def _from_rows(self, places: list[int], not_features: Collection[str]) -> _Part:
        features, headings = self.features(not_features), self.grid.cells.columns
        grid = replace(self.grid, names=self.grid.names.iloc[places], cells=self.grid.cells.iloc[places])
        note = left_out(headings.delete(features), "column", "of facts about the samples")
        return _Part(grid, features, pd.Series(headings[features], name="", dtype=str), note)

    def _from_columns(self, places: list[int], not_features: Collection[str]) -> _Part:
        grid = self.grid
        if not_features:
            grid = grid.take(~grid.names.map(simplify).isin(not_features).to_numpy())
        facts = np.arange(len(grid.names)) < _rows_of_facts(grid, places)
        note = left_out(grid.names[facts], "row", "of facts about the samples")
        grid = grid.take(~facts)
        return _Part(grid, places, grid.names, note)

    def _require_once(self, labels: list[str]) -> None:
        found = pd.Series(self.labels, dtype=str)
        found = found[found.isin(labels)].reset_index(drop=True)
        if self.in_rows and len(found) > LONG_TABLE * len(labels):
            raise InputError(
                f"{self.grid.path} is a long table, with many rows for each sample. Pivot it to a row for each feature "
                "and a column for each sample."
            )
        require_unique(found, self.grid.path, "sample")

    def features(self, not_features: Collection[str] = ()) -> list[int]:
        """With samples in rows, the columns that are features. Beside genotypes, other numbers are traits."""
        cells, others = self.grid.cells, {*not_features, *SAMPLE_COLUMNS, *PEDIGREE_COLUMNS}
        places = [place for place, name in enumerate(cells.columns) if simplify(name) not in others]
        is_marker = _are_markers(cells.iloc[-ROWS_JUDGED:, places], self.grid.has_calls)
        markers = [place for place, marked in zip(places, is_marker, strict=True) if marked]
        # Rarely seen RNAs have only such numbers too, but between them they have all from 0 to 3.
        is_cross = len(markers) > len(places) / 2 and (self.grid.has_calls or _are_calls(cells.iloc[:, markers]))
        return markers if is_cross else places


def column_views(grid: Grid, named: Collection[str] = ()) -> Iterator[View]:
    """Samples in columns. A measure is chosen unless the sheet has `named` a column that the choice would change."""
    columns = list(grid.cells.columns)
    chosen, note = choose_measure(columns)
    if note and any(name in named and chosen.get(place) != name for place, name in enumerate(columns)):
        chosen, note = dict(enumerate(columns)), ""
    yield View(grid, list(chosen.values()), list(chosen), note=note)
    if grid.titles:
        yield View(grid, grid.titles, list(range(len(columns))), note="The series' samples were matched by title.")


def row_views(grid: Grid) -> Iterator[View]:
    """Samples in rows, named by a column with a fitting heading, or by the first column of names."""
    columns = [grid.names, *(cells for _, cells in grid.descriptions.items())]
    columns += [
        as_text(grid.cells.iloc[:, place])
        for place, name in enumerate(grid.cells.columns[:LEADING_COLUMNS])
        if simplify(name) in SAMPLE_COLUMNS
    ]
    columns.sort(key=lambda cells: simplify(str(cells.name)) not in SAMPLE_COLUMNS)
    note = f"{grid.path.name} has samples in rows, and was transposed."
    for cells in columns[:MOST_NAMING_COLUMNS]:
        yield View(grid, list(cells), list(range(len(cells))), in_rows=True, note=note)


def _rows_of_facts(grid: Grid, places: list[int]) -> int:
    """How many rows under the header describe the samples in words, as a second header of groups or lanes does."""
    for row in range(0 if grid.has_calls else min(len(grid.names), HEAD_ROWS)):
        cells = as_text(grid.cells.iloc[row, places].astype(object))
        if looks_numeric(cells).any() or (is_missing(cells).all() and grid.names.iloc[row]):
            return row
    return 0


def _are_markers(cells: pd.DataFrame, has_calls: bool) -> np.ndarray:
    """Which columns hold calls: no numbers beside calls in letters, and otherwise only the numbers of calls."""
    typed, numbers = is_typed(cells), np.empty(cells.shape)
    numbers[:, typed] = cells.iloc[:, typed].to_numpy(dtype=float)
    codes, distinct = pd.factorize(cells.iloc[:, ~typed].to_numpy(dtype=object).ravel(), use_na_sentinel=False)
    numbers[:, ~typed] = pd.to_numeric(distinct, errors="coerce")[codes].reshape(len(cells), -1)
    if has_calls:
        return np.mean(np.nan_to_num(numbers) != 0, axis=0) < 0.5
    return np.all(np.isin(numbers, [*NO_CALL_CODES, *CALLS]) | np.isnan(numbers), axis=0)


def _are_calls(cells: pd.DataFrame) -> bool:
    numbers = pd.to_numeric(pd.unique(cells.iloc[-ROWS_JUDGED:].to_numpy().ravel()), errors="coerce")
    return are_genotypes(numbers[np.isfinite(numbers) & ~np.isin(numbers, NO_CALL_CODES)])


def _without_codes(values: np.ndarray) -> tuple[np.ndarray, str]:
    """Beside genotypes from 0 to 2, -9 and -1 stand for no call."""
    if np.nanmax(values[:ROWS_JUDGED], initial=0) > max(CALLS):
        return values, ""
    is_code = np.isin(values, NO_CALL_CODES)
    if not is_code.any():
        return values, ""
    calls = values[~is_code & np.isfinite(values)]
    if not are_genotypes(calls):
        return values, ""
    is_code &= (values != -1) | (calls.max(initial=0) > 1)  # -1, 0 and 1 is a coding of its own
    note = f"The genotype {values[is_code].min():g} stands for a missing call." if is_code.any() else ""
    return np.where(is_code, np.nan, values), note
