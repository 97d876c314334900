"""Users' matrices of features by samples."""

import csv
import io
import re
import warnings
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.cells import (
    HEAD_ROWS,
    clean_cell,
    find_header,
    find_separator,
    is_counter,
    iterate_rows,
    name_columns,
    simplify,
)
from remir.formats.checks import require_at_most, require_no_dates, require_unique
from remir.formats.numbers import is_missing, looks_numeric, needs_one_style, number_columns
from remir.formats.text import read_text

MOST_CELLS = 500_000_000
MOST_FEATURES = 5_000_000
CELLS_SAMPLED = 20_000
# HTSeq and STAR report the reads that they could not assign as if these were genes; people add a total.
SUMMARY_ROWS = re.compile(
    r"(?:__)?(?:no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(?:unmapped|multimapping|noFeature|ambiguous)|(?:grand )?totals?|sum",
    re.IGNORECASE,
)
NAMES_HEADING = re.compile(r"^$|id$|^id|gene|entrez|probe|feature|name|transcript", re.IGNORECASE)
# Numeric columns that describe a feature, as featureCounts and NCBI write them.
DESCRIPTIVE_COLUMNS = {
    "chr",
    "chromosome",
    "start",
    "end",
    "strand",
    "length",
    "genelength",
    "entrezid",
    "entrezgeneid",
}


def read_matrix(path: Path, *, allow_missing: bool = False) -> pd.DataFrame:
    """Floats, with feature names as the index and sample names as the columns, both as text.

    Summary rows and columns that describe features (symbols, lengths) are left out. Missing values and repeated
    feature names are errors unless allowed.
    """
    return read_described_matrix(path, allow_missing=allow_missing)[0]


