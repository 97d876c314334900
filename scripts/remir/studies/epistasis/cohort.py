"""A user's matrix and sample sheet, as the samples that have a phenotype."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats import checks
from remir.formats.cells import simplify
from remir.methods.outcomes import LEAST_OFF_MODE
from remir.samples.codes import is_missing_code
from remir.samples.design import Design, Question, describe_samples, phenotype_cells, read_design
from remir.samples.matrix import read_measured
from remir.samples.measured import Measured, left_out
from remir.samples.missing import without_missing
from remir.samples.scale import kind_of_values
from remir.studies.epistasis.phenotype import parse_phenotype
from remir.studies.epistasis.results import Cohort, Phenotype

LEAST_SAMPLES, MOST_SAMPLES = 20, 10_000
LEAST_PATIENTS = 6
LEAST_EVENTS = 5
LEAST_CALLS = 20  # of a genotype
FOLD = ("sample", "Gives the folds of the published method.")


@dataclass(frozen=True)
class Given:
    """The keys of the config that describe a cohort."""

    expression: Path
    samples: Path | None = None
    tcga: str | None = None
    phenotype: str = "stage"
    levels: Sequence[str] | None = None
    event: str | None = None
    covariates: Sequence[str] | None = None
    values: str = "auto"

    @property
    def sheet(self) -> Path:
        return self.samples or self.expression


@dataclass(frozen=True)
class Reading:
    measured: Measured
    """Of the design's samples, with counts not yet scaled."""
    design: Design
    phenotype: Phenotype
    kind: str
    """`counts`, `expression` or `other`."""

    def cohort(self, kept: np.ndarray) -> Cohort:
        """With the features of a mask. Counts become reads per million."""
        values = self.measured.values
        scaled = (values * 1e6 / values.sum() if self.kind == "counts" else values)[kept]
        return Cohort(
            features=list(scaled.index),
            x=np.ascontiguousarray(scaled.to_numpy(dtype=float).T),
            phenotype=self.phenotype,
            patients=pd.factorize(self.design.samples["patient"])[0],
            covariates=self.design.covariates().to_numpy(dtype=float),
            adjusted_for=list(self.design.terms),
        )

    @property
    def varies(self) -> np.ndarray:
        return (self.measured.values.max(axis=1) > self.measured.values.min(axis=1)).to_numpy()


def read_cohort(given: Given, detected: float, *, check_repeats: bool = True) -> Reading:
    """`check_repeats` stops at samples that are too alike for their patients to differ, given the covariates."""
    stated = "counts" if given.tcga else given.values
    measured = read_measured(
        given.expression,
        given.samples,
        trait=given.phenotype,
        scale="counts" if stated == "counts" else "",
        undo_logs=stated in ("auto", "counts"),
    )
    checks.require_at_most(len(measured.sheet), MOST_SAMPLES, "samples", given.sheet)
    own = {column: FOLD for column in measured.sheet if simplify(column) == "fold"}
    question = Question(given.phenotype, given.event, given.covariates, own=own)
    measured, phenotype = _with_phenotype(measured, question, given)
    measured = _settle_missing(measured, detected)
    design = read_design(
        measured.sheet,
        given.sheet,
        question,
        measured.values,
        measured.scale,
        sample_column=measured.sample_column,
        check_repeats=check_repeats,
    )
    values = design.merge(measured.values, measured.scale)
    measured = replace(measured, values=values, sheet=measured.sheet.iloc[design.rows]).noting(*design.notes)
    phenotype = _of_rows(phenotype, design.rows)
    _require_patients(design.samples, phenotype, given.sheet)

    kind = kind_of_values(values.to_numpy(), given.expression) if stated == "auto" else stated
    if kind == "counts" and (empty := values.sum() == 0).any():
        raise InputError(f"{given.expression}: the samples {examples(empty.index[empty])} have no reads. Remove them.")
    scaling = "Read counts were scaled to reads per million." if kind == "counts" else "Values were not rescaled."
    return Reading(measured.noting(scaling), design, phenotype, kind)


