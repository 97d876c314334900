"""An archive with a file for each sample, as the GDC portal and GEO pack them, as one matrix."""

import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.archives import TABLE_NAME, read_start, require_size
from remir.formats.body import MOST_CELLS
from remir.formats.checks import require_at_most, require_unique
from remir.formats.grid import Grid, read_grids
from remir.formats.measures import best_measure, rank_of

# What GDC, salmon, macOS and GEO put beside the tables.
_NO_SAMPLE = re.compile(
    r"(?:^|/)(?:(?:manifest|annotations|readme|filelist)[^/]*|(?:aux_info|libParams|logs|__MACOSX)/.*|\._[^/]*)$",
    re.IGNORECASE,
)
# Of the shorter of two lists of features. With fewer in common they are of different kinds of RNA.
LEAST_SHARED = 0.5
# Of the median file's features. Programs that leave out what they did not detect still list more.
LEAST_LISTED = 0.25


def is_tar(path: Path) -> bool:
    """By its content, whether gzipped or not."""
    return read_start(path)[257:262] == b"ustar"


def is_bundle(path: Path) -> bool:
    """Whether the file is a tar archive, or a zip of several tables."""
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return len(_tables(archive.namelist())) > 1
    return is_tar(path)


def read_bundle(path: Path) -> Grid:
    """A column for each table of the archive, under its path there. An archive of one table is that table.

    A feature that only some of the files list is missing in the others.
    """
    columns: dict[str, pd.Series] = {}
    joined = None
    for name, grid, is_alone in _grids(path):
        if is_alone:
            return grid
        grid = _one_measure(grid)
        if joined is None:
            names, descriptions = grid.names.reset_index(drop=True), grid.descriptions.reset_index(drop=True)
            joined = replace(grid, names=names, descriptions=descriptions)
        _require_same_measure(joined, grid)
        values = pd.Series(grid.floats([0])[:, 0])
        if not np.array_equal(grid.names, joined.names):
            joined = _with_features_of(grid, joined)
            values.index = pd.Index(joined.names).get_indexer(grid.names)
        columns[name] = values
        require_at_most(len(columns) * len(joined.names), MOST_CELLS, "cells", path)
    if joined is None:
        raise InputError(f"{path} holds no table. For arrays' raw files, use the series matrix.")
    _require_none_cut_short(path, pd.Series({name: len(values) for name, values in columns.items()}))
    note = f"Each file of {path.name} is a sample, with its values in the column {joined.cells.columns[0]!r}."
    cells = pd.DataFrame(columns, joined.names.index, copy=False)
    return replace(joined, path=path, cells=cells, is_bundle=True, notes=[note])


def _one_measure(grid: Grid) -> Grid:
    place = best_measure(list(grid.cells.columns))
    if place is None:
        raise InputError(
            f"{grid.path} has several columns of values ({examples(grid.cells.columns)}), and none is known to be "
            "the counts. Join the right one of each file into a matrix."
        )
    return replace(grid, cells=grid.cells.iloc[:, [place]])


def _require_none_cut_short(path: Path, features: pd.Series) -> None:
    if features.min() < LEAST_LISTED * features.median():
        raise InputError(
            f"{path}/{features.idxmin()} lists only {features.min():,} features, where {features.median():,.0f} are "
            "usual. Replace it if it was cut short, or else remove it."
        )


def _require_same_measure(first: Grid, other: Grid) -> None:
    ours, theirs = first.cells.columns[0], other.cells.columns[0]
    if len({rank_of(ours), rank_of(theirs)} - {None}) > 1:
        raise InputError(f"{first.path} has {ours!r}, but {other.path} has {theirs!r}. Give one measure in all files.")


def _with_features_of(grid: Grid, joined: Grid) -> Grid:
    """`joined` with the rows that only `grid` has after its own."""
    for one in (joined, grid):
        require_unique(one.names, one.path, "feature")
    is_new = ~grid.names.isin(joined.names).to_numpy()
    if np.count_nonzero(~is_new) < LEAST_SHARED * min(len(joined.names), len(grid.names)):
        raise InputError(
            f"{joined.path} and {grid.path} have different features, such as {joined.names.iloc[0]!r} and "
            f"{grid.names[is_new].iloc[0]!r}. Give each kind of file an archive of its own."
        )
    return replace(
        joined,
        names=pd.concat([joined.names, grid.names[is_new]], ignore_index=True),
        descriptions=pd.concat([joined.descriptions, grid.descriptions[is_new]], ignore_index=True).fillna(""),
    )


def _tables(names: list[str]) -> list[str]:
    """RSEM and salmon write genes beside transcripts, and then the genes are meant."""
    tables = [name for name in names if TABLE_NAME.search(name) and not _NO_SAMPLE.search(name)]
    return [name for name in tables if ".genes." in name] or tables


def _grids(path: Path) -> Iterator[tuple[str, Grid, bool]]:
    """Each table's name and content, and whether it is the only one."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            for name, content, is_alone in _members(path):
                # Only the last part of a name is used, so that no member can be written outside the folder.
                copy = Path(folder, PurePosixPath(name).name)
                with copy.open("wb") as target:
                    shutil.copyfileobj(content, target)
                try:
                    grid = next(read_grids(copy, lone_sample="" if is_alone else name))
                except InputError as error:
                    raise InputError(str(error).replace(str(copy), f"{path}/{name}")) from error
                copy.unlink()
                yield name, replace(grid, path=Path(f"{path}/{name}")), is_alone
        except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, RuntimeError) as error:
            raise InputError(f"{path} is cut short or cannot be unpacked ({error}). Download it again.") from error


def _members(path: Path) -> Iterator[tuple[str, IO[bytes], bool]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for name in _tables(zipped.namelist()):
                require_size(zipped.getinfo(name).file_size, path)
                yield name, zipped.open(name), False
        return
    with tarfile.open(path) as archive:
        files = {member.name: member for member in archive if member.isfile()}
        names = _tables(list(files))
        for name in names:
            require_size(files[name].size, path)
            if content := archive.extractfile(files[name]):
                yield name, content, len(names) == 1
