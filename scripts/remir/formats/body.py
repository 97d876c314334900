"""The text of a large table as rows under a header, at the speed of pandas' C parser."""

import csv
import io
import re
import warnings
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError
from remir.formats.cells import HEAD_ROWS, Row, find_header, find_separator, iterate_lines, iterate_rows, name_columns
from remir.formats.checks import require_at_most
from remir.formats.measures import rank_of
from remir.formats.numbers import NUMBER, needs_one_style, share_of_words

MOST_CELLS = 500_000_000
# To learn which columns hold numbers, and in which style.
CELLS_SAMPLED, LEAST_ROWS_SAMPLED = 10_000, 8
# From so many columns of one kind on, they are parsed as one block. A column of its own costs pandas 0.2 ms.
WIDE = 100
CELLS_AT_ONCE = 60_000  # few enough to stay in the processor's cache
# HTSeq and STAR report the reads that they could not assign as if these were genes; people add a total.
SUMMARY_ROWS = re.compile(
    r"(?:__)?(?:no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(?:unmapped|multimapping|noFeature|ambiguous)|(?:grand )?totals?|sum",
    re.IGNORECASE,
)
# The C parser takes these for missing. Other spellings make their column text, which is slower but reads alike.
_COMMON_MISSING = ["", "NA", "NaN", "nan", "null"]

Lines = dict[int, str]
"""By their numbers, from 1."""


@dataclass(frozen=True)
class Body:
    """A table cut into lines. Its text can then be let go before the values take their memory."""

    path: Path
    header: list[str]
    lines: Lines
    separator: str
    notes: list[str]


def split_body(text: str, path: Path, lone_sample: str = "") -> Body:
    """Finds the separator, the header and the lines of values."""
    separator = find_separator(text)
    head = list(islice(iterate_rows(text, separator, path), HEAD_ROWS))
    header, skipped, notes = _read_header(head, path, lone_sample)
    if not header[0] and _ends_unnamed(text, skipped, separator):
        header = [*header[1:], ""]
    lines = text.split("\n")
    require_at_most(len(header) * (len(lines) - 1), MOST_CELLS, "cells", path)
    return Body(path, header, _lines_of_values(lines, separator, skipped, header, path), separator, notes)


