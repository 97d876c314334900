"""Checks on users' tables that several studies need. Each failure names the file, the place and the likely cause."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples

# Of the values above zero. Estimated counts have a few below 1, and FPKM a quarter or more.
MOST_BELOW_ONE = 0.15
_MONTHS = "jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez"
_DATE = re.compile(
    rf"\d{{1,2}}[-./ ]+(?:{_MONTHS})\.?(?:[-./ ]+\d{{2,4}})?|(?:{_MONTHS})[-/ ]\d{{2,4}}"
    r"|\d{4}-\d\d-\d\d(?:[ T][\d:]+)?|\d{1,2}([./])\d{1,2}\1(?:\d\d|\d{4})",
    re.IGNORECASE,
)


def require_filled(values: pd.Series, path: Path) -> None:
    """Every cell of a column of `read_table` has a value."""
    if (values == "").any():
        raise InputError(f"{path}, line {(values == '').idxmax()}: the column {values.name!r} is empty.")


def require_unique(names: pd.Series, path: Path, kind: str) -> None:
    """No name stands twice. The message gives line numbers if they are the index."""
    repeated = names[names.duplicated()]
    if len(repeated):
        lines = names.index[names == repeated.iloc[0]]
        place = "" if isinstance(names.index, pd.RangeIndex) else f", lines {lines[0]} and {lines[1]}"
        raise InputError(f"{path}{place}: duplicate {kind} names: {examples(repeated.unique())}. Merge or rename them.")


def require_no_dates(names: pd.Series, path: Path) -> None:
    """No gene name has been turned into a date. That cannot be undone: 1-Mar was MARC1 or MARCH1."""
    dates = names[names.str.fullmatch(_DATE)]
    if len(dates):
        raise InputError(
            f"{path}, line {dates.index[0]}: a spreadsheet has turned gene names into dates: {examples(dates)}. "
            "Restore them (MARCHF1, SEPTIN2 and the like) from the original file."
        )


def require_at_most(count: int, limit: int, kind: str, path: Path) -> None:
    """The input is within a documented limit of size."""
    if count > limit:
        raise InputError(f"{path} has {count:,} {kind}, over the limit of {limit:,}. Filter or split it.")


def require_at_least(count: int, least: int, kind: str, path: Path) -> None:
    """The input is large enough for the method."""
    if count < least:
        raise InputError(f"{path} has too few {kind}: {count:,}, where at least {least:,} are needed.")


def require_counts(matrix: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The matrix as whole read counts. Fractional estimates (RSEM, salmon) are rounded; logs and rates are refused."""
    values = matrix.to_numpy()
    rounded = np.rint(values)
    fractional = rounded != values
    totals = values.sum(axis=0)
    if values.min() < 0:
        cause = "negative values, so it looks logged or centred"
    elif fractional.any() and values.max() < 50:
        cause = f"fractions and no value above {values.max():.3g}, so it looks logged"
    elif fractional.any() and np.ptp(totals) < 0.01 * totals.max() and len(totals) > 1:
        cause = "fractions and the same total in every sample, so it looks normalised (CPM or TPM)"
    elif np.count_nonzero(fractional & (values < 1)) > MOST_BELOW_ONE * np.count_nonzero(values):
        cause = "many fractions below 1, so it looks normalised (FPKM or the like)"
    else:
        return pd.DataFrame(rounded, index=matrix.index, columns=matrix.columns, copy=False)
    raise InputError(f"{path} has {cause}. Raw read counts are needed.")


def match_samples(
    matrix: pd.DataFrame, samples: Iterable[str], matrix_path: Path, sheet_path: Path, *, partial: bool = False
) -> pd.DataFrame:
    """The matrix's columns for the sheet's samples, in the sheet's order and spelling; letter case may differ.

    A sample that the matrix lacks is an error. With `partial` it is left out, unless it is only spelt differently.
    """
    samples = list(samples)
    folded = Counter(name.casefold() for name in matrix.columns)
    by_case = {name.casefold(): name for name in matrix.columns if folded[name.casefold()] == 1}
    matched = {name: name if name in matrix.columns else by_case.get(name.casefold()) for name in samples}
    found = {name: column for name, column in matched.items() if column is not None}
    require_unique(pd.Series(list(found.values())), sheet_path, "sample")
    absent = [name for name in samples if name not in found]
    if absent:
        unused = [name for name in matrix.columns if name not in set(found.values())]
        cause = _cause_of_mismatch(absent, unused, matrix.index)
        if cause or not partial or not found:
            raise InputError(
                f"{len(absent)} of the {len(samples)} sample names in {sheet_path} do not match a column of "
                f"{matrix_path}: {examples(absent)}. "
                + (cause or (f"Its unmatched columns are {examples(unused)}." if unused else "Remove their rows."))
            )
    return matrix[list(found.values())].set_axis(list(found), axis="columns")


def _cause_of_mismatch(absent: list[str], unused: list[str], features: pd.Index) -> str:
    if features.isin(absent).sum() > len(absent) / 2:
        return "They name its rows, so the matrix is transposed: it needs features in rows and samples in columns."
    for normalise, cause in [
        (lambda name: re.sub(r"^X(?=\d)", "", re.sub(r"\W", ".", name)), "R puts dots for dashes and X before digits"),
        (lambda name: name.lstrip("0"), "a spreadsheet drops leading zeros"),
    ]:
        columns = {normalise(name): name for name in unused}
        for name in absent:
            if normalise(name) in columns:
                return f"It has {columns[normalise(name)]!r} for {name!r}: {cause}. Spell them alike in both files."
    return ""
