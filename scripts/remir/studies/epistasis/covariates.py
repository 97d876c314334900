"""The other columns of a sample sheet, as covariates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.cells import is_counter, simplify
from remir.formats.numbers import looks_numeric, numbers
from remir.methods.columns import outside
from remir.methods.stepwise import LEAST_FREEDOM
from remir.studies.epistasis.phenotype import fold_labels, is_unknown
from remir.studies.epistasis.prepare import read_sheet
from remir.studies.epistasis.records import Cohort

# Survival follows from the phenotype, so adjusting for it would hide real effects and could make false ones.
_SURVIVAL = re.compile(
    r"event|vitalstatus|daysto(?:death|lastfollowup)|(?:os|dss|dfs|pfs|pfi|dfi)(?:time|event|status|days|months)?"
)
# The same goes for T, N and M, from which a stage is made.
_STAGING = re.compile(
    r"(?:ajcc|tumou?r)?(?:patholog(?:ic|ical|y)|clinical|path|y?[cp])?(?:[tnm]|tnm)(?:category|class|status)?|.*stage.*"
)
NEVER_BY_DEFAULT = {"", "sample", "patient", "fold"}
# What R, readr and pandas call a column of row numbers when they read a table that has one.
_ROW_NAMES = re.compile(r"X(?:\.\d+)?|\.\.\.\d+|Unnamed: \d+")
MOST_EXPLAINED = 0.9  # of the phenotype, by covariates that nobody asked for
LEAST_GROUPS = 8  # of samples with one label and one phenotype, for that to be no accident
MOST_CODES = 10  # numbers with no more distinct values than this may be codes, so each gets its own effect
_CODED = re.compile(r"batch|plate|site|cent(?:re|er)|lane", re.IGNORECASE)


@dataclass(frozen=True)
class Covariates:
    names: list[str]
    columns: np.ndarray
    notes: list[str]


def read_covariates(path: Path | None, named: Sequence[str] | None, cohort: Cohort) -> Covariates:
    """For the cohort's independent samples. If none are `named`, every other usable column of the sheet is one."""
    y = cohort.y[cohort.independent]
    if path is None:
        if named:
            raise InputError("In the config: `covariates` are columns of a `samples` sheet, but none is given.")
        return Covariates([], np.empty((len(y), 0)), [])
    if simplify(cohort.phenotype) in map(simplify, named or []):
        raise InputError(f"In the config: {cohort.phenotype!r} is the phenotype, so it cannot be a covariate.")
    sheet = read_sheet(path, cohort.phenotype, *named or [])
    lines = pd.Series(sheet.index, index=sheet["sample"])[cohort.samples][cohort.independent]
    sheet = sheet.drop(columns=cohort.phenotype)
    names, notes = _default_columns(sheet, cohort) if named is None else (named, [])
    sheet = sheet.loc[lines]

    blocks = {}
    for name in names:
        if named is None and "patient" not in sheet and _may_name_patients(sheet[name], y):
            raise InputError(
                f"{path}: samples that share a value of {name!r} also share their {cohort.phenotype}. If it names "
                "patients, rename it to 'patient'. Otherwise list the columns to adjust for under `covariates`."
            )
        block = _encode(sheet[name], path)
        if problem := _problem(block, y):
            if named:
                raise InputError(f"{path}: the covariate {name!r} {problem}. Remove it from `covariates`.")
            notes.append(f"The column {name!r} is not used as a covariate: it {problem}.")
        elif block.shape[1]:
            blocks[name] = block
    columns = np.column_stack([np.empty((len(y), 0)), *blocks.values()])
    if columns.shape[1] > min(len(y) / 2, len(y) - LEAST_FREEDOM - 2):
        raise InputError(
            f"{path}: the covariates need {columns.shape[1]} coefficients, too many for {len(y)} samples. "
            "List the columns to adjust for under `covariates`."
        )
    if named is None and _unexplained(columns, y) < 1 - MOST_EXPLAINED:
        raise InputError(
            f"{path}: the columns {examples(blocks, 10)} together all but determine {cohort.phenotype!r}, so adjusting "
            "for them would hide every effect. List the columns to adjust for under `covariates`."
        )
    return Covariates(list(blocks), columns, notes)


def _default_columns(sheet: pd.DataFrame, cohort: Cohort) -> tuple[list[str], list[str]]:
    """The columns to adjust for, and notes on those that are passed over."""
    simple = {column: simplify(column) for column in sheet.columns if simplify(column) not in NEVER_BY_DEFAULT}
    outcomes = [column for column, name in simple.items() if _SURVIVAL.fullmatch(name)]
    # Alone, a time is as likely to be that of sampling.
    if outcomes or "status" in simple.values():
        outcomes += [column for column, name in simple.items() if name == "time"]
    outcomes += [column for column, name in simple.items() if cohort.is_stage and _STAGING.fullmatch(name)]
    counters = [column for column in simple if _ROW_NAMES.fullmatch(column) or is_counter(list(sheet[column]))]
    reasons = {
        "they are outcomes": outcomes,
        "they only number the rows": [one for one in counters if one not in outcomes],
    }
    notes = [f"Not used as covariates, since {why}: {examples(some, 10)}." for why, some in reasons.items() if some]
    return [column for column in simple if column not in {*outcomes, *counters}], notes


def _encode(cells: pd.Series, path: Path) -> np.ndarray:
    """A number as itself, and labels or codes as indicators. Being unknown has an effect of its own."""
    unknown = is_unknown(cells)
    labels = fold_labels(cells).mask(unknown, "")
    known = cells[~unknown]
    if known.nunique() > MOST_CODES and looks_numeric(known).mean() > 0.8 and not _CODED.search(str(cells.name)):
        values = numbers(cells.mask(unknown, ""), path)
        return np.column_stack([values.fillna(values.mean()), *[unknown] * bool(unknown.any())])
    return pd.get_dummies(labels, drop_first=True).to_numpy(dtype=float)


def _problem(block: np.ndarray, y: np.ndarray) -> str:
    if block.shape[1] > len(y) / 3:
        return "has too many different labels"
    if _unexplained(block, y) < 1e-3:
        return "determines the phenotype, so no effect can be told apart from it"
    return ""


def _unexplained(columns: np.ndarray, y: np.ndarray) -> float:
    basis = np.linalg.qr(np.column_stack([np.ones(len(y)), columns]))[0]
    return outside(basis, y).var() / y.var()


def _may_name_patients(cells: pd.Series, y: np.ndarray) -> bool:
    """Repeated samples that are taken as independent give false findings."""
    known = ~is_unknown(cells).to_numpy()
    groups = pd.Series(y[known]).groupby(cells.to_numpy()[known]).agg(["size", "nunique"])
    repeated = groups[groups["size"] > 1]
    return len(repeated) >= LEAST_GROUPS and bool((repeated["nunique"] == 1).all())
