"""Reads and checks a user's matrix and sample sheet, and filters them as the paper does."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats import checks
from remir.formats.cells import simplify
from remir.formats.clinical import PATIENT_COLUMN
from remir.formats.matrix import read_matrix
from remir.formats.numbers import is_missing
from remir.formats.tables import read_table
from remir.formats.work import store
from remir.identifiers.tcga import one_per_patient, parse_barcode, patient_of
from remir.report.summary import count
from remir.studies.epistasis.phenotype import Phenotype, parse_phenotype
from remir.studies.epistasis.records import Cohort
from remir.studies.epistasis.values import are_logged_counts, kind_of_values

LEAST_SAMPLES, MOST_SAMPLES, MOST_FEATURES = 20, 10_000, 6_000
LEAST_OFF_MODE = 3  # samples whose phenotype differs from the commonest value
MOST_FOLDS = 20
SAMPLE = ("sample", "sample_id", "sample_name", "barcode", "id")


def run(
    *,
    expression: Path,
    samples: Path | None,
    folds: Path | None,
    cohort: Path,
    phenotype: str,
    levels: Sequence[str] | None,
    values: str,
    detected: float,
    tcga: str | None,
) -> None:
    matrix = read_matrix(expression, allow_missing=True)
    sheet = read_sheet(samples, phenotype) if samples else _sheet_from_row(matrix, phenotype, expression)
    # The phenotype must never be among its own predictors.
    matrix = matrix[matrix.index.map(simplify) != simplify(phenotype)]
    sheet_path, notes = samples or expression, []
    measured = checks.match_samples(matrix, sheet["sample"], expression, sheet_path, partial=True)
    has_data = sheet["sample"].isin(measured.columns)
    notes += _left_out((~has_data).sum(), "sample", "found only in the sample sheet")
    notes += _left_out(matrix.shape[1] - measured.shape[1], "sample", "found only in the matrix")
    sheet = sheet[has_data]

    parsed = parse_phenotype(sheet[phenotype], sheet_path, levels)
    known = ~np.isnan(parsed.values)
    # A stage describes the tumour, not the normal tissue taken beside it.
    normal = sheet["sample"].map(_is_normal_tissue).to_numpy(dtype=bool) & (bool(tcga) or parsed.is_stage)
    if parsed.is_stage and "group" in sheet:
        normal |= (sheet["group"].str.casefold() == "normal").to_numpy() & (parsed.values > 0)
    notes += _left_out(normal.sum(), "sample", "of normal tissue")
    notes += _left_out((~known & ~normal).sum(), "sample", f"with no {phenotype}")
    sheet, y = sheet[known & ~normal], parsed.values[known & ~normal]
    independent = _one_per_patient(sheet, y)
    if repeats := int((~independent).sum()):
        notes.append(
            f"The findings use one sample of each patient, so they leave out {count(repeats, 'sample')} and compare "
            "nothing within patients."
        )
    checks.require_at_most(len(sheet), MOST_SAMPLES, "samples", sheet_path)
    checks.require_at_least(
        independent.sum(), LEAST_SAMPLES, f"samples of different patients with a {phenotype}", sheet_path
    )
    _require_variation(y[independent], parsed, phenotype, sheet_path)

    kept, filtering = _filter(measured[sheet["sample"]], "counts" if tcga else values, detected, expression)
    prepared = Cohort(
        samples=list(sheet["sample"]),
        features=list(kept.index),
        x=np.ascontiguousarray(kept.to_numpy().T),
        phenotype=phenotype,
        y=y,
        labels={value: parsed.labels[value] for value in np.unique(y).tolist() if parsed.labels},
        is_stage=parsed.is_stage,
        independent=independent,
        folds=_folds(sheet, y, sheet_path, folds),
        preparation=notes + filtering,
    )
    store(prepared, cohort)


def read_sheet(path: Path, *columns: str) -> pd.DataFrame:
    sheet = read_table(
        path, [SAMPLE, *columns], [one for one in (PATIENT_COLUMN, "fold", "group") if one not in columns]
    )
    checks.require_at_least(len(sheet), LEAST_SAMPLES, "samples", path)
    checks.require_filled(sheet["sample"], path)
    checks.require_unique(sheet["sample"], path, "sample")
    return sheet


def _sheet_from_row(matrix: pd.DataFrame, phenotype: str, path: Path) -> pd.DataFrame:
    rows = matrix[matrix.index.map(simplify) == simplify(phenotype)]
    if len(rows) != 1:
        transposed = simplify(phenotype) in matrix.columns.map(simplify)
        raise InputError(
            f"{path} needs one row named {phenotype!r}, since no `samples` sheet is given. "
            + ("It has such a column, so it is transposed: put samples in columns." if transposed else "Add either.")
        )
    return pd.DataFrame({"sample": matrix.columns, phenotype: list(map(str, rows.iloc[0].tolist()))}, dtype=str)


def _left_out(number: int, noun: str, reason: str) -> list[str]:
    return [f"Left out: {count(int(number), noun)} {reason}."] if number else []


def _is_normal_tissue(sample: str) -> bool:
    barcode = parse_barcode(sample)
    return barcode is not None and barcode.group == "normal"


def _one_per_patient(sheet: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Of samples that differ in phenotype it keeps the rarer, so that a paired design keeps both groups."""
    patients = sheet["sample"].map(patient_of)
    if "patient" in sheet:
        patients = sheet["patient"].mask(is_missing(sheet["patient"]), patients)
    choices = pd.DataFrame({"patient": patients.to_numpy(), "sample": sheet["sample"].to_numpy(), "y": y})
    choices["second_choice"] = ~choices["sample"].isin(one_per_patient(choices["sample"]))
    choices = choices.sort_values(["patient", "second_choice", "sample"])
    repeated = choices.duplicated("patient", keep=False)
    kept, taken = ~repeated, choices["y"][~repeated].value_counts().to_dict()
    for _, group in choices[repeated].groupby("patient"):
        row = group["y"].map(lambda value: taken.get(value, 0)).idxmin()
        kept[row], taken[y[row]] = True, taken.get(y[row], 0) + 1
    return kept.sort_index().to_numpy()


