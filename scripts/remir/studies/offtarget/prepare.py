"""Reads and checks every experiment of a sample sheet. All that can be wrong with users' files is found here."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.checks import require_at_least, require_at_most, require_counts
from remir.formats.measurements import Measurements
from remir.formats.results import write_table
from remir.formats.work import store
from remir.identifiers.genes import GeneSymbols, Orthologs
from remir.methods.normalisation import guess_scale
from remir.methods.progress import shown
from remir.studies.offtarget.assemble import assemble
from remir.studies.offtarget.design import arrange, build_model
from remir.studies.offtarget.experiment import Experiment
from remir.studies.offtarget.naming import name_features
from remir.studies.offtarget.response import LEAST_GENES, expressed_genes
from remir.studies.offtarget.selection import select
from remir.studies.offtarget.sheet import PER_EXPERIMENT, read_sheet, split_files

LEAST_FEATURES = 50
MOST_FEATURES = 1_000_000
MOST_VALUES = 100_000_000
"""Features times samples, over all experiments."""


def run(
    *,
    samples: Path,
    experiments: Path | None,
    files: list[Path],
    names: list[str],
    symbols: Path | None,
    orthologs: Path | None,
    supervised: list[str],
    prepared: Path,
    inputs: Path,
) -> None:
    """`files` are where the sheet's `names` lead. An experiment with a file that is not among them was skipped."""
    paths = dict(zip(names, files, strict=True))
    ready, records = read_experiments(samples, experiments, paths, symbols=symbols, orthologs=orthologs)
    if unknown := sorted(set(supervised) - set(records["experiment"])):
        raise InputError(f"In the config, `supervised` names {examples(unknown)}, which {samples} does not have.")
    store(ready, prepared)
    write_table(records, inputs)


def read_experiments(
    samples: Path,
    experiments: Path | None = None,
    paths: Mapping[str, Path] | None = None,
    *,
    symbols: Path | None = None,
    orthologs: Path | None = None,
) -> tuple[list[Experiment], pd.DataFrame]:
    """A sheet's experiments, and a table of what each had and lost. By default, its files lie beside the sheet."""
    sheet = read_sheet(samples, experiments)
    if paths is None:
        cells = {*sheet["file"], *sheet["platform"]}
        paths = {name: samples.parent / name for cell in cells for name in split_files(cell)}
    known, homologs = GeneSymbols.load(symbols), Orthologs.load(orthologs) if orthologs else None
    ready, records = [], []
    for name, rows in shown(sheet.groupby("experiment", sort=False), "Experiments"):
        if skipped := sorted({file for cell in rows["file"] for file in split_files(cell)} - set(paths)):
            records.append({"experiment": name, "skipped": " ".join(skipped)})
            continue
        try:
            experiment, record = _read_experiment(rows, paths, samples, known, homologs)
        except InputError as error:
            raise InputError(f"{samples}, experiment {name!r}: {str(error).rstrip('.')}.") from error
        ready.append(experiment)
        records.append(record)
        require_at_most(sum(one.values.size for one in ready), MOST_VALUES, "values", samples)
    table = pd.DataFrame(records)
    return ready, table[[*table.columns.drop("skipped"), "skipped"]].convert_dtypes()


def _read_experiment(
    rows: pd.DataFrame, paths: Mapping[str, Path], sheet: Path, symbols: GeneSymbols, orthologs: Orthologs | None
) -> tuple[Experiment, dict[str, object]]:
    settings = {column: value for column in PER_EXPERIMENT if (value := rows[column].iloc[0])}
    repeated = rows["sample"].duplicated(keep=False)
    rows = rows.assign(
        label=rows["sample"].mask(repeated, rows["sample"] + " (line " + rows.index.astype(str) + ")"),
        treated=rows["group"] == "treated",
        mirna=rows["mirna"].where(rows["group"] == "treated", ""),
    )
    joined, platforms, longest = assemble(rows, paths, sheet)
    source = paths[split_files(rows["file"].iloc[0])[0]]
    require_at_most(len(joined.values), MOST_FEATURES, "features", source)
    dropped = joined.is_control & (settings.get("control_spots") != "keep")
    incomplete = ~np.isfinite(joined.values.to_numpy()).all(axis=1) & ~dropped
    data = joined.take(np.flatnonzero(~dropped & ~incomplete))
    require_at_least(len(data.values), LEAST_FEATURES, "features with a value in every sample", source)
    scale = _check_values(data, settings.get("scale", ""), source)

    rows = _merge_shared_controls(rows.assign(platform=platforms), data.values.to_numpy())
    first_use = ~rows["position"].duplicated().to_numpy()
    samples = rows[first_use].assign(pair=rows["block"])[["sample", "treated", "mirna", "pair", "batch", "platform"]]
    features, losses = name_features(
        data, settings.get("organism", ""), are_counts=scale == "counts", symbols=symbols, orthologs=orthologs
    )
    values = np.ascontiguousarray(data.values.to_numpy()[:, first_use])
    layout = arrange(rows, as_matrix="layout" in settings)
    experiment = Experiment(rows["experiment"].iloc[0], values, scale, features, samples, layout, settings)
    build_model(samples)
    tested = len(expressed_genes(experiment)[0])
    require_at_least(tested, LEAST_GENES, "genes that are expressed and vary", source)
    if any("component" in setting for setting in settings):
        select(experiment)
    record = {
        "experiment": experiment.name,
        "samples": len(samples),
        "shape": experiment.shape,
        "expected_shape": " x ".join(settings.get("expected_shape", "").replace("x", " ").split()),
        "scale": scale,
        "rows_read": longest,
        "rows_not_in_every_file": longest - len(joined.values),
        "control_spots_dropped": int(dropped.sum()),
        "rows_with_missing_values": int(incomplete.sum()),
        "constant_rows": int((np.ptp(values, axis=1) == 0).sum()),
    }
    # Only the channels of two-colour arrays give each group one column of its own in several files or records.
    one_dye_each = rows["column"].nunique() == 2 and (rows.groupby("treated")["column"].nunique() == 1).all()
    return experiment, record | losses | {"genes_tested": tested, "dye_follows_group": one_dye_each, "skipped": ""}


def _check_values(data: Measurements, stated: str, source: Path) -> str:
    """The scale of the values."""
    matrix = data.values
    if len(flat := matrix.columns[matrix.min() == matrix.max()]):
        raise InputError(f"every feature has the same value in {examples(flat)}")
    scale = stated or guess_scale(matrix.to_numpy())
    is_logged = pd.Series({name: guess_scale(column.to_numpy()) == "log2" for name, column in matrix.items()})
    if is_logged.any() and matrix.max().max() > 20 * matrix.max()[is_logged].max():
        raise InputError(f"{examples(is_logged.index[is_logged])} look logged, but other samples do not")
    if scale.startswith("l") and matrix.max().max() > 100:
        raise InputError(f"its scale is {scale}, but values reach {matrix.max().max():,.0f}, so they are not logged")
    if scale == "counts":
        require_counts(matrix, source)
        # Arrays repeat their probes on purpose, whereas a gene that is counted twice is a fault in the table.
        if len(repeats := matrix.index[matrix.index.duplicated()].unique()):
            raise InputError(
                f"{source} has duplicate feature names: {examples(repeats)}. Merge or rename them or, if these are "
                "the spots of an array, set the scale to intensities"
            )
    return scale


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
