"""An experiment from its samples' values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.checks import require_at_least, require_at_most
from remir.samples.design import Design, read_design
from remir.samples.measured import Measured
from remir.samples.quality import Assay
from remir.samples.scale import require_clear, with_scale
from remir.studies.offtarget.design import arrange, build_model
from remir.studies.offtarget.prepare.assemble import assemble
from remir.studies.offtarget.prepare.naming import GeneNames
from remir.studies.offtarget.prepare.rows import question_of
from remir.studies.offtarget.prepare.sheet import PER_EXPERIMENT, Sheet
from remir.studies.offtarget.response import LEAST_GENES, expressed_genes
from remir.studies.offtarget.results import Experiment, Response

LEAST_FEATURES = 50
MOST_FEATURES = 1_000_000


@dataclass(frozen=True)
class Read:
    """One experiment, and what was learnt on the way."""

    content: Experiment | Response
    tested: pd.DataFrame
    """Its expressed genes."""
    record: dict[str, object]
    """Its row of inputs.tsv."""
    notes: list[str]
    assay: Assay | None = None


def read_values(
    rows: pd.DataFrame, sheet: Sheet, paths: Mapping[str, Path], names: GeneNames, covariates: list[str] | None
) -> Read:
    """`rows` are those of `check_rows`."""
    settings = {column: value for column in PER_EXPERIMENT if (value := rows[column].iloc[0])}
    data, platforms, record = _usable_values(rows, sheet, paths, settings)
    rows = _merge_shared_controls(rows.assign(used_platform=platforms), data.values.to_numpy())
    first_use = ~rows["position"].duplicated().to_numpy()
    design = _design(rows[first_use], sheet, data.values.iloc[:, first_use], data.scale, covariates)
    values = design.merge(data.values.iloc[:, first_use], data.scale)
    own = rows[first_use].iloc[design.rows]
    samples = design.samples[["sample", "pair"]].assign(
        treated=own["treated"].to_numpy(),
        mirna=own["reagent"].where(own["treated"], "").to_numpy(),
        platform=own["used_platform"].to_numpy(),
    )
    blocks = np.column_stack([pd.get_dummies(samples[factor]) for factor in ("pair", "platform")]).astype(float)
    rows = rows.assign(position=design.merged_into[rows["position"]], mirna=rows["reagent"].where(rows["treated"], ""))
    rows["pair"] = rows["pair"].mask(rows["pair"] == "", samples["pair"].to_numpy()[rows["position"]])

    features, losses = names.of_features(data, settings.get("organism", ""))
    experiment = Experiment(
        name=rows["experiment"].iloc[0],
        values=np.ascontiguousarray(values),
        scale=data.scale,
        features=features,
        samples=samples,
        layout=arrange(rows.drop_duplicates(["position", "pair"]), as_matrix="layout" in settings),
        settings=settings,
        covariates=design.covariates(beside=blocks).to_numpy(dtype=float),
    )
    # The model and the sheet's components are tried here only so that their faults are told before any long job.
    build_model(samples, experiment.covariates)
    tested = expressed_genes(experiment)[0]
    require_at_least(len(tested), LEAST_GENES, "genes that are expressed and vary", data.path)
    if any("component" in setting for setting in settings):
        # Imported here because only the paper's own sheet names components, and this loads tensorly.
        from remir.studies.offtarget.selection import select

        select(experiment)
    expected_shape = " x ".join(settings.get("expected_shape", "").replace("x", " ").split())
    record = {"samples": len(samples), "shape": experiment.shape, "expected_shape": expected_shape} | record
    record["constant_rows"] = int((np.ptp(experiment.values, axis=1) == 0).sum())
    # Only the channels of two-colour arrays give each group one column of its own in several files or records.
    one_dye_each = rows["column"].nunique() == 2 and (rows.groupby("treated")["column"].nunique() == 1).all()
    record |= losses | {"genes_tested": len(tested), "dye_follows_group": one_dye_each}
    return Read(
        experiment, tested, record, [*data.notes, *design.notes], Assay(experiment.name, values, data.scale, design)
    )


def _usable_values(
    rows: pd.DataFrame, sheet: Sheet, paths: Mapping[str, Path], settings: Mapping[str, str]
) -> tuple[Measured, list[str], dict[str, object]]:
    """The features that have a value in each of the sheet's rows; each row's platform; and what was lost."""
    with_line = rows["sample"] + " (line " + rows.index.astype(str) + ")"
    labels = rows["sample"].mask(rows["sample"].duplicated(keep=False), with_line)
    joined, platforms, longest = assemble(rows.assign(label=labels), paths, sheet.path)
    require_at_most(len(joined.values), MOST_FEATURES, "features", joined.path)
    joined = with_scale(joined, settings.get("scale", ""))
    if joined.scale == "counts" and "scale" not in settings and _is_array(joined):
        joined = replace(joined, scale="intensities")
    require_clear(joined, "State its `scale` in the sheet")
    dropped = joined.is_control & (settings.get("control_spots") != "keep")
    incomplete = ~np.isfinite(joined.values.to_numpy()).all(axis=1) & ~dropped
    data = joined.take(np.flatnonzero(~dropped & ~incomplete))
    _check_values(data)
    record = {
        "scale": data.scale,
        "rows_read": longest,
        "rows_not_in_every_file": longest - len(joined.values),
        "control_spots_dropped": int(dropped.sum()),
        "rows_with_missing_values": int(incomplete.sum()),
    }
    return data, platforms, record


def _design(rows: pd.DataFrame, sheet: Sheet, values: pd.DataFrame, scale: str, covariates: list[str] | None) -> Design:
    # Reagents tell conditions apart, also where only their guides or targets name them.
    written = rows.assign(pair=rows["block"], mirna=rows["mirna"].mask(rows["mirna"] == "", rows["reagent"]))
    written = written[list(dict.fromkeys([*sheet.written, "mirna"]))]
    design = read_design(written, sheet.path, question_of(written, covariates), values, scale)
    if "batch" in design.confounded:
        raise InputError(
            "the groups cannot be told from the batches; some batch must hold both a control and a treated sample"
        )
    return design


def _is_array(data: Measured) -> bool:
    """Intensities that were rounded look like counts, but no table of counts repeats control probes."""
    return bool(data.values.index[data.is_control].has_duplicates)


def _check_values(data: Measured) -> None:
    matrix = data.values
    require_at_least(len(matrix), LEAST_FEATURES, "features with a value in every sample", data.path)
    if len(flat := matrix.columns[matrix.min() == matrix.max()]):
        raise InputError(f"every feature has the same value in {examples(flat)}")
    # Arrays repeat their probes on purpose, whereas a gene that is counted twice is a fault in the table.
    if data.scale == "counts" and len(repeats := matrix.index[matrix.index.duplicated()].unique()):
        raise InputError(
            f"{data.path} has duplicate feature names: {examples(repeats)}. Merge or rename them or, if these are "
            "the spots of an array, set the scale to intensities"
        )


def _merge_shared_controls(rows: pd.DataFrame, values: np.ndarray) -> pd.DataFrame:
    """Adds each row's `position` among the distinct samples, and its `block`: pairs that share a control are one.

    A control may serve several pairs, but counting it as so many replicates would understate the noise.
    """
    positions = pd.factorize(np.array([hash(column.tobytes()) for column in values.T]))[0]
    rows = rows.assign(position=positions, block=rows["pair"])
    for _, uses in rows[rows["position"].duplicated(keep=False)].groupby("position"):
        if uses["treated"].any() or uses["pair"].duplicated().any():
            raise InputError(
                f"lines {uses.index[0]} and {uses.index[1]} ({examples(uses['sample'], 2)}) are duplicate samples, "
                "with the same values. Only a control may stand twice, in different pairs"
            )
        blocks = rows["block"][uses.index]
        rows["block"] = rows["block"].mask(rows["block"].isin(blocks), blocks.iloc[0])
    return rows
