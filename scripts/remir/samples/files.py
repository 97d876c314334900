"""The values of named samples from whichever kind of file holds them, for sheets that give each sample a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from remir.errors import InputError, examples
from remir.formats.agilent import read_agilent
from remir.formats.archives import archive_member, read_start
from remir.formats.bundles import is_tar
from remir.formats.geo import read_soft
from remir.formats.grid import Grid, read_grids
from remir.formats.measures import best_measure
from remir.formats.numbers import number_columns
from remir.formats.text import decode
from remir.formats.unsupported import refuse_unsupported
from remir.samples.features import describe_features
from remir.samples.locating import locate
from remir.samples.matching import match_names
from remir.samples.measured import Measured
from remir.samples.orientation import View, column_views
from remir.samples.sheets import Sheet


@dataclass(frozen=True)
class Wanted:
    """Where a sample is in a file. `accession` picks a record or an archive's member, and `column` may be empty."""

    sample: str
    accession: str
    column: str

    @property
    def label(self) -> str:
        return self.column or self.accession


def read_samples(path: Path, wanted: Sequence[Wanted], sheet: Path, partial: bool = False) -> list[Measured]:
    """Reads a matrix, one sample's table, a series matrix, a SOFT or Agilent file, or a tar archive of these.

    Control probes are marked, features may repeat, and the scale is not judged, since the parts are yet to be joined.
    With `partial`, samples that a matrix lacks are left out, since they may be on the series' other platform.
    """
    refuse_unsupported(path)
    if is_tar(path):
        parts = []
        for accession, group in _by_accession(wanted).items():
            with archive_member(path, accession) as member:
                parts += [replace(part, path=path) for part in read_samples(member, group, sheet)]
        return parts
    start = decode(read_start(path)).lstrip('" \r\n')
    if start.startswith("^"):
        return _from_soft(path, wanted)
    if start.startswith("TYPE\t"):
        spots = read_agilent(path, [sample.column for sample in wanted])
        values = pd.DataFrame({sample.sample: spots[sample.column].to_numpy() for sample in wanted}, index=spots.index)
        return [Measured(values, path, spots["symbol"].to_numpy(dtype=object), spots["is_control"].to_numpy())]
    if len(wanted) == 1 and not start.startswith("!"):
        return [_one_sample(path, wanted[0], sheet)]
    return [_from_matrix(path, wanted, sheet, partial)]


def _lone_values(grid: Grid, sample: str) -> Measured | None:
    """The only column of values in one sample's file, or its best measure; None if there is no telling."""
    columns = list(grid.cells.columns)
    place = best_measure(columns)
    if place is None:
        return None
    note = f"Of the measures in each sample's file, {columns[place]!r} was used." if len(columns) > 1 else ""
    return View(grid, [columns[place]], [place], note=note).measure([0], [sample])


def _by_accession(wanted: Sequence[Wanted]) -> dict[str, list[Wanted]]:
    groups: dict[str, list[Wanted]] = {}
    for sample in wanted:
        groups.setdefault(sample.accession, []).append(sample)
    return groups


def _from_matrix(path: Path, wanted: Sequence[Wanted], sheet: Path, partial: bool) -> Measured:
    labels = list(dict.fromkeys(sample.label for sample in wanted))
    sheets = [Sheet(sheet, pd.DataFrame({"sample": labels}, dtype=str))]
    if partial:
        view = next(column_views(_grids(path)[0], labels))
        pairs = match_names(labels, view.labels).pairs
        measured = view.measure([pair.column for pair in pairs], [labels[pair.row] for pair in pairs])
    else:
        located = locate(_grids(path), sheets)
        if len(located.match.rows) < len(labels):
            raise located.mismatch()
        view, measured = located.view, located.measure()
        if len(located.match.pairs) > len(labels):
            raise InputError(f"{path} has several samples of a patient that {sheet} names. Give the samples' barcodes.")
        measured = replace(measured, values=measured.values.set_axis(labels, axis=1))
    found = [sample for sample in wanted if sample.label in measured.values.columns]
    values = measured.values[[sample.label for sample in found]].set_axis([sample.sample for sample in found], axis=1)
    columns = {sample.sample: measured.columns.get(sample.label, sample.label) for sample in found}
    taxon = next((view.grid.taxa[name] for name in columns.values() if name in view.grid.taxa), "")
    return replace(measured, values=values, columns=columns, taxon=taxon, sheet=pd.DataFrame())


def _grids(path: Path) -> list[Grid]:
    """The last file stays parsed, since the experiments of a screen often share one matrix."""
    status = path.stat()
    return _parsed(path, version=(status.st_ino, status.st_ctime_ns, status.st_size))


@lru_cache(maxsize=1)
def _parsed(path: Path, version: tuple[int, ...]) -> list[Grid]:
    return list(read_grids(path))


def _from_soft(path: Path, wanted: Sequence[Wanted]) -> list[Measured]:
    records, parts = read_soft(path, "sample"), []
    for accession, group in _by_accession(wanted).items():
        if accession not in records:
            raise InputError(f"{path} has no sample {accession!r}. It has {examples(records)}.")
        table, metadata = records[accession].table(), records[accession].metadata()
        names = [sample.column or "VALUE" for sample in group]
        if absent := [name for name in names if name not in table.columns]:
            raise InputError(f"{path}: {accession} has no column {absent[0]!r}, only {examples(table.columns, 12)}.")
        values = number_columns(table[names], path).set_axis([sample.sample for sample in group], axis=1)
        part = Measured.of(values.set_axis(pd.Index(table.iloc[:, 0], dtype=str)), path)
        parts.append(replace(describe_features(part, pd.DataFrame()), taxon=metadata.get("taxid_ch1", [""])[0]))
    return parts


def _one_sample(path: Path, wanted: Wanted, sheet: Path) -> Measured:
    """From a file of its own, or from a matrix of which the sheet needs only it."""
    offered: list[str] = []
    for grid in read_grids(path, lone_sample=wanted.accession):
        view = next(column_views(grid, [wanted.label]))
        if pairs := match_names([wanted.label], view.labels).pairs:
            return view.measure([pairs[0].column], [wanted.sample])
        if not wanted.column and (measured := _lone_values(grid, wanted.sample)):
            return measured
        offered += list(grid.cells.columns)
    raise InputError(
        f"{path} has no column {wanted.label!r}. In {sheet.name}, set the column of sample {wanted.sample!r} "
        f"to one with its values: {examples(offered, 12)}."
    )