def _require_variation(y: np.ndarray, parsed: Phenotype, name: str, path: Path) -> None:
    values, counts = np.unique(y, return_counts=True)
    if (others := len(y) - counts.max()) < LEAST_OFF_MODE:
        commonest = values[counts.argmax()]
        raise InputError(
            f"{path}: the phenotype {name!r} is {'almost ' * bool(others)}constant: "
            f"{counts.max()} of {len(y)} samples have {parsed.labels.get(commonest, commonest)}."
        )


def _filter(matrix: pd.DataFrame, values: str, detected: float, path: Path) -> tuple[pd.DataFrame, list[str]]:
    if (missing := matrix.isna()).any(axis=None):
        feature = missing.any(axis="columns").idxmax()
        raise InputError(
            f"{path}: the value of {feature!r} in the sample {missing.loc[feature].idxmax()!r} is missing. "
            f"Fill in or remove the {missing.sum(axis=None)} missing values."
        )
    notes = []
    if values == "auto":
        if are_logged_counts(matrix.to_numpy()):
            matrix = (2**matrix - 1).round()
            notes.append("The values are log2(count + 1), and the logarithm was undone.")
        values = kind_of_values(matrix.to_numpy(), path)
    if values == "counts":
        totals = checks.require_counts(matrix, path).sum()
        if (totals == 0).any():
            raise InputError(f"{path}: the samples {examples(totals.index[totals == 0])} have no reads. Remove them.")
        matrix = matrix * 1e6 / totals
    notes.append("Read counts were scaled to reads per million." if values == "counts" else "Values were not rescaled.")
    if values != "other":
        common = (matrix != 0).sum(axis="columns") > min(np.floor(detected * matrix.shape[1]), matrix.shape[1] - 1)
        if common.sum() < 2 <= len(matrix):
            raise InputError(
                f"{path}: fewer than two features are above zero in more than {detected:.0%} of the samples. "
                "Lower `detected`, or set `values: other` if a zero is a measurement."
            )
        notes += _left_out((~common).sum(), "feature", f"detected in no more than {detected:.0%} of the samples")
        matrix = matrix[common]
    varies = np.ptp(matrix.to_numpy(), axis=1) > 0
    checks.require_at_least(varies.sum(), 2, "features that vary", path)
    checks.require_at_most(varies.sum(), MOST_FEATURES, "features after filtering", path)
    return matrix[varies], notes + _left_out((~varies).sum(), "feature", "with a constant value")


def _folds(sheet: pd.DataFrame, y: np.ndarray, sheet_path: Path, file: Path | None) -> np.ndarray | None:
    table, path = (read_sheet(file, "fold"), file) if file else (sheet, sheet_path)
    if "fold" not in table:
        return None
    labels = sheet["sample"].map(table.set_index("sample")["fold"]).fillna("")
    if (absent := is_missing(labels)).any():
        raise InputError(f"{path} gives no fold for the samples {examples(sheet['sample'][absent])}.")
    folds = np.unique(labels.to_numpy(dtype=str), return_inverse=True)[1] + 1
    if not 2 <= folds.max() <= MOST_FOLDS:
        raise InputError(f"{path}: the column 'fold' must name 2 to {MOST_FOLDS} folds, not {folds.max()}.")
    if any(np.ptp(y[folds != fold]) == 0 for fold in np.unique(folds)):
        raise InputError(f"{path}: the phenotype is constant outside one fold. Spread its values over the folds.")
    return folds
