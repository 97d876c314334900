"""A matrix as its file lays it out: a column of names, columns of values, and columns that describe the rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.body import SUMMARY_ROWS, parse_body, split_body
from remir.formats.cells import clean_cells, is_counter, simplify, symbol_column
from remir.formats.genotypes import are_calls
from remir.formats.geo import read_series_matrix
from remir.formats.numbers import number_columns, share_of_words
from remir.formats.text import read_texts
from remir.formats.unsupported import refuse_unsupported

MOST_FEATURES = 5_000_000
# Whether a column holds words is judged from so many rows, and from fewer in a wide table.
ROWS_JUDGED, CELLS_JUDGED = (20, 500), 100_000
NAMES_HEADING = re.compile(r"^$|id$|^id|gene|entrez|probe|feature|name|transcript|^sample$", re.IGNORECASE)
# Numeric columns that describe a feature, as featureCounts, RSEM, salmon, cBioPortal and NCBI write them.
DESCRIPTIVE_COLUMNS = re.compile(
    r"chr|chromosome|start|end|strand|(?:gene|eff|effective)?length|entrez(?:gene)?(?:id)?"
)
_BESIDE_NAMES = re.compile(r"precursor|accession(?:no|number)?|annotation|description|nsprobeid")


@dataclass(frozen=True)
class Grid:
    """The rows are indexed by line. Names may be empty or repeat, and rows may be samples."""

    path: Path
    names: pd.Series
    """Named as its column is."""
    cells: pd.DataFrame
    """Plain numbers are typed; `floats` parses the rest."""
    descriptions: pd.DataFrame
    has_calls: bool = False
    """Whether the cells are genotypes in letters."""
    is_bundle: bool = False
    """Whether the columns are the files of an archive."""
    sheet: str = ""
    titles: list[str] = field(default_factory=list)
    """Other names of the columns, which a series matrix has."""
    taxa: dict[str, str] = field(default_factory=dict)
    """The organism of each column, by NCBI's number, if the file says it."""
    notes: list[str] = field(default_factory=list)

    def take(self, rows: np.ndarray) -> "Grid":
        """The rows that a mask marks."""
        if rows.all():
            return self
        return replace(self, names=self.names[rows], cells=self.cells[rows], descriptions=self.descriptions[rows])

    def floats(self, places: list[int]) -> np.ndarray:
        """These columns of `cells`, NaN where missing."""
        chosen = self.cells.iloc[:, places]
        if (typed := is_typed(chosen)).all():
            matrix = chosen.to_numpy(dtype=float)
        else:
            matrix = np.empty(chosen.shape, order="F")
            matrix[:, typed] = chosen.iloc[:, typed].to_numpy(dtype=float)
            matrix[:, ~typed] = number_columns(chosen.iloc[:, ~typed].astype(str).fillna(""), self.path).to_numpy()
        if (infinite := np.isinf(matrix)).any():
            row, place = np.argwhere(infinite)[0]
            raise InputError(
                f"{self.path}, line {chosen.index[row]}, column {chosen.columns[place]!r}: the value of "
                f"{self.names.iloc[row]!r} is infinite, as the logarithm of zero is. Replace or remove such values."
            )
        return matrix


def read_grids(path: Path, lone_sample: str = "") -> Iterator[Grid]:
    """The file's matrix, or that of each sheet of a workbook that holds one.

    A file that is read for a `lone_sample` may lack a header, as HTSeq's and STAR's do. Its columns then go by number.
    """
    refuse_unsupported(path)
    if path.suffix == ".npz":
        yield _from_saved(path)
        return
    problems, found = [], False
    for sheet, text in read_texts(path, MOST_FEATURES):
        try:
            if is_series_matrix(text):
                grid = _from_series_matrix(path)
            else:
                body = split_body(text, path, lone_sample)
                del text  # a third of the size of the values
                grid = _split_columns(parse_body(body), body.notes, path)
        except InputError as error:
            problems.append(error)
            continue
        found = True
        yield replace(grid, sheet=sheet)
    if not found:
        raise problems[0] if problems else InputError(f"{path} is empty.")


def is_series_matrix(text: str) -> bool:
    return text[:100].lstrip('" \n').startswith(("!Series_", "!Sample_"))


def save_matrix(frame: pd.DataFrame, path: Path) -> None:
    """Keeps a DataFrame of numbers as an .npz file for `read_grids`, which takes a fiftieth of the time of text."""
    labels = {"names": frame.index, "header": [frame.index.name or "", *frame.columns]}
    as_arrays = {key: np.array(list(map(str, names))) for key, names in labels.items()}
    np.savez(path, values=frame.to_numpy(dtype=float, na_value=np.nan), allow_pickle=False, **as_arrays)


def is_typed(cells: pd.DataFrame) -> np.ndarray:
    """Which columns were parsed as numbers."""
    return np.array([dtype.kind in "iuf" for dtype in cells.dtypes], dtype=bool)


def as_text(column: pd.Series) -> pd.Series:
    """A column of `Grid.cells` as text, with whole numbers written as such."""
    codes, distinct = pd.factorize(column)
    cells = distinct.tolist()
    written = [str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell) for cell in cells]
    cleaned = np.array([*clean_cells(written), ""], dtype=object)
    return pd.Series(cleaned[codes], index=column.index, name=column.name, dtype=str)


