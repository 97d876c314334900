"""Reads and checks the cohort, and filters its features."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats import checks
from remir.formats.cells import simplify
from remir.formats.numbers import is_missing
from remir.formats.tables import read_table
from remir.methods.outcomes import LEAST_OFF_MODE
from remir.report.summary import count
from remir.samples.facts import independent_samples
from remir.samples.measured import left_out
from remir.samples.quality import Assay, assess
from remir.studies.epistasis.cohort import LEAST_PATIENTS, Given, Reading, read_cohort
from remir.studies.epistasis.results import Cohort, PaperInput, Preparation

MOST_FEATURES = 20_000
MOST_FOLDS = 20
SAMPLE = ("sample", "sample_id", "sample_name", "barcode", "id")
LEAST_DETECTIONS = 5
MOST_PAIR_VALUES = 5_000_000_000  # samples x pairs, past which the four steps and their controls take days
# CPU minutes of the four steps and their default controls on the paper's 233 x 376. Step 3's grow with the pairs.
# All grow faster than the samples, since EBEN selects more terms from more; below some number, fewer save little.
PAIR_MINUTES, OTHER_MINUTES, PAPER_SAMPLES, PAPER_FEATURES = 1.1, 1.5, 233, 376
SAMPLES_POWER, FEW_SAMPLES = 1.6, 80


def prepare(given: Given, detected: float, folds: Path | None) -> Preparation:
    reading = read_cohort(given, detected)
    measured, design = reading.measured, reading.design
    kept, common, filtering = _filter(reading, detected)
    cohort = reading.cohort(kept)
    quality = assess([Assay(given.expression.name, measured.values, measured.scale, design)])
    samples, features = len(cohort.x), int(common.sum())
    has_ids = measured.values.index.str.fullmatch(r"MI(?:MAT)?\d{7}").any()
    has_numbers = measured.numbers_are_genes and measured.values.index.str.isdigit().any()
    return Preparation(
        tables={"design": design.table, "quality": quality.table},
        notes=[*measured.notes, *filter(None, filtering)],
        understood=[design.sentence, _describe(cohort), f"{count(len(cohort.features), 'feature')} to test."],
        paper_minutes=_paper_minutes(samples, features),
        paper_obstacle=_obstacle(cohort, features, _independent(reading)),
        unneeded=[key for key, used in {"mirbase": has_ids, "hgnc": has_numbers}.items() if not used],
        cohort=cohort,
        samples=list(measured.values.columns),
        common=common[kept],
        has_own_folds=_folds(measured.sheet, cohort.phenotype.values, given.sheet, folds) is not None,
        quality=quality,
        asked={key: getattr(given, key) for key in ("phenotype", "levels", "event", "covariates")},
        numbers_are_genes=measured.numbers_are_genes,
        accession=given.tcga or "",
    )


def read_for_paper(given: Given, detected: float, folds: Path | None) -> PaperInput:
    """The cohort once more, without the covariates, so that a change to them reruns none of EBEN's fits."""
    reading = read_cohort(replace(given, covariates=[]), detected, check_repeats=False)
    _, common, _ = _filter(reading, detected)
    cohort, independent = reading.cohort(common), _independent(reading)
    if obstacle := _obstacle(cohort, len(cohort.features), independent):
        raise InputError(f"The paper's method cannot run, because {obstacle}.")
    return PaperInput(
        features=cohort.features,
        x=np.where(np.isnan(cohort.x), np.nanmean(cohort.x, axis=0), cohort.x),
        phenotype=cohort.phenotype,
        independent=independent,
        folds=_folds(reading.measured.sheet, cohort.phenotype.values, given.sheet, folds),
    )


def _independent(reading: Reading) -> np.ndarray:
    """Normal tissue that is still here has a phenotype of its own, so it counts like any other sample."""
    return independent_samples(reading.design.samples.assign(normal=False))


