"""Where a file holds a sheet's samples: on which sheet of a workbook, which way round, and under which names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import pandas as pd

from remir.errors import InputError, examples
from remir.formats.cells import simplify
from remir.formats.checks import require_filled, require_unique
from remir.formats.grid import Grid
from remir.samples.features import are_mirnas
from remir.samples.matching import Match
from remir.samples.measured import Measured, left_out
from remir.samples.orientation import View, column_views, row_views
from remir.samples.sheets import Sheet

# A workbook's sheet with fewer rows, unless they are miRNAs, is taken for the run's statistics if a larger one follows.
FEW_FEATURES = 50


@dataclass(frozen=True)
class Located:
    """A reading of a table, the sheet's column that names its samples, and how the names pair up."""

    view: View
    sheet: Sheet
    column: str
    """Of the sheet."""
    match: Match

    @property
    def features(self) -> pd.Series | pd.Index:
        return self.view.grid.cells.columns if self.view.in_rows else self.view.grid.names

    @property
    def only_in_sheet(self) -> list[str]:
        rows = self.match.rows
        return [name for row, name in enumerate(self.sheet.table[self.column]) if name and row not in rows]

    @property
    def only_in_matrix(self) -> list[str]:
        taken = {pair.column for pair in self.match.pairs}
        return [label for place, label in enumerate(self.view.labels) if label and place not in taken]

    def measure(self, trait: str = "") -> Measured:
        """The matched samples, with their rows of the sheet."""
        table, path, column = self.sheet.table, self.sheet.path, self.column
        pairs = pd.DataFrame(self.match.pairs)
        is_plain = simplify(column) in ("sample", "sampleid")
        if is_plain:
            require_filled(table[column], path)
        require_unique(table[column][table[column].isin(table[column].iloc[pairs["row"]])], path, "sample")
        notes = ["" if is_plain or column == "patient" else f"The column {column!r} of {path.name} names the samples."]
        if self.view.grid.is_bundle and self.sheet.named and column not in self.sheet.named:
            # The column that matches names files, and the samples have names of their own.
            notes, column = [f"The column {column!r} of {path.name} names the samples' files."], self.sheet.named[0]
            require_filled(table[column].iloc[pairs["row"]], path)
            pairs["sample"] = table[column].iloc[pairs["row"]].to_numpy()
            files = pairs["column"].map(self.view.labels.__getitem__).sort_values()
            further = pairs["sample"][files.index].duplicated()
            notes.append(left_out(files[further], "further file", "of a sample"))
            pairs = pairs[~further.sort_index()]

        # With samples in rows, the sheet's columns may stand beside the features, or the two files may be one.
        is_one_file = self.view.in_rows and table.shape[1] >= len(self.features) / 2
        facts = list(table.columns) if self.view.in_rows and not is_one_file else []
        samples = list(pairs["sample"])
        measured = self.view.measure(list(pairs["column"]), samples, set(map(simplify, [trait, *facts])) - {""})
        rows = table.iloc[pairs["row"]].drop(columns=measured.values.index if is_one_file else [], errors="ignore")
        rows = rows.rename(columns={"sample": "sample.1"} | {column: "sample"}).assign(sample=samples)
        return replace(measured, sheet=rows, sample_column=column).noting(*notes, *self.match.notes)

    def mismatch(self, workbook_sheets: Sequence[str] = ()) -> InputError:
        """The error for samples that the matrix lacks."""
        if not self.only_in_sheet:
            return InputError(f"{self.sheet.path}: the column {self.column!r} is empty.")
        absent, unused = self.only_in_sheet, self.only_in_matrix
        cause = self.match.doubt or (
            f"Its unmatched columns are {examples(unused)}." if unused else "Remove their rows."
        )
        if len(workbook_sheets) > 1:
            cause += f" None of its sheets ({examples(workbook_sheets, 8)}) has them."
        return InputError(
            f"{len(absent)} of the {len(self.sheet.table)} sample names in {self.sheet.path} do not match a column of "
            f"{self.view.grid.path}: {examples(absent)}. {cause}"
        )


class _Fit(NamedTuple):
    """How well a sheet fits a table. The better compares as greater."""

    matches: bool
    has_trait: bool
    samples: int


def locate(grids: Iterable[Grid], sheets: Sequence[Sheet], trait: str = "") -> Located:
    """The first of a workbook's tables that has the samples and their features, with the sheet that fits it."""

    def fit(found: Located) -> _Fit:
        has_trait = simplify(trait) in map(simplify, found.sheet.table.columns)
        # One workbook may hold both, and then its matrix must not serve as its sheet.
        if len(sheets) > 1 and found.sheet.name == found.view.grid.sheet != "":
            return _Fit(False, has_trait, 0)
        return _Fit(bool(found.match.pairs), has_trait, len(found.match.rows))

    tried: list[Located] = []
    for grid in grids:
        tried.append(found := max((_in_grid(grid, sheet) for sheet in sheets), key=fit))
        has_features = len(found.features) >= FEW_FEATURES or are_mirnas(found.features)
        if has_features and fit(found).samples > len(found.sheet.table) / 2:
            break
    most = max(fit(one).samples for one in tried)
    found = max(tried, key=lambda one: (fit(one).samples > most / 2, are_mirnas(one.features), len(one.features)))
    if not found.match.pairs:
        raise found.mismatch([one.view.grid.sheet for one in tried])
    grid = found.view.grid
    if not grid.sheet:
        return found
    note = f"The values are those of the sheet {grid.sheet!r} of {grid.path.name}."
    return replace(found, view=replace(found.view, grid=replace(grid, notes=[note, *grid.notes])))


def _in_grid(grid: Grid, sheet: Sheet) -> Located:
    """The first reading of the table that matches most of the samples, or else the one that matches the most."""
    named = {name for column in sheet.candidates for name in sheet.table[column]}
    tried = []
    # Whole names come first, either way round: person 1 of PLINK's rows is not the marker snp_1_A of its columns.
    for inside in (False, True):
        for view in chain(column_views(grid, named), row_views(grid)):
            found = Located(view, sheet, *sheet.match(view.labels, inside=inside))
            is_doubtful = found.match.doubt and not view.in_rows
            if is_doubtful or len(found.match.rows) > min(len(sheet.table), len(view.labels)) / 2:
                return found
            # Where nothing says that numbers name samples, a few match by chance.
            is_unlikely = view.in_rows or found.column not in sheet.named
            if is_unlikely and any(pair.sample.isdigit() for pair in found.match.pairs):
                found = replace(found, match=Match())
            tried.append(found)
    return max(tried, key=lambda one: len(one.match.rows))