def parse_body(body: Body) -> pd.DataFrame:
    """The rows by line number, with plain numbers typed and the rest as text. It empties `body.lines`."""
    width = len(body.header)
    step = max(1, len(body.lines) // max(LEAST_ROWS_SAMPLED, CELLS_SAMPLED // width))
    sampled = csv.reader(list(body.lines.values())[::-step], delimiter=body.separator, skipinitialspace=True)
    columns = list(zip_longest(*sampled, fillvalue=""))[:width]
    one_style = needs_one_style(list({cell for column in columns[1:] for cell in column}))
    is_plain = [place > 0 and not one_style and share_of_words(cells) == 0 for place, cells in enumerate(columns)]
    table = _parse_wide(body, is_plain) if len(columns) == width and not one_style else None
    if table is None:
        table = _parse(body.lines, body.separator, is_plain, width, body.path, as_text=one_style)
    body.lines.clear()
    return table.set_axis(body.header, axis="columns")


def _read_header(head: list[Row], path: Path, lone_sample: str) -> tuple[list[str], int, list[str]]:
    """The columns' names, the number of lines above the first row of values, and notes."""
    start = find_header(head, path)
    (line, written), rows = head[start], head[start + 1 :]
    if lone_sample and lone_sample not in written and all(map(NUMBER.fullmatch, written[1:])):
        return [str(place + 1) for place in range(len(written))], line - 1, []
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    if start > 1 and (joined := _join_header([cells for _, cells in head[:start]], written)):
        return joined, head[start - 1][0], [f"The samples' names are those of the row {head[0][1][0]!r}."]
    header, (next_line, below) = name_columns(written, rows), rows[0]
    is_second_header = not any(map(NUMBER.fullmatch, below)) and any(rank_of(cell) is not None for cell in below[1:])
    if not is_second_header or len(below) != len(header):
        return header, line, []
    if len(set(below[1:])) == 1:
        return [below[0], *header[1:]], next_line, [f"The second header, {below[1]!r}, was passed over."]
    return [below[0], *map(" ".join, zip(header[1:], below[1:], strict=True))], next_line, []


def _ends_unnamed(text: str, header_line: int, separator: str) -> bool:
    """Whether a header that is one name short lacks its last, and not its first as R's does."""
    header, *rows = islice(iterate_lines(text), header_line - 1, header_line + 1)
    cells = [cell.strip().strip('"') for cell in header.split(separator)]
    return bool(cells[0]) and not cells[-1] and all(row.count(separator) == len(cells) - 1 for row in rows)


def _join_header(above: list[list[str]], first_row: list[str]) -> list[str]:
    """nSolver's raw export names the samples at the top, and its leading columns only below the lanes' attributes."""
    top, leading = above[0], above[-1]
    fits = len(top) == len(first_row) > len(leading) > 1 and not any(top[1 : len(leading)])
    return [*leading, *top[len(leading) :]] if fits and share_of_words(first_row[len(leading) :]) == 0 else []


def _lines_of_values(lines: list[str], separator: str, skipped: int, header: list[str], path: Path) -> Lines:
    """Without empty rows, comments and repeats of the header."""
    idle, above = f'{separator} \t"`', lines[skipped - 1] if skipped else "\n"
    # QIAseq repeats the header, under another first name, where a new kind of RNA starts.
    has_words = share_of_words(header[1:]) > 0
    repeat = above[above.find(separator) :] if has_words and separator in above else "\n"
    kept = {
        number: line
        for number, line in enumerate(lines[skipped:], skipped + 1)
        if line.strip(idle) and line[0] != "#" and line != above and not line.endswith(repeat)
    }
    if not kept:
        raise InputError(f"{path} has a header but no rows.")
    last = kept.get(len(lines), "")
    if last and last.count(separator) < len(header) - 1 and not SUMMARY_ROWS.fullmatch(last.partition(separator)[0]):
        raise InputError(f"{path}, line {len(lines)}: the file ends inside a row, so it is cut short. Copy it again.")
    return kept


def _parse(
    lines: Lines, separator: str, is_plain: list[bool], width: int, path: Path, *, as_text: bool = False
) -> pd.DataFrame:
    """Empties `lines`, so that the table is not held twice."""
    # Spare columns take up trailing separators.
    widest = max(width, 1 + max(line.count(separator) for line in lines.values()))
    numbers, content = list(lines), io.BytesIO()
    content.writelines(f"{lines.pop(number)}\n".encode() for number in numbers)
    content.seek(0)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            body = pd.read_csv(
                content,
                sep=separator,
                names=range(widest),
                dtype=object if as_text else {0: object},
                keep_default_na=False,
                na_values=dict.fromkeys(np.flatnonzero(is_plain).tolist(), _COMMON_MISSING),
                skipinitialspace=True,
                skip_blank_lines=False,
            )
    except pd.errors.ParserError as error:
        raise InputError(f"{path}: a quotation mark opens a value but does not end it ({error}).") from error
    if len(body) != len(numbers):
        raise InputError(f"{path}: a quoted value runs over several lines. Look for a stray quotation mark.")
    body.index = pd.Index(numbers)
    surplus = (body.iloc[:, width:].fillna("") != "").any(axis="columns")
    if surplus.any():
        raise InputError(f"{path}, line {surplus.idxmax()}: more values than the {width} names in the header.")
    return body.iloc[:, :width]


def _parse_wide(body: Body, is_plain: list[bool]) -> pd.DataFrame | None:
    """A few leading columns, and then a block of all numbers or all text. None for any other table."""
    are_numbers = sum(is_plain) > len(is_plain) / 2
    # Among text, a column that the sampled rows leave empty passes for numbers.
    leading = max(place for place, plain in enumerate(is_plain) if not plain) + 1 if are_numbers else WIDE // 2
    width = len(is_plain) - leading
    if width < WIDE or (not are_numbers and width < len(body.lines)):
        return None
    block = np.empty((len(body.lines), width), dtype=float if are_numbers else object)
    rows, starts, step = list(body.lines.values()), [], max(1, CELLS_AT_ONCE // width)
    for first in range(0, len(rows), step):
        some = rows[first : first + step]
        ends = [row.split(body.separator, leading)[-1] for row in some]
        cells = _parse_cells(ends, body.separator, width, are_numbers)
        if cells is None:
            return None
        block[first : first + step] = cells
        starts += [row[: -len(end) - 1] for row, end in zip(some, ends, strict=True)]
    left = _parse(dict(zip(body.lines, starts, strict=True)), body.separator, is_plain[:leading], leading, body.path)
    return pd.concat([left, pd.DataFrame(block, left.index, dtype=block.dtype, copy=False)], axis="columns")


def _parse_cells(rows: list[str], separator: str, width: int, are_numbers: bool) -> np.ndarray | None:
    """None if a row has another length or a quotation mark, or if a word stands among numbers."""
    if any(row.count(separator) != width - 1 or '"' in row for row in rows):
        return None
    # To pandas each cell is a line, so that all are one long column.
    cells = pd.read_csv(
        io.BytesIO(separator.join([*rows, ""]).encode()),
        sep="\0",
        lineterminator=separator,
        names=[0],
        dtype=None if are_numbers else object,
        keep_default_na=False,
        na_values=_COMMON_MISSING,
        skip_blank_lines=False,
        low_memory=False,
    ).to_numpy()
    return None if are_numbers and cells.dtype.kind not in "iuf" else cells.reshape(-1, width)