def _filter(reading: Reading, detected: float) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The features of the findings, those of the paper's filter, and notes.

    A feature may be on in one group and off in the rest. So the findings ask only for as many detections as `detected`
    would in the smallest group. Which samples have them is not looked at, or the filter would favour chance effects.
    """
    values, path, phenotype = reading.measured.values, reading.measured.path, reading.phenotype
    kept = common = reading.varies
    notes = []
    if reading.kind != "other":
        samples, detections = values.shape[1], (values != 0).sum(axis=1).to_numpy()
        smallest = np.unique(phenotype.values, return_counts=True)[1].min() if phenotype.labels else samples // 2
        for_pairs = _detections_needed(detected, samples)
        for_mains = min(max(_detections_needed(detected, smallest), LEAST_DETECTIONS), for_pairs)
        kept, common = kept & (detections >= for_mains), common & (detections >= for_pairs)
        too_rare = values.index[detections < for_mains]
        notes.append(left_out(too_rare, "feature", f"detected in at most {for_mains - 1} samples"))
        if rare := int((kept & ~common).sum()):
            notes.append(
                f"Detected in no more than {detected:.0%} of the samples, and so tested for a main effect only: "
                f"{count(rare, 'feature')}. The paper's method leaves these out."
            )
        if kept.sum() < 2 <= reading.varies.sum():
            raise InputError(
                f"{path}: fewer than two features are above zero in at least {for_mains} samples. "
                "Lower `detected`, or set `values: other` if a zero is a measurement."
            )
    constant = ~reading.varies & ((reading.kind == "other") | (values != 0).any(axis=1).to_numpy())
    checks.require_at_least(kept.sum(), 2, "features that vary", path)
    checks.require_at_most(common.sum(), MOST_FEATURES, "features after filtering", path)
    return kept, common, [*notes, left_out(values.index[constant], "feature", "with a constant value")]


def _detections_needed(share: float, samples: int) -> int:
    """More than the share, as in the paper, or all."""
    return min(math.floor(share * samples) + 1, samples)


def _paired_patients(cohort: Cohort) -> int:
    return int((pd.Series(cohort.phenotype.values).groupby(cohort.patients).nunique() > 1).sum())


def _describe(cohort: Cohort) -> str:
    phenotype = cohort.phenotype
    if phenotype.event is not None:
        return f"{phenotype.name} is a censored time, with an event in {count(int(phenotype.event.sum()), 'sample')}."
    if phenotype.labels:
        return f"Levels of {phenotype.name}, from the lowest: {', '.join(phenotype.labels.values())}."
    return f"{phenotype.name} is a number, from {phenotype.values.min():.4g} to {phenotype.values.max():.4g}."


def _paper_minutes(samples: int, features: int) -> float:
    longer, wider = max(samples, FEW_SAMPLES) / PAPER_SAMPLES, features / PAPER_FEATURES
    return longer**SAMPLES_POWER * (PAIR_MINUTES * wider**2 + OTHER_MINUTES * min(wider, 1))


def _obstacle(cohort: Cohort, features: int, independent: np.ndarray) -> str:
    samples = len(cohort.x)
    if cohort.phenotype.event is not None:
        return "it has no form for censored times"
    if _paired_patients(cohort) >= LEAST_PATIENTS:
        return "it has no form for paired data, in which a patient's samples differ in phenotype"
    counts = np.unique(cohort.phenotype.values[independent], return_counts=True)[1]
    if counts.sum() - counts.max() < LEAST_OFF_MODE:
        return (
            f"all but {counts.sum() - counts.max()} of the patients have the same phenotype, too few to cross-validate"
        )
    if features < 2:
        return "fewer than two features pass its filter, `detected`"
    if samples * math.comb(features, 2) > MOST_PAIR_VALUES:
        most = math.isqrt(2 * MOST_PAIR_VALUES // samples)
        return f"it takes at most {most:,} features with {samples:,} samples, and there are {features:,}"
    return ""


def _folds(sheet: pd.DataFrame, y: np.ndarray, sheet_path: Path, file: Path | None) -> np.ndarray | None:
    table, path = (read_table(file, [SAMPLE, "fold"]), file) if file else (sheet, sheet_path)
    if not (column := next((name for name in table.columns if simplify(name) == "fold"), None)):
        return None
    checks.require_unique(table["sample"], path, "sample")
    labels = sheet["sample"].map(table.set_index("sample")[column]).fillna("")
    if (absent := is_missing(labels)).any():
        raise InputError(f"{path} gives no fold for the samples {examples(sheet['sample'][absent])}.")
    folds = np.unique(labels.to_numpy(dtype=str), return_inverse=True)[1] + 1
    if not 2 <= folds.max() <= MOST_FOLDS:
        raise InputError(f"{path}: the column 'fold' must name 2 to {MOST_FOLDS} folds, not {folds.max()}.")
    if any(np.ptp(y[folds != fold]) == 0 for fold in np.unique(folds)):
        raise InputError(f"{path}: the phenotype is constant outside one fold. Spread its values over the folds.")
    return folds