def _from_saved(path: Path) -> Grid:
    try:
        with np.load(path) as saved:
            header, names, values = saved["header"].tolist(), saved["names"], saved["values"]
        body = pd.DataFrame(values, range(2, len(names) + 2), header[1:], copy=False)
    except (KeyError, ValueError, OSError, BadZipFile) as error:
        raise InputError(f"{path} is not a matrix that remir saved. Save it as a table.") from error
    body.insert(0, header[0], names.astype(object), allow_duplicates=True)
    return _split_columns(body, [], path)


def _from_series_matrix(path: Path) -> Grid:
    series = read_series_matrix(path)
    if series.values.empty:
        raise InputError(
            f"{path} has no values, as is usual for sequencing. Name the supplementary file with the counts; "
            f"the series has {examples(series.supplements) or 'none'}."
        )
    cells = series.values.reset_index(drop=True)
    names = pd.Series(series.values.index, name="ID_REF", dtype=str)
    facts = series.samples.reindex(index=cells.columns, columns=["title", "taxid_ch1"], fill_value="")
    titles, taxa = list(facts["title"]), facts["taxid_ch1"].to_dict()
    return Grid(path, names, cells, pd.DataFrame(index=cells.index), titles=titles, taxa=taxa)


def _split_columns(body: pd.DataFrame, notes: list[str], path: Path) -> Grid:
    """Tells the column of names from those of values and those that describe the rows."""
    headings = list(body.columns)
    words, has_calls = _columns_of_words(body)
    unused = {place for place, name in enumerate(headings) if not name and (as_text(body.iloc[:, place]) == "").all()}
    naming, counter = _names_column(body, words, unused, path)
    others = sorted(set(range(len(headings))) - {naming, counter, *unused})
    described = set(words) | {place for place in others if DESCRIPTIVE_COLUMNS.fullmatch(simplify(headings[place]))}
    cells = body.iloc[:, [place for place in others if place not in described]]
    if "" in cells.columns:
        raise InputError(f"{path}: a column of numbers has no name. The header starts {examples(headings)}.")
    descriptions = {headings[place]: as_text(body.iloc[:, place]) for place in others if place in described}
    names = as_text(body.iloc[:, naming])
    is_summary = names.str.fullmatch(SUMMARY_ROWS).to_numpy(copy=True)
    is_summary[-1] |= bool(SUMMARY_ROWS.fullmatch(str(body.iat[-1, 0])))  # a total stands in the first column
    grid = Grid(path, names, cells, pd.DataFrame(descriptions, body.index), has_calls, notes=notes).take(~is_summary)
    if grid.cells.empty:
        raise InputError(f"{path} has no numbers. It needs a row for each feature and a column for each sample.")
    return grid


def _columns_of_words(body: pd.DataFrame) -> tuple[list[int], bool]:
    """The places of the columns that hold words; and whether the rest hold genotypes in letters, which are no words."""
    step = max(1, len(body) // int(np.clip(CELLS_JUDGED // body.shape[1], *ROWS_JUDGED)))
    untyped = np.flatnonzero(~is_typed(body)).tolist()
    sampled = body.iloc[::step, untyped].to_numpy(dtype=object).T.tolist()
    text = {place: clean_cells(list(map(str, cells))) for place, cells in zip(untyped, sampled, strict=True)}
    # A stray word among numbers does not make a column text. It is an error, found later.
    words = [place for place, cells in text.items() if share_of_words(cells) >= 0.5]
    calls = {place for place in words[1:] if are_calls(text[place])}
    if len(calls) > max(1, body.shape[1] - len(words)):
        return [place for place in words if place not in calls], True
    return words, False


def _names_column(body: pd.DataFrame, words: list[int], unused: set[int], path: Path) -> tuple[int, int | None]:
    """The places of the rows' names and, if there is one before it, of a column that only counts the rows."""
    first = min(set(range(body.shape[1])) - unused, default=0)
    leading = as_text(body.iloc[:, first])
    # NanoString's code class or a chromosome may come before the names. It has few distinct values.
    by_heading = sorted(words, key=lambda place: bool(_BESIDE_NAMES.fullmatch(simplify(body.columns[place]))))
    naming = (place for place in by_heading if body.iloc[:, place].nunique() > len(body) / 2)
    best = next(naming, words[0] if words else first)
    if first in words:
        return _ids_for_repeated_symbols(body, best, words), None
    if words and is_counter(list(leading)) and body.iloc[:, best].nunique() > len(body) / 2:
        return best, first
    if words and not NAMES_HEADING.search(body.columns[first]) and body.columns[first] != "1":
        return best, None  # the first column is a sample, and not numeric ids
    if leading.str.fullmatch(r"-?\d+[.,]\d+").any():
        raise InputError(f"{path} has no column of feature names. Put them in the first column.")
    return first, None


def _ids_for_repeated_symbols(body: pd.DataFrame, place: int, words: list[int]) -> int:
    """Symbols repeat, or are absent, where ids do not. Then the ids name the rows, and the symbols describe them."""
    if not symbol_column([body.columns[place]]) or body.iloc[:, place].is_unique:
        return place
    ids = (other for other in words if simplify(body.columns[other]).endswith("id") and body.iloc[:, other].is_unique)
    return next(ids, place)