def _with_phenotype(measured: Measured, question: Question, given: Given) -> tuple[Measured, Phenotype]:
    """The samples that have a phenotype of their own, with notes on the others, and that phenotype."""
    samples = describe_samples(measured.sheet, given.sheet, question)
    cells = phenotype_cells(measured.sheet, given.sheet, given.phenotype)
    phenotype = _read_phenotype(cells, samples, given)
    known = ~np.isnan(phenotype.values)
    normal = _is_normal_beside_tumour(samples, phenotype, bool(given.tcga))
    coded = cells[is_missing_code(cells).to_numpy() & ~known].unique()
    written = f", which is written as {examples(coded)}" if len(coded) else ""
    measured = measured.select(samples["sample"][known & ~normal]).noting(
        left_out(samples["sample"][normal], "sample", "of normal tissue"),
        left_out(samples["sample"][~known & ~normal], "sample", f"with no {phenotype.name}{written}"),
    )
    checks.require_at_least(len(measured.sheet), LEAST_SAMPLES, f"samples with a {phenotype.name}", given.sheet)
    phenotype = _of_rows(phenotype, np.flatnonzero(known & ~normal))
    _require_variation(phenotype, given.sheet)
    return measured, phenotype


def _read_phenotype(cells: pd.Series, samples: pd.DataFrame, given: Given) -> Phenotype:
    if samples["event"].isna().all():
        return parse_phenotype(cells, given.sheet, given.levels)
    time, event = samples["time"].mask(samples["event"].isna()), samples["event"]
    return Phenotype(str(cells.name), time.to_numpy(dtype=float), event=event.to_numpy(dtype=float))


def _is_normal_beside_tumour(samples: pd.DataFrame, phenotype: Phenotype, is_tcga: bool) -> np.ndarray:
    """A stage, a survival or a grade describes the tumour, and not the normal tissue that was taken beside it."""
    normal, y = samples["normal"].to_numpy(dtype=bool), phenotype.values
    if phenotype.event is not None:
        return normal
    if phenotype.is_stage:
        return normal & (y != 0)
    tumours = pd.MultiIndex.from_arrays([samples["patient"][~normal], y[~normal]])
    is_copied = pd.MultiIndex.from_arrays([samples["patient"], y]).isin(tumours)
    # TCGA copies a patient's record to its normal tissue even if the tumour was not measured.
    return normal & (is_copied | (is_tcga and np.isin(y[normal], y[~normal]).any()))


def _of_rows(phenotype: Phenotype, rows: np.ndarray) -> Phenotype:
    values, event = phenotype.values[rows], None if phenotype.event is None else phenotype.event[rows]
    labels = {value: phenotype.labels[value] for value in np.unique(values).tolist() if phenotype.labels}
    return replace(phenotype, values=values, labels=labels, event=event)


def _settle_missing(measured: Measured, detected: float) -> Measured:
    """Missing calls stay, since the search predicts them from linked markers."""
    if measured.scale != "genotypes":
        return without_missing(measured, detected)
    rare = measured.values.count(axis=1).to_numpy() < min(LEAST_CALLS, len(measured.sheet) / 2)
    measured = measured.without(rare, "marker", "with too few calls")
    if missing := measured.values.isna().sum(axis=None):
        return measured.noting(
            f"Missing calls ({missing:,}, or {missing / measured.values.size:.1%}) were predicted from the most "
            "closely linked marker that the sample has, and else given their marker's mean."
        )
    return measured


def _require_variation(phenotype: Phenotype, path: Path) -> None:
    if phenotype.event is not None:
        checks.require_at_least(int(phenotype.event.sum()), LEAST_EVENTS, "samples with an event", path)
    values, counts = np.unique(phenotype.values, return_counts=True)
    if (others := counts.sum() - counts.max()) < LEAST_OFF_MODE:
        commonest = values[counts.argmax()]
        raise InputError(
            f"{path}: the phenotype {phenotype.name!r} is {'almost ' if others else ''}constant: "
            f"{counts.max()} of {counts.sum()} samples have {phenotype.labels.get(commonest, commonest)}."
        )


def _require_patients(samples: pd.DataFrame, phenotype: Phenotype, path: Path) -> None:
    checks.require_at_least(samples["patient"].nunique(), LEAST_PATIENTS, "patients", path)
    differs = samples.groupby("patient")[["time", "event"]].nunique().max(axis=1) > 1
    if phenotype.event is not None and differs.any():
        raise InputError(
            f"{path}: the samples of the patients {examples(differs.index[differs])} differ in {phenotype.name!r} or "
            "its event. Give each patient one survival, or keep one sample of each."
        )
