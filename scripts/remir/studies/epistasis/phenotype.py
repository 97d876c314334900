"""A column of numbers, stages, grades or two labels, as a phenotype."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.clinical import is_unreported, stage_number
from remir.formats.numbers import looks_numeric, numbers

MOST_LEVELS = 6  # whole numbers with no more distinct values than this are ordered levels
ROMAN = ("0", "I", "II", "III", "IV")

_GRADE = r"^(?P<prefix>[cpy]{0,2}[tnm]|g|grade)[ _]?(?P<number>\d)[a-d]?$"
# Of two labels, one of these is the reference level. Otherwise the first in the alphabet is.
_REFERENCES = (
    r"-|no|none|absent|false|control|ctrl|normal|healthy|alive|neg(?:ative)?|low|early|wt|wild.?type|benign|un.+|non.+"
)


@dataclass(frozen=True)
class Phenotype:
    values: np.ndarray
    """NaN where unknown."""
    labels: dict[float, str]
    """The name of each ordered level; empty for a numeric phenotype."""
    is_stage: bool = False


def is_unknown(cells: pd.Series) -> pd.Series:
    """The cells of a phenotype or covariate that hold no value."""
    unknown = is_unreported(cells)
    # Among words, "none" is a finding, as in vascular invasion.
    is_words = not cells[~unknown].str.contains(r"\d|^stage|^i+v?$", case=False).any()
    # Beside a single label, "-" and "Tx" are the other one: of "+", or of "Ctrl".
    meant = ["none", *["-", "tx"] * (cells[~unknown].str.casefold().nunique() == 1)]
    return unknown & ~(is_words & cells.str.casefold().isin(meant))


def fold_labels(cells: pd.Series) -> pd.Series:
    """Labels without the differences of case, width, spacing and final stops that typing brings."""
    return cells.str.normalize("NFKC").str.casefold().str.split().str.join(" ").str.rstrip(".")


def parse_phenotype(cells: pd.Series, path: Path, levels: Sequence[str] | None = None) -> Phenotype:
    """`cells` is a named column of text, indexed by line. `levels` orders its labels from the lowest."""
    # A label that the user lists, such as "none" or "-", is a level even if it looks like a missing value.
    is_listed = cells.str.casefold().isin([str(level).casefold() for level in levels or []])
    known = cells[is_listed | ~is_unknown(cells)]
    if known.empty:
        raise InputError(f"{path}: every value of the phenotype {cells.name!r} is missing.")
    values, labels, is_stage = _ordered(known, levels, path) if levels else _recognised(known, path)
    return Phenotype(values.reindex(cells.index).to_numpy(dtype=float), labels, is_stage)


def _recognised(cells: pd.Series, path: Path) -> tuple[pd.Series, dict[float, str], bool]:
    folded, is_number = fold_labels(cells), looks_numeric(cells)
    stages, grades = folded.map(stage_number), folded.str.extract(_GRADE)
    if stages.notna().all() and not is_number.all():
        return stages, {float(number): ROMAN[int(number)] for number in stages.unique()}, True
    if is_number.mean() > 0.5:
        return _numeric(numbers(cells, path))
    if grades["prefix"].notna().all() and grades["prefix"].str.lstrip("cpy").nunique() == 1:
        values, letter = grades["number"].astype(int), grades["prefix"].iloc[0].lstrip("cpy")[0].upper()
        return values, {float(number): f"{letter}{number}" for number in values.unique()}, False
    if folded.nunique() <= 2:
        labels = cells[~folded.duplicated()]
        order = sorted(labels, key=lambda label: (not re.fullmatch(_REFERENCES, label.casefold()), label.casefold()))
        return _ordered(cells, order, path)
    if stages.notna().mean() > 0.5:
        line = stages.isna().idxmax()
        raise InputError(f"{path}, line {line}: {cells[line]!r} in {cells.name!r} is not a stage such as 'Stage IIIA'.")
    raise InputError(
        f"{path}: the phenotype {cells.name!r} has labels of no known order: {examples(cells.unique(), 6)}. "
        "List them from the lowest under `levels`, or use numbers."
    )


def _numeric(values: pd.Series) -> tuple[pd.Series, dict[float, str], bool]:
    distinct = np.unique(values)
    is_levels = len(distinct) <= 2 or (len(distinct) <= MOST_LEVELS and (distinct % 1 == 0).all())
    is_stage = "stage" in str(values.name).casefold() and np.isin(distinct, range(len(ROMAN))).all()
    return values, {float(value): f"{value:g}" for value in distinct if is_levels}, bool(is_stage)


def _ordered(cells: pd.Series, levels: Sequence[str], path: Path) -> tuple[pd.Series, dict[float, str], bool]:
    places = {level: place for place, level in enumerate(fold_labels(pd.Series(levels, dtype=str)))}
    values = fold_labels(cells).map(places)
    if values.isna().any():
        line = values.isna().idxmax()
        raise InputError(f"{path}, line {line}: {cells[line]!r} is not among the `levels` {examples(levels, 10)}.")
    return values, {float(place): level for place, level in enumerate(levels)}, False