def read_described_matrix(
    path: Path, *, allow_missing: bool = False, allow_repeats: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`read_matrix`, and row for row the text columns that it leaves out."""
    names, values, descriptions = _split_columns(_read_body(path), path)
    kept = ~names.str.fullmatch(SUMMARY_ROWS)
    names = names[kept]
    if names.empty or values.empty:
        raise InputError(f"{path} has no numbers. It needs a row for each feature and a column for each sample.")
    require_unique(pd.Series(values.columns), path, "sample")
    if (names == "").any():
        raise InputError(f"{path}, line {(names == '').idxmax()}: the feature has no name.")
    require_no_dates(names, path)
    if not allow_repeats:
        require_unique(names, path, "feature")

    matrix = _as_floats(values, kept.to_numpy(), path)
    unusable = np.isinf(matrix) if allow_missing else ~np.isfinite(matrix)
    if unusable.any():
        row, column = np.unravel_index(unusable.argmax(), matrix.shape)
        problem = "missing" if np.isnan(matrix[row, column]) else "infinite, as the logarithm of zero is"
        raise InputError(
            f"{path}, line {names.index[row]}, column {values.columns[column]!r}: the value of {names.iloc[row]!r} is "
            f"{problem}. Fill in or remove the {unusable.sum()} missing or infinite values."
        )
    index = pd.Index(names.to_numpy(), dtype=str)
    return pd.DataFrame(matrix, index=index, columns=values.columns, copy=False), descriptions[kept].set_axis(index)


def _read_body(path: Path) -> pd.DataFrame:
    """The rows under the header by line number, through pandas' C parser: plain numbers typed, the rest text."""
    text = read_text(path, MOST_FEATURES)
    separator = find_separator(text)
    head = list(islice(iterate_rows(text, separator, path), HEAD_ROWS))
    start = find_header(head, path)
    header_line, written = head[start]
    header = name_columns(written, head[start + 1 :])
    if start + 1 == len(head):
        raise InputError(f"{path} has a header but no rows.")
    require_at_most(len(header) * text.count("\n"), MOST_CELLS, "cells", path)
    lines = text.split("\n")
    del text
    idle = f'{separator} \t"'
    line_numbers = [
        number
        for number, line in enumerate(lines[header_line:], header_line + 1)
        if line.strip(idle) and line[0] != "#" and line != lines[header_line - 1]
    ]
    # Spare columns take up trailing separators.
    widest = max(len(header), 1 + max((lines[number - 1].count(separator) for number in line_numbers), default=0))
    spread = [lines[number - 1] for number in line_numbers[:: -max(1, len(line_numbers) * widest // CELLS_SAMPLED)]]
    as_text = needs_one_style([cell for row in csv.reader(spread, delimiter=separator) for cell in row[1:]])
    content = io.BytesIO()
    content.writelines(f"{lines[number - 1]}\n".encode() for number in line_numbers)
    content.seek(0)
    del lines
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            body = pd.read_csv(
                content,
                sep=separator,
                names=range(widest),
                dtype=object if as_text else {0: object},
                na_filter=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        raise InputError(f"{path}: a quotation mark opens a value but does not end it ({error}).") from error
    if len(body) != len(line_numbers):
        raise InputError(f"{path}: a quoted value runs over several lines. Look for a stray quotation mark.")
    body.index = pd.Index(line_numbers)
    surplus = (body.iloc[:, len(header) :] != "").any(axis="columns")
    if surplus.any():
        raise InputError(f"{path}, line {surplus.idxmax()}: more values than the {len(header)} names in the header.")
    return body.iloc[:, : len(header)].set_axis(header, axis="columns")


def _split_columns(body: pd.DataFrame, path: Path) -> tuple[pd.Series, pd.DataFrame, pd.DataFrame]:
    """The column of feature names, the columns of samples, and the other columns of text."""
    text = {place: body.iloc[:, place].astype(object).map(_cell_text) for place in _text_places(body)}
    empty = {place for place, cells in text.items() if not body.columns[place] and (cells == "").all()}
    words = [place for place, cells in text.items() if _holds_words(cells)]
    first = min(set(range(body.shape[1])) - empty)
    leading = text.get(first, body.iloc[:, first].astype(str))
    if first not in words and words and is_counter(list(leading)):
        empty.add(first)
        first = words[0]
    elif first not in words and words and not NAMES_HEADING.search(body.columns[first]):
        first = words[0]  # the first column is a sample, and not numeric ids
    elif first not in words and leading.str.fullmatch(r"-?\d+[.,]\d+").any():
        raise InputError(f"{path} has no column of feature names. Put them in the first column.")
    samples = [
        place
        for place, name in enumerate(body.columns)
        if place not in {first, *words, *empty} and simplify(name) not in DESCRIPTIVE_COLUMNS
    ]
    values = body.iloc[:, samples]
    if "" in values.columns:
        raise InputError(f"{path}: a column of numbers has no name. The header starts {examples(body.columns)}.")
    descriptions = {body.columns[place]: text[place] for place in words if place != first}
    return text.get(first, leading), values, pd.DataFrame(descriptions, index=body.index, dtype=str)


def _text_places(frame: pd.DataFrame) -> list[int]:
    return [place for place, dtype in enumerate(frame.dtypes) if dtype.kind not in "iuf"]


def _cell_text(cell: object) -> str:
    return clean_cell(str(cell))


def _holds_words(cells: pd.Series) -> bool:
    """Whether a column is mostly not numbers. A stray word among numbers is an error, found later."""
    head = cells.iloc[:1000]
    present = head[~is_missing(head)]
    return len(present) > 0 and bool(looks_numeric(present).mean() <= 0.5)


def _as_floats(values: pd.DataFrame, rows: np.ndarray, path: Path) -> np.ndarray:
    """Column by column, since picking rows and converting the whole table would each make a copy of it."""
    text_places = _text_places(values)
    matrix = np.empty((rows.sum(), values.shape[1]), order="F")
    for place in set(range(values.shape[1])) - set(text_places):
        matrix[:, place] = values.iloc[:, place].to_numpy()[rows]
    matrix[:, text_places] = number_columns(values.iloc[:, text_places][rows].astype(str), path).to_numpy()
    return matrix
